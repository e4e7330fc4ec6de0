#include "command_line.hpp"

#include <iostream>
#include <stdexcept>

#include "bem.hpp"
#include "bench.hpp"
#include "farfield/devices.hpp"
#include "flags.hpp"
#include "info.hpp"
#include "mesh.hpp"
#include "nbody.hpp"
#include "spelling.hpp"
#include "sum.hpp"
#include "sweep.hpp"

namespace farfield::command {
namespace {

constexpr const char* sum_footer = R"(
Examples:
  farfield sum protein.pqr --tolerance 1e-9 --check --output potential.csv
  farfield sum charges.csv --targets grid.npy --gradient --output field.npy
  farfield sum charges.csv --kernel helmholtz --k 5+2i --hessian --output field.npy
  farfield sum job.json --dry-run

FILE holds particles (table, NPY, PQR or Tipsy; - for standard input) or is a .json job.
A table has the columns x y z q, or a header that names them. A job is a JSON object such as
  {"sources": "charges.csv", "gradient": true, "tolerance": 1e-6, "output": "field.csv"}
whose keys are these options' names and whose paths start from its own folder. Flags override it.
The result has a row for each target: potential, then gx, gy, gz, then hxx, hxy, hxz, hyy, hyz, hzz.
In a job, a kernel with a parameter is an object: {"name": "helmholtz", "k": 5}.
)";

constexpr const char* bench_footer = R"(
Examples:
  farfield bench job.json --output before.json --output before.csv
  farfield bench job.json --compare before.json

Any key of a job may be a list, and the cases are their product:
  {"distribution": ["cube", "plummer"], "size": 100000, "tolerance": [1e-3, 1e-6], "threads": 1}
The other keys are kernel, file, charges, source_type, complex, sets, precision, seed, gradient, hessian,
targets, shift, degree, leaf_size, method, device, arrays, step, with_setup, repeats and samples.
A list of such objects is a job too. A kernel is a name, or an object such as
  {"name": "helmholtz", "k": 5} or {"name": "yukawa", "kappa_diameter": [1, 10, 100]}
)";

constexpr const char* sweep_footer = R"(
A job has the keys of farfield bench. Without "tolerance" it runs every power of ten:
  {"distribution": ["cube", "plummer"], "charges": ["mixed", "equal"]}
Error against the expansions' degree, in both precisions:
  {"degree": [2, 4, 8, 16]}
Rounding error of a direct sum in single precision:
  {"method": ["plain", "compensated", "direct"], "size": [1e3, 1e6], "targets": 100,
   "precision": "single", "tolerance": 1e-4}
The exit status is 1 if a tolerance is missed.
)";

constexpr const char* mesh_footer = R"(
Examples:
  farfield mesh head.ply --scale 1e-3
  farfield mesh part.stl --output part.vtu

FILE is Gmsh (.msh), STL, OBJ, PLY, OFF, legacy VTK or MSMS (.vert or .face); - is standard input.
The report is of the mesh as a solver gets it, after the repair. An open mesh is no error.
)";

constexpr const char* bem_footer = R"(
Jobs for a capacitance matrix, a flow, and scattered sound:
  {"mesh": {"path": "chip.msh", "scale": 1e-6}, "capacitance": {}, "output": "matrix.csv"}
  {"mesh": "hull.stl", "conditions": {"neumann": 0}, "incident": {"uniform_field": [1, 0, 0]},
   "output": "flow.vtu"}
  {"mesh": {"shape": "sphere", "radius": 0.1}, "frequencies": [500, 1000], "speed": 343,
   "conditions": {"*": {"neumann": 0}}, "incident": {"plane_wave": [1, 0, 0]},
   "directions": {"shape": "circle"}, "output": {"surface": "sound.vtu", "far_field": "far.csv"}}

The other keys are scale, kernel, side, points, gradient, reference, tolerance, scheme, quadrature,
max_iterations, burton_miller, device and threads. Paths start from the job's folder.
A .vtu output has the surface, a .json one the summary, and a .csv one the matrix, or else the field at
the points, the far field or the surface. --output - turns the job's outputs off.
)";

constexpr const char* nbody_footer = R"(
Jobs for bodies from a file (Tipsy, NPY or a table), and for a model:
  {"bodies": "galaxy.tipsy", "kernel": {"softening": 0.1}, "dt": 0.005, "duration": 10}
  {"bodies": {"model": "collision", "count": 100000}, "kernel": {"softening": 0.05}, "steps": 2000,
   "snapshot_every": 20, "snapshot_format": ["vtu", "tipsy"]}

