#include "fmm/io/tipsy.hpp"

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "fmm/io/element_type.hpp"
#include "fmm/io/readers.hpp"
#include "fmm/io/text.hpp"

namespace farfield::io {
namespace {

constexpr std::size_t bare_header_bytes = 28;
constexpr std::size_t padded_header_bytes = 32;

/// The floats that follow a record's mass, position and velocity. The last is the potential.
struct Family {
  const char* name;
  std::size_t extras;
  std::size_t softening;  ///< Its place among them.
};
constexpr std::array<Family, 3> tipsy_families = {{{"gas", 5, 2}, {"dark", 2, 0}, {"star", 4, 2}}};

struct TipsyHeader {
  bool swapped;
  double time;
  std::array<std::size_t, 3> counts;

  [[nodiscard]] std::size_t total() const { return counts[0] + counts[1] + counts[2]; }
};

struct TipsyLayout {
  std::size_t header_bytes;
  ElementType position;
  ElementType velocity;

  [[nodiscard]] std::size_t record_bytes(const Family& family) const {
    return 4 + 3 * position.bytes + 3 * velocity.bytes + 4 * family.extras;
  }

  [[nodiscard]] std::size_t file_bytes(const TipsyHeader& header) const {
    std::size_t bytes = header_bytes;
    for (std::size_t family = 0; family < 3; ++family)
      bytes += header.counts[family] * record_bytes(tipsy_families[family]);
    return bytes;
  }
};

std::optional<TipsyHeader> tipsy_header(std::string_view bytes) {
  if (bytes.size() < bare_header_bytes) return {};
  for (const bool swapped : {false, true}) {
    const auto word = [&](std::size_t index) {
      return static_cast<std::size_t>(load<std::uint32_t>(&bytes[8 + 4 * index], swapped));
    };
    const TipsyHeader header{swapped, load<double>(&bytes.front(), swapped), {word(2), word(3), word(4)}};
    if (word(1) == 3 && word(0) == header.total()) return header;
  }
  return {};
}

/// How far the first records' positions and velocities are from 1, in all. Misread bits are much further.
double strangeness(const TipsyHeader& header, const TipsyLayout& layout, std::string_view bytes) {
  const auto family = std::ranges::find_if(header.counts, [](std::size_t count) { return count > 0; }) -
                      header.counts.begin();
  double total = 0;
  for (std::size_t row = 0; family < 3 && row < std::min<std::size_t>(header.counts[family], 1000); ++row) {
    const char* field = &bytes[layout.header_bytes + row * layout.record_bytes(tipsy_families[family]) + 4];
    for (int entry = 0; entry < 6; ++entry) {
      const ElementType& type = entry < 3 ? layout.position : layout.velocity;
      const double value = type.load(std::exchange(field, field + type.bytes), header.swapped);
      if (value != 0) total += std::isfinite(value) ? std::fabs(std::log2(std::fabs(value))) : 1e3;
    }
  }
  return total;
}

/// The file's length tells, except which of position and velocity it is that has doubles.
TipsyLayout tipsy_layout(const TipsyHeader& header, std::string_view contents) {
  constexpr ElementType f4 = element_type("f4");
  constexpr ElementType f8 = element_type("f8");
  constexpr TipsyLayout standard{padded_header_bytes, f4, f4};
  const std::size_t bytes = contents.size();
  for (const TipsyLayout& layout : {standard,
                                    {bare_header_bytes, f4, f4},
                                    {padded_header_bytes, f8, f4},
                                    {padded_header_bytes, f8, f8}}) {
    if (layout.file_bytes(header) != bytes) continue;
    const TipsyLayout other{layout.header_bytes, layout.velocity, layout.position};
    return strangeness(header, other, contents) < strangeness(header, layout, contents) ? other : layout;
  }
  const std::size_t expected = standard.file_bytes(header);
  refuse(
      "has " + count_of(bytes, "byte") + ", but a Tipsy file of " + count_of(header.total(), "particle") +
      " has " + std::to_string(expected) +
      (bytes < expected ? "; is it cut short?" : "; does it hold several snapshots? Save one in each file"));
}

template <class T>
void append_big_endian(std::string& bytes, T value) {
  auto own = std::bit_cast<std::array<char, sizeof(T)>>(value);
  if (std::endian::native == std::endian::little) std::ranges::reverse(own);
  bytes.append(own.data(), own.size());
}

/// Numbers far below the largest of their kind may round to 0, as they would in any sum with it.
void check_fits_floats(const char* name, const std::vector<double>& numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::fabs(number));
  if (largest > std::numeric_limits<float>::max() ||
      (largest > 0 && largest < std::numeric_limits<float>::min())) {
    throw std::range_error(std::string("the ") + name +
                           " is beyond the range of Tipsy's floats; write NPY, or use other units");
  }
}

}  // namespace

