#include <unistd.h>

#include <array>

#include "scratch.hpp"

namespace farfield::testing {
namespace {

const std::string rows = "0.5 -2 0.0015 1\n4 5.25 6 -0.125\n";
const std::string csv_rows = "0.5,-2,0.0015,1\n4,5.25,6,-0.125\n";

void check_clean(const std::string& contents) {
  INFO(contents);
  Particles particles;
  CHECK_NOTHROW(particles = read_contents(contents));
  CHECK(particles.positions == Doubles{0.5, -2, 0.0015, 4, 5.25, 6});
  CHECK(particles.charges == Doubles{1, -0.125});
  CHECK(particles.velocities.empty());
  CHECK(particles.softening.empty());
}

TEST_CASE("commas, semicolons, tabs and spaces all separate columns") {
  for (const std::string separator : {",", ";", "\t", " ", ", ", " ; ", ",\t", "\t\t", "   ", " \t"}) {
    const auto separated = [&](const std::string& text) {
      std::string changed;
      for (const char c : text) changed += c == ' ' ? separator : std::string(1, c);
      return changed;
    };
    check_clean(separated(rows));
    check_clean(separated("x y z q\n" + rows));
    check_clean(separated("x y z q \n0.5 -2 0.0015 1 \n4 5.25 6 -0.125 \n"));
  }
  check_clean("   0.5  -2\t0.0015 1\n\t4  5.25 6 -0.125");
  check_clean("x\ty\tz q\n" + rows);
}

TEST_CASE("a header may use any case, the usual names, quotes and units") {
  for (const std::string header :
       {"X,Y,Z,Charge", "x,y,z,m", "x,y,z,MASS", "x,y,z,strength", R"("x","y","z","q")", "'x','y','z','q'",
        "x (m),y (m),z (m),q (C)", "x[nm],y[nm],z[nm],charge [e]", "x/m,y/m,z/m,q/C", "x_m,y_m,z_m,mass_kg",
        "pos_x,pos_y,pos_z,q", "Points:0,Points:1,Points:2,q", "x,y,z,q\n(m),(m),(m),(C)", "# x,y,z,q",
        "#x y z q", "% x y z q", "# columns: x y z q", "sep=,\nx,y,z,q"}) {
    check_clean(std::string(header).append("\n").append(csv_rows));
  }
  check_clean("x [m]  y [m]  z [m]  q [C]\n-----  -----  -----  -----\n" + rows);
  check_clean("# x,y,z,q\n" + rows);
}

TEST_CASE("a header puts the columns in any order") {
  check_clean("q,z,x,y\n1,0.0015,0.5,-2\n-0.125,6,4,5.25\n");
  check_clean("# mass x y z\n1 0.5 -2 0.0015\n-0.125 4 5.25 6\n");
  check_clean("# mass x y z\n# x y z metres\n1 0.5 -2 0.0015\n-0.125 4 5.25 6\n");
}

TEST_CASE("columns with other names are ignored, whatever they hold") {
  check_clean("name,x,y,z,q,note\n\"Na, \"\"one\"\"\",0.5,-2,0.0015,1,\nCl #2,4,5.25,6,-0.125,#ff0000\n");
  check_clean(",x,y,z,q\n0,0.5,-2,0.0015,1\n1,4,5.25,6,-0.125\n");
  check_clean("atom name\tx\ty\tz\tq\tnote\nC alpha\t0.5\t-2\t0.0015\t1\t\n\t4\t5.25\t6\t-0.125\tnan\n");
  check_clean("# name x y z q\nNa 0.5 -2 0.0015 1\n\"C l\" 4 5.25 6 -0.125\n");
  check_clean("x,y,z,q,note\n0.5,-2,0.0015,1,1;2;3;4\n4,5.25,6,-0.125,\n");
  CHECK(read_contents("id,x,y,z,Mass\n1,2,3,4,5\n").columns == "id (ignored), x, y, z, Mass");
}

TEST_CASE("velocities and softening are read where a header names them") {
  const Particles bodies = read_contents("m vz vy vx x y z eps\n1 2 3 4 5 6 7 8\n");
  CHECK(bodies.charges == Doubles{1});
  CHECK(bodies.velocities == Doubles{4, 3, 2});
  CHECK(bodies.positions == Doubles{5, 6, 7});
  CHECK(bodies.softening == Doubles{8});
  CHECK_FALSE(bodies.single);
}

TEST_CASE("three columns are positions alone") {
  for (const char* contents : {"1 2 3\n", "z,y,x\n3,2,1", "# id x y z\n9 1 2 3\n"}) {
    const Particles points = read_contents(contents);
    CHECK(points.positions == Doubles{1, 2, 3});
    CHECK(points.charges.empty());
  }
}

TEST_CASE("a header with no rows is no particles") {
  CHECK(read_contents("x,y,z,q\n").size() == 0);
  CHECK(read_contents("# x y z q\n").size() == 0);
}

TEST_CASE("titles, comments, counts and blank lines change nothing") {
  for (const char* top : {"Two charges\n\n", "Charges in a box\n", "Run 12 of 40, at 300 K\n", "Step 100\n",
                          "2\nA title\n", "Exported: 2024-01-05 12:00\n", "# 1 2 3 4\n",
                          "// note\n! note\n% note\n", "# random charges in box\n",
                          "# x y z q in atomic units\n", "# the positions x y z and the charge q\n"}) {
    check_clean(top + rows);
    check_clean(top + csv_rows);
    check_clean(top + ("x,y,z,q\n" + csv_rows));
  }
  check_clean("My charges,,,\n,,,\nAuthor,A. Person\nPosition,,,Source\nx,y,z,q\n" + csv_rows + ",,,\n");
  check_clean("\n0.5 -2 0.0015 1  # first\n\n  \n# between\n4 5.25 6 -0.125\n\n# end\n");
  check_clean("x,y,z,q # names\n0.5,-2,0.0015,1 # first, of two\n4,5.25,6,-0.125\n");
}

TEST_CASE("every kind of line end and a byte-order mark are taken") {
  check_clean("x,y,z,q\r\n0.5,-2,0.0015,1\r\n4,5.25,6,-0.125\r\n");
  check_clean("x,y,z,q\r0.5,-2,0.0015,1\r4,5.25,6,-0.125\r");
  check_clean("x,y,z,q\r\r\n0.5,-2,0.0015,1\n4,5.25,6,-0.125");
  check_clean("\xEF\xBB\xBF" + rows);
  check_clean("\xEF\xBB\xBFx,y,z,q\n" + csv_rows);
}

TEST_CASE("numbers may have Fortran exponents, plus signs, quotes or a typographic minus") {
  check_clean("+.5 -2. 1.5D-03 +1d0\n4E+00 5.25 0.6e1 \u22120.125\n");
  check_clean("\"0.5\",\"-2\",\"0.0015\",\"1\"\n\"4\",\"5.25\",\"6\",\"-0.125\"\n");
}

TEST_CASE("decimal commas are read where they cannot mean anything else") {
  check_clean("x;y;z;q\n0,5;-2;0,0015;1\n4;5,25;6;-0,125\n");
  check_clean("0,5;-2,0;1,5E-03;1,0\n4,000;5,250;6,000;-0,125\n");
  check_clean("0,5\t-2,0\t0,0015\t1,0\n4\t5,25\t6\t-0,125\n");
  check_clean("0,5 -2,0 0,0015 1,0\n4 5,25 6 -0,125\n");
  check_clean("x,y,z,q\n\"0,5\",-2,\"0,0015\",1\n4,\"5,25\",6,\"-0,125\"\n");
}

TEST_CASE("a pipe is read like a file") {
  std::array<int, 2> ends{};
  REQUIRE(::pipe(ends.data()) == 0);
  REQUIRE(::write(ends[1], rows.data(), rows.size()) == static_cast<ssize_t>(rows.size()));
  ::close(ends[1]);
  CHECK(read_particles("/dev/fd/" + std::to_string(ends[0])).charges == Doubles{1, -0.125});
  ::close(ends[0]);
}

}  // namespace
}  // namespace farfield::testing
