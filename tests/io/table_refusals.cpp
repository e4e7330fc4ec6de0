#include "scratch.hpp"

namespace farfield::testing {
namespace {

TEST_CASE("a damaged first row is never passed over as a title") {
  for (const std::string row : {"abc 1 2 3", "1 2 3 abc", "1.0 abc def ghi", "x1 y2 z3 q4", "NA NA NA NA",
                                "1O 2O 3O 4O", "1.5", "abc def ghi jkl", "#N/A 1 2 3", "nan 1 2 3"}) {
    check_refused(row + "\n5 6 7 8\n", {"line 1"});
    check_refused("# x y z q\n" + row + "\n5 6 7 8\n", {"line 2"});
    check_refused("x y z q\n" + row + "\n5 6 7 8\n", {"line 2"});
  }
  for (const std::string row : {"foo,bar,baz,1", "1,,3,4", ",2,3,4", "1,2,3,", "1,2,,", "#DIV/0!,1,2,3"}) {
    check_refused(row + "\n5,6,7,8\n", {"line 1"});
    check_refused("x,y,z,q\n" + row + "\n5,6,7,8\n", {"line 2"});
  }
  check_refused("1,2,3,4\nx,y,z,q\n5,6,7,8\n", {"line 2"});
}

TEST_CASE("NaN, infinity and other non-numbers are refused by line and column") {
  for (const std::string cell : {"nan", "NaN", "inf", "-Infinity", "+inf"}) {
    check_refused("x,y,z,q\n1,2,3,4\n\n1," + cell + ",3,4\n", {"line 4", "\"y\"", "finite"});
  }
  for (const std::string cell :
       {"n/a", "1.5x", "0x10", "(1.5)", "1.5-", "+-1", "1.#INF", "1e", "--1", "1 2"}) {
    check_refused("x,y,z,q\r\n1,2,3,4\r\n1,2,3," + cell + "\r\n", {"line 3", "\"q\"", cell});
  }
  check_refused("1 2 3 1e999\n", {"line 1", "range"});
  check_refused("x\ty\tz\tq\n1\t2\t3\t4\n1\t\t3\t4\n", {"line 3", "empty"});
}

TEST_CASE("a table cut short is refused at its last line") {
  check_refused("1 2 3 4\n5 6 7", {"line 2", "cut short"});
  check_refused("x,y,z,q,id\n1,2,3,4,1\n5,6,7,8", {"line 3", "cut short"});
  check_refused("x,y,z,q\n1,2,3,4\n5,6,7,", {"line 3", "empty"});
}

TEST_CASE("a count that differs from the number of rows is refused") {
  check_refused("999999999999999999999\n1 2 3 4\n", {"line 1", "999999999999999999999", "1 row"});
  check_refused("1\nx y z q\n1 2 3 4\n5 6 7 8\n", {"line 1", "2 rows"});
}

TEST_CASE("rows wider than the header are refused") {
  check_refused("x y z\n1 2 3 4\n", {"line 2", "4 columns", "header on line 1"});
  check_refused("1 2 3 4\n1 2 3 4 5\n", {"line 2", "5 columns"});
}

TEST_CASE("without a header only three or four columns are taken") {
  for (const std::string row : {"1 2", "1 2 3 4 5", "1 2 3 4 5 6", "1.0,2,3,4,5,6,7"}) {
    check_refused(row + "\n", {"line 1", "header"});
  }
}

TEST_CASE("a header that is ambiguous or in unknown words is refused") {
  check_refused("x,y,z,q,mass\n1,2,3,4,5\n", {"line 1", "\"q\"", "\"mass\""});
  check_refused("x,y,z,X\n1,2,3,4\n", {"line 1", "same quantity"});
  check_refused("x,y,z,q,vx\n1,2,3,4,5\n", {"line 1", "velocity"});
  check_refused("x,y,q\n1,2,3\n", {"line 1", "x, y and z"});
  check_refused("weight,east,north,up\n1,2,3,4\n", {"line 1", "x, y and z"});
  check_refused("0,1,2,3\n0.5,1.5,2.5,3.5\n", {"line 1", "indices"});
}

TEST_CASE("a comment that gives another order of columns is not overruled") {
  for (const std::string comment : {"# mass, position (x, y, z)", "# (z, y, x, q)",
                                    "# q x y z in atomic units", "# mass px py pz", "# x y q r"}) {
    check_refused(comment + "\n1 2 3 4\n", {"line 1", "header"});
  }
}

TEST_CASE("commas that may or may not be decimal are refused by name") {
  check_refused("x,y,z,q\n0,5,1,5,2,5,3,5\n", {"line 2", "decimal commas"});
  check_refused("0,5,1,5,2,5,3,5\n", {"line 1", "decimal commas"});
  check_refused("1,234\t2\t3\t4\n", {"line 1", "decimal commas", "1,234"});
  check_refused("0,5;1.234,5;3;4\n", {"line 1", "decimal commas"});
  check_refused("0,5;1;3;4\n1.234;1;3;4\n", {"line 2", "decimal commas"});
  check_refused("0.5;1;3;4\n1,5;1;3;4\n", {"line 2", "decimal commas"});
}

TEST_CASE("files of other kinds are named for what they are") {
  check_refused("", {"empty"});
  check_refused("\n# nothing\n", {"no rows"});
  check_refused("Dear reader,\nhello.\n", {"line 1", "no row"});
  check_refused(std::string("\xFF\xFEx\0,\0", 6), {"UTF-16", "UTF-8"});
  check_refused("\x1F\x8B\x08", {"gzip"});
  check_refused("PK\x03\x04", {"zip"});
  check_refused(std::string("\x89HDF\0\0", 6), {"binary"});
}

TEST_CASE("a missing file and a folder are refused") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH_AS(static_cast<void>(read_particles(folder / "absent.csv")),
                       doctest::Contains("absent.csv: cannot be read"), std::invalid_argument);
  CHECK_THROWS_AS(static_cast<void>(read_particles(folder / ".")), std::invalid_argument);
}

TEST_CASE("in a long table the first bad line is the one reported") {
  std::string table;
  for (int line = 1; line <= 400'000; ++line) {
    table += line == 250'001 || line > 300'000 ? "1.25 2.5 ? 4\n" : line % 7 == 0 ? "\n" : "1.25 2.5 3 4\n";
  }
  check_refused(table, {"line 250001:"});
}

}  // namespace
}  // namespace farfield::testing
