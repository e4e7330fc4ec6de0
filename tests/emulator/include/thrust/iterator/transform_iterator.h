// Stands in for Thrust's iterator that applies a function as it reads, as far as an input to CUB needs it.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace thrust {

template <class Function, class Iterator>
class transform_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using reference = std::invoke_result_t<const Function&, typename std::iterator_traits<Iterator>::reference>;
  using value_type = std::remove_cvref_t<reference>;
  using difference_type = std::ptrdiff_t;
  using pointer = void;

  transform_iterator(Iterator base, Function function) : base_(base), function_(function) {}

  value_type operator*() const { return function_(*base_); }
  value_type operator[](difference_type offset) const { return function_(base_[offset]); }
  transform_iterator operator+(difference_type offset) const { return {base_ + offset, function_}; }

 private:
  Iterator base_;
  Function function_;
};

template <class Function, class Iterator>
transform_iterator<Function, Iterator> make_transform_iterator(Iterator base, Function function) {
  return {base, function};
}

}  // namespace thrust
