// Files that last as long as one test.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "farfield/particles.hpp"

namespace farfield::testing {

using Doubles = std::vector<double>;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "farfield-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  void write(const std::string& name, const std::string& contents) const {
    std::ofstream(path_ / name, std::ios::binary) << contents;
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream contents;
    contents << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return contents.str();
  }

  [[nodiscard]] long entries() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::filesystem::path path_;
};

inline Particles read_contents(const std::string& contents, const std::string& name = "in.csv",
                               int threads = 0) {
  const ScratchFolder folder;
  folder.write(name, contents);
  return read_particles(folder / name, threads);
}

/// The file is refused with a message that holds its name and every one of the phrases.
inline void check_refused(const std::string& contents, std::vector<std::string> phrases,
                          const std::string& name = "in.csv") {
  std::string message = "(it was read)";
  try {
    read_contents(contents, name);
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  INFO(contents.substr(0, 300), "\n", message);
  phrases.push_back(name);
  for (const std::string& phrase : phrases) CHECK_MESSAGE(message.find(phrase) != std::string::npos, phrase);
}

}  // namespace farfield::testing
