#ifndef HETPCA_CORE_DATA_BACKGROUND_H
#define HETPCA_CORE_DATA_BACKGROUND_H

#include <mutex>

#include "core/data/low_rank.h"
#include "core/data/records.h"

namespace hetpca {

/// One pass's sums over a complete table whose cells are -`term`, which cost nothing per cell.
class BackgroundSums {
 public:
  /// For the lines of `side`. `term` must outlive this.
  BackgroundSums(const LowRank& term, Side side) : term_(term), side_(side), parts_(strips()) {}

  /// Takes in the records of a strip of the crossing lines.
  void absorb(Range lines, const Records& table);
  /// Once all have been taken in: adds to the sums of some lines.
  void add_to(Range lines, const Records& sums);

 private:
  /// With T the records and V the crossing vectors: T'1, T'V, and V' diag(t) V for each t of T.
  using Moments = std::array<Matrix, 3>;

  Index strips() const { return divide_up(term_.vectors(other(side_)).rows(), kStrip); }

  const LowRank& term_;
  Side side_;
  std::vector<Moments> parts_;
  std::once_flag summed_;
};

}  // namespace hetpca

#endif
