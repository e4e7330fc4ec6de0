// Orbits against Kepler's and against a plain leapfrog, and what a simulation promises of its bits.
#include <cmath>
#include <numbers>

#include "tests/io/scratch.hpp"
#include "tests/support/devices.hpp"

namespace farfield::testing {
namespace {

using nbody::Simulation;

double largest_difference(const Doubles& a, const Doubles& b) {
  REQUIRE(a.size() == b.size());
  double largest = 0;
  for (std::size_t at = 0; at < a.size(); ++at) largest = std::max(largest, std::fabs(a[at] - b[at]));
  return largest;
}

/// Masses 3 and 1 on an ellipse of eccentricity 1/2 and semi-major axis 1, whose period is pi, at their
/// farthest.
Simulation binary(const std::string& device) {
  const double speed = std::sqrt(4.0 / 3);
  return {Doubles{-0.375, 0, 0, 1.125, 0, 0},
          Doubles{0, -speed / 4, 0, 0, 3 * speed / 4, 0},
          Doubles{3, 1},
          {},
          {.tolerance = 1e-12, .device = device}};
}

Simulation run_of(const Particles& bodies, const nbody::Options& options, const Gravity& kernel = {0.05}) {
  return {bodies.positions, bodies.velocities, bodies.charges, kernel, options};
}

void check_same_bits(const Simulation& a, const Simulation& b) {
  CHECK(a.positions() == b.positions());
  CHECK(a.velocities() == b.velocities());
  CHECK(a.potentials() == b.potentials());
  CHECK(a.time() == b.time());
  CHECK(a.steps() == b.steps());
}

TEST_CASE("a Kepler orbit converges at second order, and runs backwards to its start") {
  on_each_device([](const std::string& device) {
    const Doubles nearest = {0.125, 0, 0, -0.375, 0, 0};
    Doubles errors;
    for (const int steps : emulated ? std::vector{40, 80} : std::vector{200, 400, 800}) {
      Simulation run = binary(device);
      CHECK(run.energy().total == doctest::Approx(-1.5).epsilon(1e-12));
      run.step(std::numbers::pi / 2 / steps, steps);
      errors.push_back(largest_difference(run.positions(), nearest));
      CHECK(run.angular_momentum()[2] == doctest::Approx(0.75 * std::sqrt(3)).epsilon(1e-12));
      CHECK(std::hypot(run.momentum()[0], run.momentum()[1]) < 1e-13);
      run.step(-std::numbers::pi / 2 / steps, steps);
      CHECK(largest_difference(run.positions(), binary(device).positions()) < 1e-12);
      CHECK(largest_difference(run.velocities(), binary(device).velocities()) < 1e-12);
      CHECK(run.time() == 0);
    }
    for (std::size_t at = 1; at < errors.size(); ++at)
      CHECK(errors[at - 1] / errors[at] == doctest::Approx(4).epsilon(0.01));
  });
}

TEST_CASE("every method follows a plain leapfrog on direct sums") {
  const Particles bodies = nbody::collision({.count = sized(1500, 200)}, {.separation = 4});
  const double dt = 0.02;
  const Gravity kernel{0.05, SofteningShape::spline};
  Doubles x = bodies.positions;
  Doubles v = bodies.velocities;
  const auto kick = [&] {
    const Doubles gradient =
        evaluate(kernel, x, bodies.charges,
                 {.gradient = true, .tolerance = 1e-9, .method = "direct", .device = "cpu"})
            .gradient;
    for (std::size_t at = 0; at < x.size(); ++at) v[at] -= dt / 2 * gradient[at];
  };
  for (int step = 0; step < 3; ++step) {
    kick();
    for (std::size_t at = 0; at < x.size(); ++at) x[at] += dt * v[at];
    kick();
  }
  const double change = largest_difference(v, bodies.velocities);
  on_each_device([&](const std::string& device) {
    for (const char* method : {"fmm", "treecode", "direct"}) {
      Simulation run = run_of(bodies, {.method = method, .device = device}, kernel);
      run.step(dt, 3);
      CHECK(run.stats().method == method);
      CHECK(largest_difference(run.velocities(), v) < 1e-2 * change);
      CHECK(largest_difference(run.positions(), x) < 1e-2 * change * 3 * dt);
    }
  });
}

TEST_CASE("steps give the same bits however they are split among calls, interruptions and checkpoints") {
  const Particles bodies = nbody::cold_collapse({.count = sized(3000, 250)}, 0.1);
  const ScratchFolder folder;
  on_each_device([&](const std::string& device) {
    const std::uint64_t steps = sized(12, 4);
    Simulation whole = run_of(bodies, {.method = "fmm", .device = device, .time = 0.3});
    whole.step(0.1, steps);

    int polls = -1;
    Simulation broken = run_of(
        bodies,
        {.method = "fmm", .device = device, .stop_requested = [&] { return polls-- == 0; }, .time = 0.3});
    broken.step(0.1);
    polls = 0;
    CHECK_THROWS_AS(broken.step(0.1, steps), Interrupted);
    CHECK(broken.steps() == 1);
    while (broken.steps() < steps) {
      broken.step(0.1);
      broken.save(folder / "run.ffn", "my notes");
      broken = Simulation::load(folder / "run.ffn");
    }
    check_same_bits(broken, whole);
    CHECK(nbody::read_checkpoint_info(folder / "run.ffn").notes == "my notes");
  });
}

TEST_CASE("a tracer moves as a very light body would, and changes no bit of the others") {
  const Particles heavy = nbody::plummer({.count = sized(2000, 150)});
  Particles mixed = heavy;
  mixed.positions.insert(mixed.positions.begin(), {0.3, 0, 0});
  mixed.velocities.insert(mixed.velocities.begin(), {0, 0.4, 0});
  mixed.charges.insert(mixed.charges.begin(), 0);
  Particles light = mixed;
  light.charges[0] = 1e-12;
  on_each_device([&](const std::string& device) {
    const auto after = [&](const Particles& bodies) {
      Simulation run = run_of(bodies, {.method = "fmm", .device = device});
      run.step(0.05, 2);
      CHECK(run.masses() == bodies.charges);
      return run.velocities();
    };
    const Doubles traced = after(mixed);
    CHECK(Doubles(traced.begin() + 3, traced.end()) == after(heavy));
    CHECK(traced[0] == doctest::Approx(after(light)[0]).epsilon(1e-2).scale(0));
  });
}

TEST_CASE("no bodies, one body and tracers alone move in straight lines") {
  on_each_device([](const std::string& device) {
    for (const Doubles& masses : {Doubles{}, Doubles{2}, Doubles{0, 0}}) {
      const Doubles start(3 * masses.size(), 1);
      Simulation run(start, start, masses, {0.1}, {.device = device});
      run.step(0.5, 4);
      CHECK(run.positions() == Doubles(start.size(), 3));
      CHECK(run.energy().potential == 0);
      CHECK(std::isinf(run.suggested_dt()));
    }
  });
}

TEST_CASE("the suggested step resolves a circular orbit, a softened one, and a swing inside the softening") {
  on_each_device([](const std::string& device) {
    const auto suggested = [&](double softening) {
      return Simulation(Doubles{0, 0, 0, 4, 0, 0}, Doubles(6), Doubles{1, 0}, {softening}, {.device = device})
          .suggested_dt();
    };
    CHECK(suggested(0) == doctest::Approx(0.05 * 8));
    CHECK(suggested(1e-3) == doctest::Approx(std::sqrt(0.05 * 1e-3 * 16)));
    CHECK(suggested(1e4) * std::pow(1e4, -1.5) < 0.1);
  });
}

TEST_CASE("the suggested step resolves a fast passage, and a close pair in a deep well") {
  on_each_device([](const std::string& device) {
    for (const double softening : {0.0, 0.1}) {
      const Simulation passage(Doubles{0, 0, 0, 100, 0, 0}, Doubles{5, 0, 0, -5, 0, 0}, Doubles{1, 1},
                               {softening}, {.device = device});
      CHECK(passage.suggested_dt() == doctest::Approx(2).epsilon(1e-3));
    }
    const Simulation pair(Doubles{0, 0, 0, 1, 0, 0, 1, 1e-5, 0}, Doubles(9), Doubles{1, 1e-10, 1e-10}, {},
                          {.device = device});
    CHECK(pair.suggested_dt() * std::sqrt(1e5) == doctest::Approx(0.05).epsilon(1e-3));
  });
}

TEST_CASE("bad bodies and steps are refused by name, and leave the run whole") {
  const Doubles three = {0, 0, 0};
  const Doubles one = {1};
  CHECK_THROWS_WITH(Simulation(three, Doubles{0, NAN, 0}, one), doctest::Contains("velocities[0] is NaN"));
  CHECK_THROWS_WITH(Simulation(three, three, Doubles{-1}), doctest::Contains("masses[0] is -1"));
  CHECK_THROWS_WITH(Simulation(three, one, one), doctest::Contains("velocities has 1"));
  CHECK_THROWS_WITH(Simulation(three, three, three), doctest::Contains("masses has 3"));
  CHECK_THROWS_WITH(Simulation(three, three, one, {}, {.tolerance = 1}), doctest::Contains("tolerance"));
  CHECK_THROWS_WITH(static_cast<void>(nbody::collision({10}, {.pericentre = 30})),
                    doctest::Contains("pericentre"));
  on_each_device([](const std::string& device) {
    Simulation run = binary(device);
    CHECK_THROWS_WITH(run.step(NAN), doctest::Contains("dt is nan"));
    CHECK_THROWS_AS(run.step(1e300), std::range_error);
    run.step(0.1);
    Simulation other = binary(device);
    other.step(0.1);
    check_same_bits(run, other);
  });
}

TEST_CASE("a checkpoint with any byte changed, or cut short anywhere, is refused") {
  const ScratchFolder folder;
  binary("cpu").save(folder / "good");
  const std::string good = folder.read("good");
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] ^= 0x40;
    for (const std::string& bytes : {changed, good.substr(0, at)}) {
      folder.write("bad", bytes);
      CHECK_THROWS_AS(static_cast<void>(Simulation::load(folder / "bad")), std::invalid_argument);
    }
  }
  folder.write("later", good.substr(0, 16) + '\2' + good.substr(17));
  CHECK_THROWS_WITH(static_cast<void>(Simulation::load(folder / "later")),
                    doctest::Contains("format version 2"));
}

}  // namespace
}  // namespace farfield::testing
