// A sort for keys that start with a vertex: by counting on the vertex, and then by comparison among the few
// items that share it.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace farfield::meshing {

/// Calls `visit(items)` for each bucket in turn, with `item_of(i)` of its members `i < count`, sorted.
template <class BucketOf, class ItemOf, class Visit>
void for_each_bucket(int count, std::size_t buckets, const BucketOf& bucket_of, const ItemOf& item_of,
                     const Visit& visit) {
  std::vector<int> cursor(buckets + 1);
  for (int i = 0; i < count; ++i) ++cursor[bucket_of(i) + 1];
  std::partial_sum(cursor.begin(), cursor.end(), cursor.begin());
  std::vector<decltype(item_of(0))> items(count);
  for (int i = 0; i < count; ++i) items[cursor[bucket_of(i)]++] = item_of(i);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    const std::span members(items.data() + (bucket == 0 ? 0 : cursor[bucket - 1]),
                            items.data() + cursor[bucket]);
    std::sort(members.begin(), members.end());
    visit(members);
  }
}

}  // namespace farfield::meshing
