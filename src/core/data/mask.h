#ifndef HETPCA_CORE_DATA_MASK_H
#define HETPCA_CORE_DATA_MASK_H

#include <array>
#include <cstdint>
#include <vector>

#include "core/parallel/team.h"
#include "core/types.h"

namespace hetpca {

/// A line is a row or a column. Most of the fit treats the two alike.
enum Side { kRows, kColumns };

constexpr Side other(Side side) { return side == kRows ? kColumns : kRows; }

struct Range {
  Index first, count;
  Index end() const { return first + count; }
};

/// Which cells are observed, as bits that can be read along rows or along columns.
class Mask {
 public:
  Mask(const DataView& x, const std::vector<Index>& columns, Team& team);

  Index size(Side side) const { return counts_[side].size(); }
  /// Observed cells in each line.
  const Array& counts(Side side) const { return counts_[side]; }
  double observed() const { return observed_; }
  double density() const { return observed_ / static_cast<double>(size(kRows) * size(kColumns)); }
  bool complete() const { return density() == 1; }

  /// Word w of every line of `side`: bit b says whether the line meets line 64 w + b of the other.
  const std::uint64_t* words(Side side, Index w) const {
    return &bits_[side][w * round_up(size(side), 64)];
  }

  /// Calls visit(j) for each observed cell of a line within `across`, which starts on a word and
  /// ends on one or at the edge.
  template <class Visit>
  void for_each_cell(Side side, Index line, Range across, const Visit& visit) const {
    for (Index w = across.first / 64; w * 64 < across.end(); ++w) {
      for (std::uint64_t word = words(side, w)[line]; word != 0; word &= word - 1) {
        visit(w * 64 + __builtin_ctzll(word));
      }
    }
  }

  /// The number of blocks of rows that share no column with each other.
  Index blocks() const;

 private:
  std::array<std::vector<std::uint64_t>, 2> bits_;
  std::array<Array, 2> counts_;
  double observed_ = 0;
};

}  // namespace hetpca

#endif
