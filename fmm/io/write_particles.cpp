// Picks the writer for a particle file.
#include <bit>
#include <utility>

#include "farfield/mesh.hpp"
#include "fmm/io/npy_header.hpp"
#include "fmm/io/text.hpp"
#include "fmm/io/tipsy.hpp"

namespace farfield {
namespace {

/// One of the particles' arrays.
struct Quantity {
  std::string name;
  std::vector<std::string> fields;
  const std::vector<double>* numbers;
};

/// Those that the particles have, the positions first.
std::vector<Quantity> quantities_of(const Particles& particles) {
  std::vector<Quantity> all = {{"position", {"x", "y", "z"}, &particles.positions},
                               {"mass", {"mass"}, &particles.charges},
                               {"velocity", {"vx", "vy", "vz"}, &particles.velocities},
                               {"softening", {"softening"}, &particles.softening},
                               {"potential", {"potential"}, &particles.potential}};
  std::erase_if(all,
                [&](const Quantity& quantity) { return quantity.numbers->empty() && particles.size() > 0; });
  for (const auto& [name, fields, numbers] : all) {
    if (numbers->size() == fields.size() * particles.size()) continue;
    io::refuse("the " + name + " has " + io::count_of(numbers->size(), "number") + ", but needs " +
               std::to_string(fields.size()) + " for each of " + io::count_of(particles.size(), "particle"));
  }
  return all;
}

void write_structured_npy(OutputFile& file, const std::vector<Quantity>& quantities, std::size_t rows) {
  io::NpyHeader header{"", false, {rows}};
  for (const Quantity& quantity : quantities) {
    for (const std::string& field : quantity.fields)
      header.fields.push_back({field, std::endian::native == std::endian::little ? "<f8" : ">f8"});
  }
  std::string bytes = io::format_npy_header(header);
  for (std::size_t row = 0; row < rows; ++row) {
    for (const auto& [name, fields, numbers] : quantities)
      bytes.append(reinterpret_cast<const char*>(&(*numbers)[row * fields.size()]),
                   fields.size() * sizeof(double));
    if (bytes.size() >= (1 << 20)) file.write(std::exchange(bytes, {}));
  }
  file.write(bytes);
}

}  // namespace

void write_particles(const std::filesystem::path& path, const Particles& particles) {
  const std::string extension = io::lower_case(path.extension().string());
  if (!io::is_one_of(extension, ".tipsy .npy .vtu"))
    io::refuse(path.string() + ": the name of a particle file must end in .tipsy, .npy or .vtu");
  const std::vector<Quantity> quantities = quantities_of(particles);
  if (extension == ".vtu") {
    std::vector<CellData> data;
    for (const auto& [name, fields, numbers] : std::span(quantities).subspan(1))
      data.push_back({name, *numbers, static_cast<int>(fields.size())});
    return write_point_vtu(path, particles.positions, data);
  }
  OutputFile file(path);
  extension == ".npy" ? write_structured_npy(file, quantities, particles.size())
                      : io::write_tipsy(file, particles);
  file.commit();
}

}  // namespace farfield
