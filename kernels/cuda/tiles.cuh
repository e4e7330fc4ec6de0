// Everything that is tuned to the card: the costs that give the leaf size, and the shapes of the kernels'
// tiles. Both suit an H100. The bundle's search tries the values in the comments, one at a time.
#pragma once

#include "kernels/portability.hpp"
#include "kernels/tuning.hpp"

namespace farfield::FARFIELD_BACKEND {

inline constexpr Tuning tuning = {.flops_for_pair = {6, 10},
                                  .double_flops_for_pair = {9, 13},
                                  .flops_for_upkeep = 1e5,
                                  .pairs_for_start = 8e8,
                                  .pairs_for_second = 2e11,
                                  .pairs_once = false,
                                  .sources_for_proxies = 800,
                                  .always_dense = 200,
                                  .spare_levels = 14,
                                  .spare_rounds = 4,
                                  .direct_targets = 256,
                                  .direct_blocks = 8192,
                                  .most_slices = 2048,
                                  .least_slice = 256,
                                  .pairs_between_waits = 1e11};

struct Tiles {
  int pair_sources;    ///< In a warp's tile. More are staged less often, and take more shared memory.
  int pair_targets;    ///< The most in a lane, in single precision. More reuse a source, and take registers.
  int pair_blocks;     ///< On a multiprocessor, against registers. Doubles and older cards have one fewer.
  int share_pairs;     ///< A longer row is split among warps, each of which stages all its sources.
  int product_warps;   ///< In a block. They read the same matrices at about the same time.
  int product_blocks;  ///< On a multiprocessor, for plain TF32. The others have one fewer.
  int team_width;      ///< Lanes for one leaf in P2M.
};

inline constexpr Tiles tiles = {
    .pair_sources = 256,   // try 384
    .pair_targets = 8,     // try 4 6
    .pair_blocks = 4,      // try 3
    .share_pairs = 65536,  // try 32768 131072
    .product_warps = 4,    // try 2
    .product_blocks = 3,   // try 2 4
    .team_width = 8,       // try 4
};

}  // namespace farfield::FARFIELD_BACKEND