bool starts_as_tipsy(std::string_view bytes) { return tipsy_header(bytes).has_value(); }

Particles read_tipsy(std::string_view bytes) {
  const std::optional<TipsyHeader> header = tipsy_header(bytes);
  if (!header) refuse("does not start as a binary Tipsy file does, with a time and counts that add up");
  if (!std::isfinite(header->time)) refuse("has a time that is not finite");
  const TipsyLayout layout = tipsy_layout(*header, bytes);
  Particles particles{.single = layout.position.bytes == 4 && layout.velocity.bytes == 4,
                      .format = "tipsy",
                      .time = header->time,
                      .families = header->counts};
  for (std::vector<double>* array : {&particles.charges, &particles.softening})
    array->reserve(header->total());
  for (std::vector<double>* array : {&particles.positions, &particles.velocities})
    array->reserve(3 * header->total());

  constexpr ElementType f4 = element_type("f4");
  const char* record = bytes.data() + layout.header_bytes;
  for (std::size_t index = 0, row = 0; index < 3; ++index) {
    const Family& family = tipsy_families[index];
    if (header->counts[index] > 0)
      particles.columns += (row > 0 ? ", " : "") + std::to_string(header->counts[index]) + ' ' + family.name;
    for (const std::size_t end = row + header->counts[index]; row < end;
         ++row, record += layout.record_bytes(family)) {
      const char* field = record;
      const auto take = [&](const char* name, const ElementType& type, int count,
                            std::vector<double>& array) {
        for (; count > 0; --count, field += type.bytes)
          array.push_back(checked_finite(type.load(field, header->swapped), row, name));
      };
      take("the mass", f4, 1, particles.charges);
      take("the position", layout.position, 3, particles.positions);
      take("the velocity", layout.velocity, 3, particles.velocities);
      // A writer that has no softening may leave any bits there.
      const double softening = f4.load(field + 4 * family.softening, header->swapped);
      particles.softening.push_back(std::isfinite(softening) ? softening : 0);
    }
  }
  return particles;
}

void write_tipsy(OutputFile& file, const Particles& particles) {
  check_fits_floats("mass", particles.charges);
  check_fits_floats("position", particles.positions);
  check_fits_floats("velocity", particles.velocities);
  check_fits_floats("softening", particles.softening);
  check_fits_floats("potential", particles.potential);
  TipsyHeader header{false, particles.time, particles.families};
  if (header.total() == 0) header.counts[1] = particles.size();
  if (header.total() != particles.size())
    refuse("the families have " + count_of(header.total(), "particle") + ", but there are " +
           std::to_string(particles.size()));

  std::string bytes;
  append_big_endian(bytes, header.time);
  for (const std::size_t word :
       {header.total(), std::size_t{3}, header.counts[0], header.counts[1], header.counts[2], std::size_t{0}})
    append_big_endian(bytes, static_cast<std::uint32_t>(word));
  const auto put = [&](const std::vector<double>& array, std::size_t at) {
    append_big_endian(bytes, static_cast<float>(at < array.size() ? array[at] : 0));
  };
  for (std::size_t index = 0, row = 0; index < 3; ++index) {
    const Family& family = tipsy_families[index];
    for (const std::size_t end = row + header.counts[index]; row < end; ++row) {
      put(particles.charges, row);
      for (const std::vector<double>* array : {&particles.positions, &particles.velocities}) {
        for (std::size_t axis = 0; axis < 3; ++axis) put(*array, 3 * row + axis);
      }
      bytes.append(4 * family.softening, 0);
      put(particles.softening, row);
      bytes.append(4 * (family.extras - family.softening - 2), 0);
      put(particles.potential, row);
      if (bytes.size() >= (1 << 20)) file.write(std::exchange(bytes, {}));
    }
  }
  file.write(bytes);
}

}  // namespace farfield::io
