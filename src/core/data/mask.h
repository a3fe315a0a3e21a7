#ifndef HETPCA_CORE_DATA_MASK_H
#define HETPCA_CORE_DATA_MASK_H

#include "core/data/pattern.h"
#include "core/data/records.h"
#include "core/data/table.h"
#include "core/parallel/team.h"

namespace hetpca {

/// The pattern of a table, as bits that can be read along rows or along columns.
class Mask : public Pattern {
 public:
  /// A table that is known to be complete is not read.
  Mask(const Table& x, const std::vector<Index>& columns, Team& team, bool is_complete = false);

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

 private:
  std::array<std::vector<std::uint64_t>, 2> bits_;
};

/// As Layout::add(), for the records' part that observed cells only count.
void add_marks(const Mask& mask, Side side, Range lines, Range across, const Records& table,
               const Records& sums);

}  // namespace hetpca

#endif
