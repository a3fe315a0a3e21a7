#ifndef HETPCA_CORE_JUDGE_FLIPPING_H
#define HETPCA_CORE_JUDGE_FLIPPING_H

#include <cstdint>

#include "core/data/cells.h"

namespace hetpca {

/// Flips signs at random, with one sign for all of a subject's rows in a column. A sign depends on
/// the key and the cell alone, so any thread can flip any run. `subject` may be empty, and must
/// outlive the result.
VisitRun flipping(std::uint64_t key, const std::vector<int>& subject);

/// Cells whose signs can be flipped. A sparse table's zeros cannot, so its listed cells stand in,
/// scaled to give each row and column the sum of squares that it had. Other cells are unchanged.
Cells flippable(Cells cells);

/// Each cell times its row's and its column's factor. The rows' are padded to a multiple of 8.
VisitRun scaling(const Array& rows, const Array& columns);

}  // namespace hetpca

#endif
