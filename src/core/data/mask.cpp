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

Mask::Mask(const Table& x, const std::vector<Index>& columns, Team& team, bool is_complete) {
  const Index n = x.rows();
  const auto d = static_cast<Index>(columns.size());
  const Index down = divide_up(n, 64);
  const Index across = divide_up(d, 64);
  for (auto& bits : bits_) bits.resize(down * across * 64);
  const Index pieces = divide_up(down, kTilesPerItem);
  team.for_each(across * pieces, [&](Index item, int /*worker*/) {
    const Index right = item / pieces;
    const Index top = item % pieces * kTilesPerItem;
    const Index bottom = std::min(down, top + kTilesPerItem);
    double scratch[64] = {};
    for (Index j = right * 64; j < std::min(d, right * 64 + 64); ++j) {
      for (Index w = top; w < bottom; ++w) {
        const Range rows{w * 64, std::min<Index>(64, n - w * 64)};
        const double* cells = is_complete ? scratch : x.read(columns[j], rows, scratch);
        std::uint64_t& word = bits_[kColumns][w * across * 64 + j];
        vectorised([&] { word = observed_bits(cells, rows.count); });
      }
    }
    for (Index w = top; w < bottom; ++w) {
      std::uint64_t* tile = &bits_[kRows][(right * down + w) * 64];
      std::copy_n(&bits_[kColumns][(w * across + right) * 64], 64, tile);
      transpose_bits(tile);
    }
  });
  std::array<Array, 2> counts{Array::Zero(n), Array::Zero(d)};
  for (const Side side : kSides) {
    const Index lines = counts[side].size();
    for (Index w = 0; lines > 0 && w * 64 < counts[other(side)].size(); ++w) {
      const std::uint64_t* word = &bits_[side][w * round_up(lines, 64)];
      vectorised([&] { add_counts(word, counts[side].data(), lines); });
    }
  }
  set_counts(std::move(counts));
}

}  // namespace hetpca