The models are plummer, cold_collapse and collision. Without "dt", the steps follow the forces.
The other keys are time, tolerance, method, device, threads, output, diagnostics_every, checkpoint_every
and checkpoint_seconds. The kernel also takes shape and G. Paths start from the job's folder.
The output folder gets diagnostics.csv, the snapshots, and a checkpoint, which Ctrl-C brings up to date.
)";

/// Where the tables store what they parse.
struct Arguments {
  bool help = false;
  CommonFlags common;
  SumFlags sum;
  MeshFlags mesh;
  BemFlags bem;
  NbodyFlags nbody;
  StudyFlags study;
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::string operand = {};          ///< Its name in the help; empty where there is none.
  std::string operand_meaning = {};  ///< Completes "sum needs ...".
  std::vector<Flag> flags = {};
  std::string footer = {};
  std::function<ExitStatus(const std::string& operand)> run;
};

Flag help_flag(bool& help) { return switch_flag("help", help, true, "Print this help and exit", 'h'); }

std::vector<Flag> common_flags(CommonFlags& flags) {
  return {
      value_flag("device", "NAME", flags.device, "auto (default), cpu, cuda or cuda:N"),
      value_flag("threads", "N", flags.threads, "CPU threads (default: all)"),
      switch_flag("json", flags.json, true, "Print one JSON object on standard output"),
      switch_flag("dry-run", flags.dry_run, true, "Show what was understood and the memory needed, and stop"),
  };
}

std::vector<Flag> sum_flags(SumFlags& flags) {
  return {
      value_flag("kernel", "NAME", flags.kernel.name, "laplace (default), helmholtz, yukawa or gravity"),
      value_flag("k", "NUMBER", flags.kernel.k, "For helmholtz, exp(i k r) / (4 pi r): such as 5 or 5+2i"),
      value_flag("kappa", "NUMBER", flags.kernel.kappa, "For yukawa, exp(-kappa r) / (4 pi r)"),
      value_flag("softening", "NUMBER", flags.kernel.softening,
                 "For gravity, -G / sqrt(r^2 + softening^2) (default: the file's, or 0)"),
      value_flag("shape", "NAME", flags.kernel.shape, "Of the softening: plummer (default) or spline"),
      value_flag("G", "NUMBER", flags.kernel.G, "The gravitational constant (default 1)"),
      value_flag("dipoles", "FILE", flags.dipoles, "A dipole moment for each source, in three columns"),
      value_flag("targets", "FILE", flags.targets, "Where to evaluate (default: at the sources)"),
      switch_flag("gradient", flags.gradient, true, "Also compute the gradient of the potential"),
      switch_flag("no-gradient", flags.gradient, false, "Turn off a job's \"gradient\""),
      switch_flag("hessian", flags.hessian, true, "Also compute its second derivatives"),
      switch_flag("no-hessian", flags.hessian, false, "Turn off a job's \"hessian\""),
      value_flag("tolerance", "NUMBER", flags.tolerance, "Relative L2 error, 1e-1 to 1e-12 (default 1e-6)"),
      value_flag("method", "NAME", flags.method, "fmm, treecode, direct, or auto (default) for the fastest"),
      switch_flag("check", flags.check, true, "Measure the error, and fail if it exceeds the tolerance"),
      switch_flag("no-check", flags.check, false, "Turn off a job's \"check\""),
      value_flag("output", "FILE", flags.output, "A .csv, .npy or .vtu file (default: standard output)", 'o'),
  };
}

Flag outputs_flag(std::vector<std::string>& files,
                  const std::string& help = "Write the rows to a .json or .csv file; may be repeated") {
  return {"output", "FILE", help, [&files](const std::string& file) { files.push_back(file); }, 'o'};
}

