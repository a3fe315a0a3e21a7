#include "core/data/mask.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// Tiles of 64 x 64 cells that one work item reads.
constexpr Index kTilesPerItem = 32;

HETPCA_INLINE std::uint64_t observed_bits(const double* x, Index count) {
  Word4 found{};
  Word4 bit{1, 2, 4, 8};
  Index i = 0;
  for (; i + 4 <= count; i += 4, bit <<= 4U) {
    found |= reinterpret_cast<Word4>(*lanes(x + i) >= -kInfinity) & bit;
  }
  std::uint64_t word = found[0] | found[1] | found[2] | found[3];
  for (; i < count; ++i) word |= static_cast<std::uint64_t>(!std::isnan(x[i])) << i;
  return word;
}

/// Transposes 64 x 64 bits by swapping the off-diagonal halves of ever smaller blocks.
void transpose_bits(std::uint64_t* words) {
  std::uint64_t low = 0xffffffffU;
  for (unsigned half = 32; half > 0; half /= 2, low ^= low << half) {
    for (unsigned block = 0; block < 64; block += 2 * half) {
      for (unsigned i = block; i < block + half; ++i) {
        const std::uint64_t differ = ((words[i] >> half) ^ words[i + half]) & low;
        words[i] ^= differ << half;
        words[i + half] ^= differ;
      }
    }
  }
}

HETPCA_INLINE void add_counts(const std::uint64_t* words, double* counts, Index lines) {
  for (Index i = 0; i < lines; ++i) counts[i] += __builtin_popcountll(words[i]);
}

}  // namespace

Mask::Mask(const DataView& x, const std::vector<Index>& columns, Team& team) {
  const Index n = x.rows();
  const auto d = static_cast<Index>(columns.size());
  const Index down = divide_up(n, 64);
  const Index across = divide_up(d, 64);
  counts_ = {Array::Zero(n), Array::Zero(d)};
  for (auto& bits : bits_) bits.resize(down * across * 64);
  const Index pieces = divide_up(down, kTilesPerItem);
  team.for_each(across * pieces, [&](Index item, int /*worker*/) {
    const Index right = item / pieces;
    const Index top = item % pieces * kTilesPerItem;
    const Index bottom = std::min(down, top + kTilesPerItem);
    for (Index j = right * 64; j < std::min(d, right * 64 + 64); ++j) {
      for (Index w = top; w < bottom; ++w) {
        const double* cells = x.col(columns[j]).data() + w * 64;
        std::uint64_t& word = bits_[kColumns][w * across * 64 + j];
        vectorised([&] { word = observed_bits(cells, std::min<Index>(64, n - w * 64)); });
      }
    }
    for (Index w = top; w < bottom; ++w) {
      std::uint64_t* tile = &bits_[kRows][(right * down + w) * 64];
      std::copy_n(&bits_[kColumns][(w * across + right) * 64], 64, tile);
      transpose_bits(tile);
    }
  });
  for (const Side side : {kRows, kColumns}) {
    for (Index w = 0; size(side) > 0 && w * 64 < size(other(side)); ++w) {
      vectorised([&] { add_counts(words(side, w), counts_[side].data(), size(side)); });
    }
  }
  observed_ = counts_[kColumns].sum();
}

Index Mask::blocks() const {
  std::array<std::vector<std::uint64_t>, 2> reached;
  for (const Side side : {kRows, kColumns}) reached[side].resize(divide_up(size(side), 64));
  std::vector<std::pair<Side, Index>> waiting;
  Index found = 0;
  for (Index j = 0; j < size(kColumns); ++j) {
    if (((reached[kColumns][j / 64] >> (j % 64)) & 1U) != 0) continue;
    ++found;
    waiting.emplace_back(kColumns, j);
    while (!waiting.empty()) {
      const auto [side, line] = waiting.back();
      waiting.pop_back();
      for (Index w = 0; w * 64 < size(other(side)); ++w) {
        std::uint64_t fresh = words(side, w)[line] & ~reached[other(side)][w];
        reached[other(side)][w] |= fresh;
        for (; fresh != 0; fresh &= fresh - 1) {
          waiting.emplace_back(other(side), w * 64 + __builtin_ctzll(fresh));
        }
      }
    }
  }
  return found;
}

}  // namespace hetpca
