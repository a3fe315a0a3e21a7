#ifndef HETPCA_CORE_JUDGE_FLIPPING_H
#define HETPCA_CORE_JUDGE_FLIPPING_H

#include <cstdint>

#include "core/data/cells.h"

namespace hetpca {

/// By side, labels from 0 for the lines that share their signs: a subject's rows, and a factor's
/// dummies. Empty if each line has its own.
using Together = std::array<std::vector<int>, 2>;

/// Random signs for a table's cells. A row's follow from what it holds and not from its place, so
/// the same rows in another order get the same signs.
class Signs {
 public:
  Signs(Cells cells, const Together& together);

  /// Any thread can flip any run. The result must not outlive this.
  VisitRun flipping(std::uint64_t key) const;

 private:
  Index set_of(Index column) const { return set_.empty() ? column : set_[column]; }

  std::vector<int> set_;
  std::vector<std::uint64_t> row_bits_;
};

/// Cells whose signs can be flipped. A sparse table's zeros cannot, so its listed cells stand in,
/// scaled to give each row and column the sum of squares that it had. Other cells are unchanged.
Cells flippable(Cells cells);

}  // namespace hetpca

#endif
