#include "mesh.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "farfield/mesh.hpp"
#include "interpreter.hpp"

namespace farfield::python {
namespace {

namespace nb = nanobind;

using Indices = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using NamedIndices = std::vector<std::pair<std::string, Indices>>;

template <class T>
std::vector<std::array<T, 3>> copy_of(const Triples<T>& rows) {
  return {rows_of(rows).begin(), rows_of(rows).end()};
}

std::vector<Group> copy_of(const NamedIndices& named) {
  std::vector<Group> groups;
  groups.reserve(named.size());
  for (const auto& [name, indices] : named)
    groups.push_back({name, {indices.data(), indices.data() + indices.size()}});
  return groups;
}

/// Read-only, and keeps the mesh alive.
template <class T>
nb::object view_of(const Mesh& mesh, const std::vector<T>& values) {
  if constexpr (std::is_arithmetic_v<T>) {
    return nb::cast(nb::ndarray<nb::numpy, const T>(values.data(), {values.size()}, nb::find(mesh)));
  } else {
    using Number = typename T::value_type;
    return nb::cast(nb::ndarray<nb::numpy, const Number>(values.data(), {values.size(), 3}, nb::find(mesh)));
  }
}

template <auto array>
nb::object array_of(const Mesh& mesh) {
  return view_of(mesh, (mesh.*array)());
}

template <auto make, class... Arguments>
Mesh unlocked(const Arguments&... arguments) {
  return made_without_gil([&] { return std::invoke(make, arguments...); });
}

nb::object as_tuple(const Point& p) { return nb::make_tuple(p[0], p[1], p[2]); }

nb::dict report_of(const Mesh& mesh) {
  const MeshReport& report = mesh.report();
  nb::dict all, repairs;
  const auto put = [](nb::dict& into) {
    return [&into]<class T>(const char* name, const T& value) {
      if constexpr (std::same_as<T, Point>) {
        into[name] = as_tuple(value);
      } else {
        into[name] = value;
      }
    };
  };
  all["triangles"] = mesh.size();
  all["vertices"] = mesh.vertices().size();
  report.for_each(put(all));
  report.repairs.for_each(put(repairs));
  all["repairs"] = repairs;
  return all;
}

nb::list groups_of(const Mesh& mesh) {
  nb::list groups;
  for (const auto& [name, triangles] : mesh.groups())
    groups.append(nb::make_tuple(name, view_of(mesh, triangles)));
  return groups;
}

nb::list pieces_of(const Mesh& mesh) {
  nb::list pieces;
  for (const Piece& p : mesh.pieces()) {
    pieces.append(nb::make_tuple(p.closed, p.cavity, p.enclosing, p.assembly, p.orientable, p.triangles,
                                 p.area, p.volume, as_tuple(p.lower), as_tuple(p.upper)));
  }
  return pieces;
}

/// The arrays are contiguous, and of a floating-point type, so that nothing is copied.
void write_mesh(const std::filesystem::path& path, const Mesh& mesh, const nb::dict& arrays) {
  std::vector<CellData> data;
  for (const auto& [name, array] : arrays) {
    const Numbers values = Array(array).pack().numbers;
    data.push_back({nb::cast<std::string>(name), values, static_cast<int>(values.size / mesh.size())});
  }
  without_gil([&] { write_vtu(path, mesh, data); });
}

}  // namespace

void bind_mesh(nb::module_& module) {
  nb::class_<Mesh>(module, "Mesh")
      .def("__init__",
           [](Mesh* self, const Triples<double>& vertices, const Triples<int>& triangles,
              const NamedIndices& groups) {
             new (self) Mesh(made_without_gil(
                 [&] { return Mesh(copy_of(vertices), copy_of(triangles), copy_of(groups)); }));
           })
      .def("vertices", &array_of<&Mesh::vertices>)
      .def("triangles", &array_of<&Mesh::triangles>)
      .def("centroids", &array_of<&Mesh::centroids>)
      .def("normals", &array_of<&Mesh::normals>)
      .def("areas", &array_of<&Mesh::areas>)
      .def("origins", &array_of<&Mesh::origins>)
      .def("piece_of", &array_of<&Mesh::piece_of>)
      .def("groups", &groups_of)
      .def("pieces", &pieces_of)
      .def("report", &report_of)
      .def("size", &Mesh::size)
      .def("opening", &Mesh::opening)
      .def("moved", &unlocked<&Mesh::moved, Mesh, Point>)
      .def("stretched", &unlocked<&Mesh::stretched, Mesh, Point>)
      .def("rotated", &unlocked<&Mesh::rotated, Mesh, Point, double>)
      .def("grouped",
           [](const Mesh& mesh, const NamedIndices& groups) { return mesh.grouped(copy_of(groups)); });
  module.def("join", &unlocked<&join, std::vector<Mesh>>);
  module.def("sphere", &unlocked<&shapes::sphere, double, std::size_t, Point>);
  module.def("box", &unlocked<&shapes::box, Point, std::size_t, Point, double, bool>);
  module.def("plate", &unlocked<&shapes::plate, std::array<double, 2>, std::size_t, Point, double>);
  module.def("dome", &unlocked<&shapes::dome, double, double, std::size_t, Point>);
  module.def("read_mesh", &unlocked<&read_mesh, std::filesystem::path, double>);
  module.def("write_vtu", &write_mesh);
}

}  // namespace farfield::python
