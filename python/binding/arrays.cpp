#include "arrays.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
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

/// The same memory with its axes reversed.
GpuArray transposed(const GpuArray& self) {
  const nb::ndarray<nb::ro>& array = self.array;
  std::vector<std::size_t> shape;
  std::vector<std::int64_t> strides;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    shape.push_back(array.shape(axis));
    strides.push_back(array.stride(axis));
  }
  return {nb::ndarray<nb::ro>(nb::ndarray<>(const_cast<void*>(array.data()), shape.size(), shape.data(),
                                            nb::find(self), strides.data(), array.dtype(),
                                            array.device_type(), array.device_id()))};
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

struct Axis {
  std::size_t extent;
  std::int64_t stride;  ///< In real numbers.
};

/// Real numbers in any layout. The two parts of a complex number are one more axis.
struct Strided {
  const std::byte* data;
  Element element;
  std::int64_t element_bytes;
  std::span<const Axis> axes;

  /// Entry `index` along the first or the last axis.
  [[nodiscard]] Strided slice(bool first, std::size_t index) const {
    const std::int64_t stride = (first ? axes.front() : axes.back()).stride;
    return {data + static_cast<std::int64_t>(index) * stride * element_bytes, element, element_bytes,
            axes.subspan(first ? 1 : 0, axes.size() - 1)};
  }
};

/// `convert` gives each row to one thread, so a few rows longer than this are better converted one by one.
constexpr std::size_t short_row = 64;

/// Writes the `count` numbers in C order to every `step`th place. It slices off short axes until `convert`
/// can take the rest.
template <class T>
void gather(const Strided& from, std::size_t count, T* to, std::size_t step, int gpu) {
  const Axis rows = from.axes.front();
  const Axis columns = from.axes.size() > 1 ? from.axes[1] : Axis{1, 0};
  if (from.axes.size() <= 2 && columns.extent <= std::max(rows.extent, short_row)) {
    convert({from.data, from.element, {rows.extent, columns.extent}, {rows.stride, columns.stride}}, to, step,
            gpu);
    return;
  }
  const bool first = rows.extent < columns.extent;
  const std::size_t slices = first ? rows.extent : from.axes.back().extent;
  const std::size_t each = count / slices;
  for (std::size_t index = 0; index < slices; ++index) {
    gather(from.slice(first, index), each, to + index * step * (first ? each : 1),
           first ? step : step * slices, gpu);
  }
}

bool is_contiguous(const nb::ndarray<nb::ro>& array) {
  std::int64_t stride = 1;
  for (std::size_t axis = array.ndim(); axis-- > 0;) {
    if (array.shape(axis) > 1 && array.stride(axis) != stride) return false;
    stride *= static_cast<std::int64_t>(array.shape(axis));
  }
  return true;
}

}  // namespace

Array::Array(nb::handle object) {
  if (object.is_none()) return;
  array_ = nb::isinstance<GpuArray>(object) ? nb::cast<const GpuArray&>(object).array
                                            : nb::cast<nb::ndarray<nb::ro>>(object, false);
}

bool Array::complex() const { return static_cast<Code>(array_.dtype().code) == Code::Complex; }

Element Array::element() const {
  const nb::dlpack::dtype type = array_.dtype();
  const char kind = *kind_of(type);
  if (kind == 'f' || kind == 'c')
    return type.bits == (complex() ? 64 : 32) ? Element::float32 : Element::float64;
  constexpr Element integers[2][4] = {{Element::int8, Element::int16, Element::int32, Element::int64},
                                      {Element::uint8, Element::uint16, Element::uint32, Element::uint64}};
  return integers[kind == 'u' ? 1 : 0][std::countr_zero(type.bits) - 3];
}

Packed Array::pack() const {
  Packed packed;
  if (!given()) return packed;
  Numbers& numbers = packed.numbers;
  numbers.size = array_.size();
  numbers.single = single();
  numbers.complex = complex();
  if (numbers.size == 0) return packed;
  numbers.data = array_.data();
  if (is_contiguous(array_) && (single() || element() == Element::float64)) return packed;

  const int parts = complex() ? 2 : 1;
  std::vector<Axis> axes(array_.ndim() + parts - 1, {2, 1});
  for (std::size_t axis = 0; axis < array_.ndim(); ++axis)
    axes[axis] = {array_.shape(axis), array_.stride(axis) * parts};
  const Strided from{static_cast<const std::byte*>(array_.data()), element(),
                     static_cast<std::int64_t>(array_.itemsize()) / parts, axes};
  const int gpu = array_.device_type() == nb::device::cuda::value ? array_.device_id() : -1;
  packed.copy = allocate(numbers.bytes(), gpu);
  numbers.data = packed.copy.get();
  if (single()) {
    gather(from, numbers.size * parts, static_cast<float*>(packed.copy.get()), 1, gpu);
  } else {
    gather(from, numbers.size * parts, static_cast<double*>(packed.copy.get()), 1, gpu);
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
      .def_prop_ro("T", &transposed)
      .def("export", [](const GpuArray& self) { return nb::ndarray<nb::array_api>(self.array); });
}

}  // namespace farfield::python
