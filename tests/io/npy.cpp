#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "scratch.hpp"

namespace farfield::testing {
namespace {

template <class T>
std::string bytes_of(const Doubles& values, char order = '<') {
  std::string bytes;
  for (const double value : values) {
    auto one = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
    if ((order == '>') == (std::endian::native == std::endian::little)) std::reverse(one.begin(), one.end());
    bytes.append(one.data(), one.size());
  }
  return bytes;
}

std::string header(const std::string& type, const std::string& shape, bool fortran = false,
                   char version = 1) {
  const std::string dictionary = "{'descr': '" + type +
                                 "', 'fortran_order': " + (fortran ? "True" : "False") +
                                 ", 'shape': " + shape + ", }\n";
  std::string start = "\x93NUMPY";
  start += {version, 0, static_cast<char>(dictionary.size()), 0};
  return start.append(version == 1 ? 0 : 2, '\0') + dictionary;
}

template <class T>
void check_every_layout(const std::string& code) {
  for (const char version : {'\1', '\2', '\3'}) {
    for (const char order : {'<', '>'}) {
      for (const bool fortran : {false, true}) {
        const Doubles stored =
            fortran ? Doubles{1, 5, 2, 6, 3, 7, 4, 100} : Doubles{1, 2, 3, 4, 5, 6, 7, 100};
        const Particles particles =
            read_contents(header(order + code, "(2, 4)", fortran, version) + bytes_of<T>(stored, order));
        CHECK(particles.positions == Doubles{1, 2, 3, 5, 6, 7});
        CHECK(particles.charges == Doubles{4, 100});
        CHECK(particles.single == (code == "f4"));
      }
    }
  }
}

TEST_CASE("NPY is read in every version, byte order, element order and width") {
  check_every_layout<double>("f8");
  check_every_layout<float>("f4");
  check_every_layout<std::int64_t>("i8");
  check_every_layout<std::int32_t>("i4");
  check_every_layout<std::uint16_t>("u2");
  check_every_layout<std::int8_t>("i1");
}

TEST_CASE("NPY with three columns is positions alone, and may have no rows") {
  const Particles points = read_contents(header("<i4", "(1L, 3L)") + bytes_of<int>({-1, 2, 3}));
  CHECK(points.positions == Doubles{-1, 2, 3});
  CHECK(points.charges.empty());
  CHECK(read_contents(header("<f8", "(0, 4)")).size() == 0);
}

TEST_CASE("a transposed array is refused by name") {
  check_refused(header("<f8", "(3, 5)") + bytes_of<double>(Doubles(15)), {"(3, 5)", "(n, 3)", "transpose"});
  check_refused(header("<f8", "(4, 9)") + bytes_of<double>(Doubles(36)), {"(4, 9)", "(n, 4)", "transpose"});
}

TEST_CASE("other shapes and element types are refused") {
  for (const std::string shape : {"()", "(12,)", "(5, 7)", "(2, 2, 3)"}) {
    check_refused(header("<f8", shape), {shape, "(n, 4)"});
  }
  check_refused(header("<c16", "(0, 4)"), {"complex"});
  check_refused(header("|O", "(0, 4)"), {"|O"});
  check_refused(header("<f8", "(-1, 4)"), {"'shape'"});
  check_refused(header("<f8", "(0, 4)", false, 4), {"version 4"});
  check_refused("x,y,z,q\n1,2,3,4\n", {"numpy.save"}, "in.npy");
}

TEST_CASE("an NPY file cut anywhere is refused") {
  const std::string whole = header("<f8", "(2, 4)") + bytes_of<double>(Doubles(8));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    check_refused(whole.substr(0, size), {"cut short"}, "in.npy");
  }
  check_refused(whole + whole, {"after its array"});
}

TEST_CASE("a shape larger than the file is refused before it is allocated") {
  for (const std::string shape : {"(1000000000000, 4)", "(576460752303423489, 4)"}) {
    check_refused(header("<f8", shape) + bytes_of<double>(Doubles(4)), {shape, "only 1 row"});
  }
}

TEST_CASE("NaN and infinity in NPY are refused by row") {
  using Limits = std::numeric_limits<double>;
  check_refused(header("<f8", "(2, 3)") + bytes_of<double>({0, 0, 0, 0, Limits::quiet_NaN(), 0}),
                {"row 1", "y is NaN"});
  check_refused(header("<f4", "(1, 4)") + bytes_of<float>({0, 0, 0, -Limits::infinity()}),
                {"row 0", "q is infinite"});
}

}  // namespace
}  // namespace farfield::testing
