#ifndef HETPCA_CORE_ENGINE_FLIPPING_H
#define HETPCA_CORE_ENGINE_FLIPPING_H

#include <cstdint>

#include "core/data/cells.h"
#include "core/data/dependence.h"

namespace hetpca {

/// Random signs for a table's cells. Cells share one if their rows, and their columns, depend on
/// each other. A row's signs follow from its values, so the same rows in another order get the same
/// signs.
class Signs {
 public:
  Signs(Cells cells, const Dependence& dependence);

  /// Any thread can flip any run. The result must not outlive this.
  VisitRun flipping(std::uint64_t key) const;

 private:
  Dependence dependence_;
  std::vector<std::uint64_t> row_bits_;
};

/// Cells whose signs can be flipped. A sparse table's zeros cannot, so its listed cells stand in,
/// scaled to give each row and column the sum of squares that it had. Other cells are unchanged.
Cells flippable(Cells cells);

/// Flippable cells whose rows all have the mean variance. Flipping these leaves nothing but the
/// columns' variances, as shuffling each column would.
Cells with_even_rows(Cells& cells);

}  // namespace hetpca

#endif
