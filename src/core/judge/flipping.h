#ifndef HETPCA_CORE_JUDGE_FLIPPING_H
#define HETPCA_CORE_JUDGE_FLIPPING_H

#include <cstdint>

#include "core/data/cells.h"

namespace hetpca {

/// By side, labels from 0 for the lines that share their signs: a subject's rows, and a factor's
/// dummies. Empty if each line has its own.
using Together = std::array<std::vector<int>, 2>;

/// Flips signs at random. A sign depends on the key and the cell alone, so any thread can flip any
/// run. `together` must outlive the result.
VisitRun flipping(std::uint64_t key, const Together& together);

/// Cells whose signs can be flipped. A sparse table's zeros cannot, so its listed cells stand in,
/// scaled to give each row and column the sum of squares that it had. Other cells are unchanged.
Cells flippable(Cells cells);

}  // namespace hetpca

#endif
