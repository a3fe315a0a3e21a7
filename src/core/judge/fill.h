#ifndef HETPCA_CORE_JUDGE_FILL_H
#define HETPCA_CORE_JUDGE_FILL_H

#include "core/fit/scores.h"

namespace hetpca {

/// Each cell's conditional mean, given its row's other cells.
Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores);

}  // namespace hetpca

#endif
