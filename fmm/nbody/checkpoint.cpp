#include "fmm/nbody/checkpoint.hpp"

#include <bit>
#include <cstring>
#include <fstream>
#include <system_error>

#include "farfield/output_file.hpp"
#include "fmm/arguments.hpp"
#include "kernels/arithmetic.hpp"

namespace farfield::nbody {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view checkpoint_magic = "farfield nbody\r\n";
constexpr std::uint64_t checkpoint_version = 1;

/// What follows the version.
struct FixedFields {
  std::uint64_t size, steps;
  double time, time_remainder, softening, G, tolerance;
  std::uint64_t threads, default_threads;
};

template <class T>
std::string_view bytes_of(const T* values, std::size_t count = 1) {
  return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

/// Mixes in one field or array, filled up with zeros to whole words.
void add_to_checksum(std::uint64_t& checksum, std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min<std::size_t>(8, bytes.size() - at));
    checksum = host::scramble(checksum ^ word);
  }
}

class CheckpointReader {
 public:
  explicit CheckpointReader(const std::filesystem::path& path)
      : name_(path.string()), file_(path, std::ios::binary) {
    std::error_code error;
    left_ = std::filesystem::file_size(path, error);
    if (error || !file_)
      refuse("{}: cannot be read: {}", name_,
             error ? error.message() : std::generic_category().message(errno));
  }

  Checkpoint read_header() {
    if (left_ < checkpoint_magic.size() || take<std::string>(checkpoint_magic.size()) != checkpoint_magic)
      refuse("{}: is not a checkpoint of a simulation", name_);
    if (const auto version = take_one<std::uint64_t>(); version != checkpoint_version)
      refuse("{}: has format version {}, and this release reads up to {}; use a later farfield", name_,
             version, checkpoint_version);
    const auto fixed = take_one<FixedFields>();
    std::string texts[4];
    for (std::string& text : texts) text = take<std::string>(take_one<std::uint64_t>());
    const auto& [shape, method, device, notes] = texts;
    check_checksum();
    return {{fixed.size,
             fixed.steps,
             {fixed.softening, softening_shape(shape), fixed.G},
             {fixed.tolerance, method, device, static_cast<int>(fixed.threads), {}, fixed.time},
             notes},
            fixed.time_remainder,
            fixed.default_threads != 0};
  }

  Bodies read_bodies(std::size_t count) {
    using Doubles = std::vector<double>;
    Bodies bodies{take<Doubles>(3 * count), take<Doubles>(3 * count), take<Doubles>(count)};
    check_checksum();
    if (left_ > 0) refuse("{}: is damaged: {} bytes follow its end", name_, left_);
    return bodies;
  }

 private:
  template <class Array>
  Array take(std::size_t count) {
    constexpr std::size_t width = sizeof(typename Array::value_type);
    if (count > left_ / width) refuse("{}: is damaged or cut short; copy it again", name_);
    Array array;
    array.resize(count);
    if (!file_.read(reinterpret_cast<char*>(array.data()), static_cast<std::streamsize>(count * width)))
      refuse("{}: cannot be read: {}", name_, std::generic_category().message(errno));
    left_ -= count * width;
    add_to_checksum(checksum_, bytes_of(array.data(), count));
    return array;
  }

  template <class T>
  T take_one() {
    return take<std::vector<T>>(1)[0];
  }

  void check_checksum() {
    if (const std::uint64_t expected = checksum_; take_one<std::uint64_t>() != expected)
      refuse("{}: is damaged: its checksum is wrong; copy it again", name_);
  }

  std::string name_;
  std::ifstream file_;
  std::uintmax_t left_ = 0;
  std::uint64_t checksum_ = 0;
};

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  OutputFile file(path);
  std::uint64_t checksum = 0;
  const auto put = [&](std::string_view bytes) {
    file.write(bytes);
    add_to_checksum(checksum, bytes);
  };
  const auto put_word = [&](std::uint64_t word) { put(bytes_of(&word)); };
  const auto& [size, steps, kernel, options, notes] = checkpoint.info;
  const FixedFields fixed{size,
                          steps,
                          options.time,
                          checkpoint.time_remainder,
                          kernel.softening,
                          kernel.G,
                          options.tolerance,
                          static_cast<std::uint64_t>(options.threads),
                          checkpoint.default_threads ? 1U : 0U};
  put(checkpoint_magic);
  put_word(checkpoint_version);
  put(bytes_of(&fixed));
  for (const std::string& text :
       {std::string(name_of(kernel.shape)), options.method, options.device, notes}) {
    put_word(text.size());
    put(text);
  }
  put_word(checksum);
  const auto& [positions, velocities, masses] = checkpoint.bodies;
  for (const std::vector<double>* array : {&positions, &velocities, &masses})
    put(bytes_of(array->data(), array->size()));
  put_word(checksum);
  file.commit();
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  CheckpointReader reader(path);
  Checkpoint checkpoint = reader.read_header();
  checkpoint.bodies = reader.read_bodies(checkpoint.info.size);
  return checkpoint;
}

CheckpointInfo read_checkpoint_info(const std::filesystem::path& path) {
  return CheckpointReader(path).read_header().info;
}

}  // namespace farfield::nbody
