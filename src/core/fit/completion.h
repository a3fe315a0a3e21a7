#ifndef HETPCA_CORE_FIT_COMPLETION_H
#define HETPCA_CORE_FIT_COMPLETION_H

#include "core/fit/scores.h"

// One pass over rows with gaps finds each one's posterior, and with it the score of the completed
// row and its share of the likelihood.
namespace hetpca {

struct Completion {
  /// The survey weights, padded.
  Array row_weight;
  OwnVariances own;
  Keep keep;
};

/// `scores` has the rows' designs and their variances, and gets the rest.
void complete_rows(Cells& cells, const Model& model, const Completion& request, Scores& scores);

/// The RowWork that does it for a block of a file, so that a row's sums need not leave the block.
RowWork::Sums complete_block(const RowWork& work, Cells& rows);

}  // namespace hetpca

#endif
