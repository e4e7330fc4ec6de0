#include "scratch.hpp"

namespace farfield::testing {
namespace {

const std::string atom = "ATOM      1  N   GLY     1       1.250  -2.500   3.000 -0.3000 1.8500\n";

void check_atom(const std::string& record, const Doubles& position, double charge) {
  INFO(record);
  Particles atoms;
  CHECK_NOTHROW(atoms = read_contents(record, "in.pqr"));
  CHECK(atoms.positions == position);
  CHECK(atoms.charges == Doubles{charge});
}

TEST_CASE("PQR is read with or without a chain, an insertion code or an element") {
  for (const char* start :
       {"ATOM      1  N   GLY     1 ", "ATOM      1  N   GLY A   1 ", "ATOM      1  N   GLY A1001 ",
        "ATOM      1  N   GLY 2  52B", "ATOM      1  N   GLY A  -3 ", "HETATM10001  OH2 TIP3W 901 ",
        "ATOM  10001 HD11ALEU     1 ", "ATOM\t1\tN\tGLY\t1\t"}) {
    for (const char* end : {"", "\r\n", "   \n", "  N\n", " O1-\n"}) {
      check_atom(std::string(start) + "      1.250  -2.500   3.000 -0.3000 1.8500" + end, {1.25, -2.5, 3},
                 -0.3);
    }
  }
}

TEST_CASE("PQR numbers may be written in any width") {
  check_atom("ATOM 1 I ION 1 0 0 0 1 2", {0, 0, 0}, 1);
  check_atom("ATOM 1 I ION 1 0 1.5 2.0 +1.0 2.0", {0, 1.5, 2}, 1);
  check_atom("ATOM 1 I ION 1 1.5e-3 -1.41421356 2.5D-01 -1E-1 2", {1.5e-3, -1.41421356, 0.25}, -0.1);
}

TEST_CASE("PQR columns that run together are parted") {
  const std::string start = "ATOM      1  N   GLY A   1    ";
  check_atom(start + "-100.123-200.456-300.789 -0.3000 1.8500", {-100.123, -200.456, -300.789}, -0.3);
  check_atom(start + "1000.1232000.4563000.789  0.3000 1.8500", {1000.123, 2000.456, 3000.789}, 0.3);
  check_atom(start + "-100.1232000.456-300.789-10.300012.8500", {-100.123, 2000.456, -300.789}, -10.3);
  check_atom(start + "1000.123452000.45678 3.00000 0.30000 1.85000", {1000.12345, 2000.45678, 3}, 0.3);
  check_atom("ATOM 1 N GLY 1-100.123 2.000 3.000 0.3 1.85", {-100.123, 2, 3}, 0.3);
}

TEST_CASE("PQR records other than atoms are passed over") {
  const std::string file =
      "A title\nREMARK   1 1.0 2.0 3.0 4.0 5.0\nCRYST1 1.0 1.0 1.0 90.0 90.0 90.0\n"
      "MODEL 1\n" +
      atom + "TER\n\n" + atom + "ENDMDL\nCONECT    1    2\nEND\n";
  CHECK(read_contents(file, "in.PQR").charges == Doubles{-0.3, -0.3});
}

TEST_CASE("PQR is known by its contents, but a table with a column of atoms is a table") {
  CHECK(read_contents("REMARK\n" + atom, "stdin").format == "pqr");
  CHECK(read_contents("ATOM x y z q\nN 1 2 3 4\n", "stdin").charges == Doubles{4});
}

TEST_CASE("a PQR file cut before its last radius is refused at that line") {
  for (const std::string last : {"ATOM      2  CA  GLY     1       1.250  -2.500   3.000 -0.3000 ",
                                 "ATOM      2  OH2 TP3     1       1.250  -2.500   3.000 -0.3000 ",
                                 "HETATM10002  CA  GLY 1   1       1.250  -2.500   3.000 -0.3000 "}) {
    for (std::size_t size = 1; size <= last.size(); ++size) {
      if (last.substr(0, size) != "HET") check_refused(atom + last.substr(0, size), {"line 2"}, "in.pqr");
    }
  }
}

TEST_CASE("a damaged PQR record is refused") {
  check_refused(atom + "ATOM 2 N GLY 1 1.0 nan 3.0 0.5 1.5\n", {"line 2", "y is", "finite"}, "in.pqr");
  check_refused("ATOM 2 N GLY 1 1.0 2.0 3.0 inf 1.5\n", {"line 1", "charge", "finite"}, "in.pqr");
  check_refused("ATOM 2 N GLY 1 1.0******** 3.0 0.5 1.5\n", {"line 1"}, "in.pqr");
  check_refused("ATOM 2 N GLY 1 1.0 2.0 3.0 0.5 1.5 9.0\n", {"line 1"}, "in.pqr");
  check_refused("ATOM 2 N GLY 1 1,0 2,0 3,0 0,5 1,5\n", {"line 1", "decimal commas"}, "in.pqr");
  check_refused(atom.substr(1) + atom, {"line 1"}, "in.pqr");
  check_refused("REMARK only\n", {"no ATOM"}, "in.pqr");
}

TEST_CASE("several models, and a PDB file, are refused") {
  check_refused("MODEL 1\n" + atom + "ENDMDL\nMODEL 2\n" + atom, {"line 4", "MODEL"}, "in.pqr");
  check_refused("ATOM      1  N   GLY A   1       1.250  -2.500   3.000  1.00 20.00           N\n",
                {"PDB", "no charges"}, "in.pdb");
}

}  // namespace
}  // namespace farfield::testing
