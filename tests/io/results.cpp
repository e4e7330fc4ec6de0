#include "farfield/results.hpp"

#include "scratch.hpp"

namespace farfield::testing {
namespace {

namespace fs = std::filesystem;

const Field<double> field = {{0.1, -2}, {1, 2, 3, 1e-300, 0, 1.0 / 3}};

TEST_CASE("CSV has a header and the shortest digits that read back") {
  std::ostringstream text;
  write_results(text, field);
  CHECK(text.str() == "potential,gx,gy,gz\n0.1,1,2,3\n-2,1e-300,0,0.3333333333333333\n");

  const ScratchFolder folder;
  write_results(folder / "out.CSV", Field<float>{{0.1F}, {}});
  CHECK(folder.read("out.CSV") == "potential\n0.1\n");
  CHECK(folder.entries() == 1);
}

TEST_CASE("NPY has a row for each target, in the field's precision") {
  const ScratchFolder folder;
  write_results(folder / "four.npy", field);
  CHECK(folder.read("four.npy").find("f8', 'fortran_order': False, 'shape': (2, 4)") != std::string::npos);
  CHECK(folder.read("four.npy").size() == 128 + 8 * sizeof(double));
  write_results(folder / "one.npy", Field<float>{{1, 2, 3}, {}});
  CHECK(folder.read("one.npy").find("f4', 'fortran_order': False, 'shape': (3,)") != std::string::npos);
}

TEST_CASE("a Hessian has a column for each entry on and above its diagonal") {
  std::ostringstream text;
  write_results(text, Field<double>{{7}, {}, {1, 2, 3, 2, 4, 5, 3, 5, 6}});
  CHECK(text.str() == "potential,hxx,hxy,hxz,hyy,hyz,hzz\n7,1,2,3,4,5,6\n");
  CHECK_THROWS_AS(write_results(text, Field<double>{{7}, {}, {1, 2, 3, 4, 5, 6}}), std::invalid_argument);
}

TEST_CASE("a complex column is two in CSV and one in NPY") {
  const Field<std::complex<float>> waves = {{{1, 2}}, {{3, 4}, {5, 6}, {7, -8}}};
  const ScratchFolder folder;
  write_results(folder / "out.csv", waves);
  CHECK(folder.read("out.csv") ==
        "potential_re,potential_im,gx_re,gx_im,gy_re,gy_im,gz_re,gz_im\n1,2,3,4,5,6,7,-8\n");
  write_results(folder / "out.npy", waves);
  CHECK(folder.read("out.npy").find("c8', 'fortran_order': False, 'shape': (1, 4)") != std::string::npos);
  CHECK(folder.read("out.npy").size() == 128 + 8 * sizeof(float));
}

TEST_CASE("a path that cannot take results is refused, and checking one leaves nothing behind") {
  const ScratchFolder folder;
  fs::create_directory(folder / "folder.csv");
  for (const char* name : {"out.xlsx", "out", "absent/out.csv", "folder.csv"}) {
    CHECK_THROWS_WITH_AS(check_results_path(folder / name), doctest::Contains(name), std::invalid_argument);
  }
  CHECK_THROWS_AS(check_results_path(folder / (std::string(300, 'a') + ".csv")), std::invalid_argument);
  check_results_path(folder / "out.npy");
  CHECK(folder.entries() == 1);
}

TEST_CASE("a write stopped at any point leaves the earlier file and nothing else") {
  const ScratchFolder folder;
  folder.write("out.csv", "earlier");
  const Field<double> large = {Doubles(200'000, 0.5), {}};
  for (int polls = 0; polls < 3; ++polls) {
    const WriteOptions options = {.stop_requested = [left = polls]() mutable { return left-- == 0; }};
    CHECK_THROWS_AS(write_results(folder / "out.csv", large, options), Interrupted);
    CHECK(folder.read("out.csv") == "earlier");
    CHECK(folder.entries() == 1);
  }
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
  const ScratchFolder folder;
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  folder.write("real.csv", "earlier");
  fs::permissions(folder / "real.csv", owner_only);
  fs::create_symlink("real.csv", folder / "link.csv");
  write_results(folder / "link.csv", Field<double>{{1}, {}});
  CHECK(fs::is_symlink(folder / "link.csv"));
  CHECK(folder.read("real.csv") == "potential\n1\n");
  CHECK(fs::status(folder / "real.csv").permissions() == owner_only);
}

TEST_CASE("a gradient of the wrong length, and a stream that fails, are errors") {
  std::ostringstream text;
  CHECK_THROWS_AS(write_results(text, Field<double>{{1}, {1, 2}}), std::invalid_argument);
  text.setstate(std::ios::badbit);
  CHECK_THROWS_AS(write_results(text, field), std::runtime_error);
}

}  // namespace
}  // namespace farfield::testing
