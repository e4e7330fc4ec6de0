#include "arrays.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>
#include <functional>
#include <numeric>

namespace farfield::python {
namespace {

namespace nb = nanobind;
using Code = nb::dlpack::dtype_code;

/// An array in a GPU's memory: another library's, through DLPack, or a result.
struct GpuArray {
  nb::ndarray<nb::ro> array;
};

GpuArray new_result(const std::vector<std::size_t>& shape, bool single, bool complex, int gpu) {
  const nb::dlpack::dtype type{static_cast<std::uint8_t>(complex ? Code::Complex : Code::Float),
                               static_cast<std::uint8_t>((single ? 32 : 64) * (complex ? 2 : 1)), 1};
  using Memory = std::shared_ptr<void>;
  auto memory = std::make_unique<Memory>(allocate(
      std::accumulate(shape.begin(), shape.end(), type.bits / std::size_t{8}, std::multiplies()), gpu));
  void* data = memory->get();
  const nb::capsule owner(memory.release(), [](void* held) noexcept { delete static_cast<Memory*>(held); });
  // Made writable, since that is how the libraries that take it want it.
  return {nb::ndarray<nb::ro>(
      nb::ndarray<>(data, shape.size(), shape.data(), owner, nullptr, type, nb::device::cuda::value, gpu))};
}

/// NumPy's letter for the kind of element, or "?" for one that is not taken.
const char* kind_of(nb::dlpack::dtype type) {
  if (type.lanes != 1 || type.bits < 8 || !std::has_single_bit(type.bits)) return "?";
  switch (static_cast<Code>(type.code)) {
    case Code::Bool:
    case Code::UInt:
      return type.bits <= 64 ? "u" : "?";
    case Code::Int:
      return type.bits <= 64 ? "i" : "?";
    case Code::Float:
      return type.bits == 32 || type.bits == 64 ? "f" : "?";
    case Code::Complex:
      return type.bits >= 64 ? "c" : "?";
    default:
      return "?";
  }
}

}  // namespace

Array::Array(nb::handle object)
    : array_(nb::isinstance<GpuArray>(object) ? nb::cast<const GpuArray&>(object).array
                                              : nb::cast<nb::ndarray<nb::ro>>(object, false)) {}

int Array::parts() const { return static_cast<Code>(array_.dtype().code) == Code::Complex ? 2 : 1; }

int Array::gpu() const { return array_.device_type() == nb::device::cuda::value ? array_.device_id() : -1; }

Element Array::element() const {
  const nb::dlpack::dtype type = array_.dtype();
  const char kind = *kind_of(type);
  if (kind == 'f' || kind == 'c') return type.bits / parts() == 32 ? Element::float32 : Element::float64;
  constexpr Element integers[2][4] = {{Element::int8, Element::int16, Element::int32, Element::int64},
                                      {Element::uint8, Element::uint16, Element::uint32, Element::uint64}};
  return integers[kind == 'u' ? 1 : 0][std::countr_zero(type.bits) - 3];
}

void* Array::address(int set, int part) const {
  if (array_.size() == 0) return nullptr;
  const auto bytes = static_cast<std::int64_t>(array_.itemsize());
  return static_cast<std::byte*>(const_cast<void*>(array_.data())) +
         (set == whole ? 0 : set * array_.stride(0) * bytes) + part * bytes / 2;
}

Packed Array::pack(int set, int part) const {
  StridedArray from{address(set, part), element(), {1, 1}, {0, 0}};
  for (std::size_t axis = set == whole ? 0 : 1, index = 0; axis < rank(); ++axis, ++index) {
    from.shape.at(index) = extent(axis);
    from.strides.at(index) = array_.stride(axis) * parts();
  }
  const auto [rows, columns] = from.shape;
  const bool contiguous = (columns <= 1 || from.strides[1] == 1) &&
                          (rows <= 1 || from.strides[0] == static_cast<std::int64_t>(columns));
  Packed packed;
  packed.numbers.data = from.data;
  packed.numbers.size = rows * columns;
  packed.numbers.single = single();
  if (packed.numbers.size == 0 || (contiguous && (single() || from.element == Element::float64)))
    return packed;

  packed.copy = allocate(packed.numbers.size * (single() ? sizeof(float) : sizeof(double)), gpu());
  packed.numbers.data = packed.copy.get();
  if (single()) {
    convert(from, static_cast<float*>(packed.copy.get()), 1, gpu());
  } else {
    convert(from, static_cast<double*>(packed.copy.get()), 1, gpu());
  }
  return packed;
}

void bind_arrays(nb::module_& module) {
  nb::class_<GpuArray>(module, "GpuArray")
      .def_static("from_capsule", [](const nb::ndarray<nb::ro>& array) { return GpuArray{array}; })
      .def_static("empty", &new_result)
      .def_prop_ro("shape",
                   [](const GpuArray& self) {
                     nb::list shape;
                     for (std::size_t axis = 0; axis < self.array.ndim(); ++axis)
                       shape.append(self.array.shape(axis));
                     return nb::tuple(shape);
                   })
      .def_prop_ro("typestr",
                   [](const GpuArray& self) {
                     return kind_of(self.array.dtype()) + std::to_string(self.array.itemsize());
                   })
      .def_prop_ro("gpu", [](const GpuArray& self) { return self.array.device_id(); })
      .def("export", [](const GpuArray& self) { return nb::ndarray<nb::array_api>(self.array); });
}

}  // namespace farfield::python
