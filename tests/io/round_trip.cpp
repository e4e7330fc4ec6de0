#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <random>

#include "farfield/results.hpp"
#include "scratch.hpp"

namespace farfield::testing {
namespace {

// Random bits reach every exponent, the subnormal ones included.
Doubles any_finite(std::size_t count, std::mt19937_64& random) {
  Doubles values;
  while (values.size() < count) {
    const auto value = std::bit_cast<double>(random() >> (random() % 50 == 0 ? 12 : 0));
    if (std::isfinite(value)) values.push_back(value);
  }
  return values;
}

TEST_CASE("reading stops when asked, and a stop comes before a fault in the file") {
  const ScratchFolder folder;
  folder.write("in.csv", "0,0,0,1\n1,0,0,1\n");
  CHECK(read_particles(folder / "in.csv", 2, [] { return false; }).size() == 2);
  folder.write("in.csv", "0,0,0,1\n1,0,0,nan\n");
  CHECK_THROWS_AS(static_cast<void>(read_particles(folder / "in.csv", 2, [] { return true; })), Interrupted);
}

// A result's potential and gradient come back as the columns q and x, y, z.
TEST_CASE("written results read back to the same bits, on any number of threads") {
  std::mt19937_64 random(1);
  for (const std::size_t rows : {1, 4096, 4097, 140'000}) {
    const Field<double> field = {any_finite(rows, random), any_finite(3 * rows, random)};
    const ScratchFolder folder;
    for (const int threads : {1, 3}) {
      write_results(folder / "out.csv", field, {.threads = threads});
      const std::string text = folder.read("out.csv");
      const Particles table = read_contents("q,x,y,z" + text.substr(text.find('\n')), "in.csv", threads);
      CHECK(table.charges == field.potential);
      CHECK(table.positions == field.gradient);
    }
    write_results(folder / "out.npy", field);
    const Particles array = read_particles(folder / "out.npy");
    Field<double> back;
    for (std::size_t row = 0; row < array.size(); ++row) {
      back.potential.push_back(array.positions[3 * row]);
      back.gradient.insert(back.gradient.end(),
                           {array.positions[3 * row + 1], array.positions[3 * row + 2], array.charges[row]});
    }
    CHECK(back.potential == field.potential);
    CHECK(back.gradient == field.gradient);
  }
}

TEST_CASE("a table in a random dialect reads back to the same bits") {
  std::mt19937_64 random(2);
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  for (int trial = 0; trial < 500; ++trial) {
    const std::string separator = pick({",", ";", "\t", " ", ", ", "  "});
    const std::string line_end = pick({"\n", "\r\n", "\r"});
    const std::string quote = pick({"", "", "\""});
    const char exponent = pick({"e", "E", "d", "D"})[0];
    const char mark = separator[0] == ',' ? '.' : pick({".", ","})[0];
    const bool has_header = random() % 2 == 0;
    std::array<int, 4> order = {0, 1, 2, 3};
    if (has_header) std::shuffle(order.begin(), order.end(), random);

    std::string text = pick({"", "\xEF\xBB\xBF"});
    text.append(pick({"", "Some charges", "# a comment"})).append(line_end);
    const auto add_row = [&](const auto& cell) {
      for (const int column : order) {
        text.append(quote).append(cell(column)).append(quote);
        text += column == order.back() ? line_end : separator;
      }
    };
    if (has_header) {
      text += pick({"", "# "});
      add_row([&](int column) { return pick({"xyzq", "XYZM"}).substr(column, 1); });
    }
    const std::size_t rows = 1 + random() % 5;
    const Doubles positions = any_finite(3 * rows, random);
    const Doubles charges = any_finite(rows, random);
    for (std::size_t row = 0; row < rows; ++row) {
      add_row([&](int column) {
        std::array<char, 32> digits{};
        const double value = column < 3 ? positions[3 * row + column] : charges[row];
        std::snprintf(digits.data(), digits.size(), random() % 2 == 0 ? "%.16e" : "%+.16e", value);
        std::replace(digits.begin(), digits.end(), 'e', exponent);
        std::replace(digits.begin(), digits.end(), '.', mark);
        return std::string(digits.data());
      });
      if (random() % 4 == 0) text.append(pick({"", " ", "# 1 2 3 4"})).append(line_end);
    }

    INFO(text);
    const Particles particles = read_contents(text);
    REQUIRE(particles.positions == positions);
    REQUIRE(particles.charges == charges);
  }
}

}  // namespace
}  // namespace farfield::testing