std::vector<Subcommand> subcommands(Arguments& given) {
  return {
      {.name = "sum",
       .summary = "Sum the potential, and its derivatives, of a file of charges or dipoles",
       .operand = "FILE",
       .operand_meaning = "a particle file or a job",
       .flags = sum_flags(given.sum),
       .footer = sum_footer,
       .run =
           [&](const std::string& file) {
             given.sum.file = file;
             return run_sum(given.sum, given.common);
           }},
      {.name = "nbody",
       .summary = "Follow bodies as they move under their own gravity",
       .operand = "JOB",
       .operand_meaning = "a .json job",
       .flags = {switch_flag("resume", given.nbody.resume, true,
                             "Go on from the output's checkpoint, if it has one"),
                 value_flag("output", "FOLDER", given.nbody.output,
                            "For the run's files (default: the job's name)", 'o')},
       .footer = nbody_footer,
       .run = [&](const std::string& job) { return run_nbody(job, given.nbody, given.common); }},
      {.name = "mesh",
       .summary = "Read and repair a surface mesh, and report what it is like",
       .operand = "FILE",
       .operand_meaning = "a mesh file",
       .flags = {value_flag("scale", "NUMBER", given.mesh.scale,
                            "Multiplies the coordinates: 1e-3 takes mm to m"),
                 value_flag("output", "FILE", given.mesh.output,
                            "Write the repaired mesh as .vtu, for ParaView", 'o')},
       .footer = mesh_footer,
       .run = [&](const std::string& file) { return run_mesh(file, given.mesh, given.common); }},
      {.name = "bem",
       .summary = "Solve for a field on and around a mesh, or for a capacitance matrix",
       .operand = "JOB",
       .operand_meaning = "a .json job",
       .flags = {value_flag("tolerance", "NUMBER", given.bem.tolerance,
                            "Relative error, 1e-1 to 1e-8 (default 1e-4)"),
                 outputs_flag(given.bem.outputs,
                              "A .vtu, .csv or .json file, for the job's; may be repeated")},
       .footer = bem_footer,
       .run = [&](const std::string& job) { return run_bem(job, given.bem, given.common); }},
      {.name = "bench",
       .summary = "Measure the time, error and memory of the sums in a job",
       .operand = "JOB",
       .operand_meaning = "a .json job",
       .flags = {outputs_flag(given.study.outputs),
                 value_flag("compare", "FILE", given.study.compare,
                            "Show the speed-up over earlier .json results")},
       .footer = bench_footer,
       .run =
           [&](const std::string& job) {
             given.study.job = job;
             return run_bench(given.study, given.common);
           }},
      {.name = "sweep",
       .summary = "Measure the error against the tolerance, the degree or the way of adding",
       .operand = "JOB",
       .operand_meaning = "a .json job",
       .flags = {outputs_flag(given.study.outputs)},
       .footer = sweep_footer,
       .run =
           [&](const std::string& job) {
             given.study.job = job;
             return run_sweep(given.study, given.common);
           }},
      {.name = "info",
       .summary = "Show the version, the devices, and why no GPU is in use",
       .run = [&](const std::string&) { return run_info(given.common); }},
  };
}

ExitStatus print(const std::string& text) {
  std::cout << text;
  return ExitStatus::done;
}

ExitStatus run_subcommand(const Subcommand& command, std::span<char* const> words, Arguments& given) {
  std::vector<Flag> flags = command.flags;
  for (const Flag& flag : common_flags(given.common)) flags.push_back(flag);
  flags.push_back(help_flag(given.help));
  const std::vector<std::string> operands = parse_flags(words, flags);
  const std::size_t wanted = command.operand.empty() ? 0 : 1;
  if (given.help) {
    return print(command.summary + "\nUsage: farfield " + command.name + " [OPTIONS]" +
                 std::string(wanted, ' ') + command.operand + "\n\n" + describe_flags(flags) +
                 command.footer);
  }

  const std::string advice = "; see farfield " + command.name + " --help";
  if (operands.size() > wanted) {
    throw std::invalid_argument("unexpected argument \"" + operands[wanted] + "\"" + advice);
  }
  const std::string operand = operands.empty() ? "" : operands.front();
  if (wanted > 0 && operand.empty()) {
    throw std::invalid_argument(command.name + " needs " + command.operand_meaning + advice);
  }
  return command.run(operand);
}

std::string overview(const std::vector<Subcommand>& commands, const std::vector<Flag>& flags) {
  std::string text =
      "Sums of Green's functions over particles, and boundary elements, by the fast multipole method.\n"
      "Usage: farfield SUBCOMMAND [OPTIONS]\n\nSubcommands:\n";
  for (const Subcommand& command : commands) text += help_line(command.name, command.summary);
  return text + '\n' + describe_flags(flags) +
         "\nExit status: 0 done, 1 the computation failed, 2 bad input.\n";
}

}  // namespace

ExitStatus run_command_line(std::span<char* const> words) {
  Arguments given;
  const std::vector<Subcommand> commands = subcommands(given);
  bool wants_version = false;
  const std::vector<Flag> flags = {switch_flag("version", wants_version, true, "Print the version and exit"),
                                   help_flag(given.help)};
  std::size_t named = 1;
  while (named < words.size() && words[named][0] == '-') ++named;
  parse_flags(words.first(named), flags);

  if (wants_version) return print("farfield " + version() + '\n');
  if (named == words.size()) {
    if (given.help) return print(overview(commands, flags));
    throw std::invalid_argument("a subcommand is needed\n\n" + overview(commands, flags));
  }
  std::vector<std::string> known;
  for (const Subcommand& command : commands) {
    if (command.name == words[named]) return run_subcommand(command, words.subspan(named), given);
    known.push_back(command.name);
  }
  throw std::invalid_argument(unknown_word("subcommand", words[named], known));
}

}  // namespace farfield::command
