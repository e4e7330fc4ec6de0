#include "fmm/nbody/bodies.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fmm/arguments.hpp"
#include "fmm/gpus.hpp"

namespace farfield::nbody {
namespace {

template <class T>
std::vector<T> on_host(Numbers array) {
  std::vector<T> numbers(array.size);
  if (array.size > 0) copy(numbers.data(), array.data, array.bytes(), gpu_of(array.data));
  return numbers;
}

std::vector<double> doubles_of(const char* name, Numbers array) {
  if (array.complex) refuse("{} is complex, but must be real", name);
  if (array.size > 0 && array.data == nullptr) refuse("{} is a null pointer", name);
  if (!array.single) return on_host<double>(array);
  const std::vector<float> floats = on_host<float>(array);
  return {floats.begin(), floats.end()};
}

void check_finite(const char* name, const std::vector<double>& numbers, int width) {
  const auto bad = std::ranges::find_if_not(numbers, [](double number) { return std::isfinite(number); });
  if (bad != numbers.end())
    refuse("{}[{}] is {}", name, (bad - numbers.begin()) / width, std::isnan(*bad) ? "NaN" : "infinite");
}

}  // namespace

std::size_t count_bodies(Numbers positions, Numbers velocities, Numbers masses) {
  const std::size_t count = positions.size / 3;
  if (positions.size % 3 != 0) refuse("positions has {} numbers, but each body needs three", positions.size);
  if (velocities.size != positions.size)
    refuse("velocities has {} numbers, but {} bodies need {}", velocities.size, count, positions.size);
  if (masses.size != count) refuse("masses has {} numbers, but there are {} bodies", masses.size, count);
  return count;
}

Bodies copy_bodies(Numbers positions, Numbers velocities, Numbers masses) {
  return {doubles_of("positions", positions), doubles_of("velocities", velocities),
          doubles_of("masses", masses)};
}

void check_bodies(const Bodies& bodies) {
  check_finite("positions", bodies.positions, 3);
  check_finite("velocities", bodies.velocities, 3);
  check_finite("masses", bodies.masses, 1);
  const auto negative = std::ranges::find_if(bodies.masses, [](double mass) { return mass < 0; });
  if (negative != bodies.masses.end())
    refuse("masses[{}] is {}; a mass must be positive, or 0 for a tracer", negative - bodies.masses.begin(),
           *negative);
}

BodyOrder::BodyOrder(Bodies& bodies)
    : size_(bodies.masses.size()), massive_(size_ - std::ranges::count(bodies.masses, 0)) {
  if (std::ranges::is_partitioned(bodies.masses, [](double mass) { return mass > 0; })) return;
  origins_.resize(size_);
  std::iota(origins_.begin(), origins_.end(), 0);
  std::ranges::stable_partition(origins_, [&](int body) { return bodies.masses[body] > 0; });
  for (std::vector<double>* array : {&bodies.positions, &bodies.velocities, &bodies.masses}) {
    const std::size_t width = array->size() / size_;
    std::vector<double> ordered(array->size());
    for (std::size_t body = 0; body < size_; ++body)
      std::copy_n(&(*array)[width * origins_[body]], width, &ordered[width * body]);
    *array = std::move(ordered);
  }
}

std::vector<double> BodyOrder::restored(std::vector<double> numbers) const {
  if (origins_.empty()) return numbers;
  const std::size_t width = numbers.size() / size_;
  std::vector<double> original(numbers.size());
  for (std::size_t body = 0; body < size_; ++body)
    std::copy_n(&numbers[width * body], width, &original[width * origins_[body]]);
  return original;
}

}  // namespace farfield::nbody
