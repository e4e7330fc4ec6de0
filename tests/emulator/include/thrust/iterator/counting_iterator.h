// Stands in for Thrust's iterator over consecutive integers, as far as an input to CUB needs it.
#pragma once

#include <cstddef>
#include <iterator>

namespace thrust {

template <class T>
class counting_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using reference = T;

  counting_iterator() = default;
  explicit counting_iterator(T first) : first_(first) {}

  T operator*() const { return first_; }
  T operator[](difference_type offset) const { return static_cast<T>(first_ + offset); }
  counting_iterator operator+(difference_type offset) const { return counting_iterator((*this)[offset]); }

 private:
  T first_{};
};

template <class T>
counting_iterator<T> make_counting_iterator(T first) {
  return counting_iterator<T>(first);
}

}  // namespace thrust
