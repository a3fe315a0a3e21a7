#ifndef HETPCA_CORE_JUDGE_FILL_H
#define HETPCA_CORE_JUDGE_FILL_H

#include "core/fit/scores.h"

namespace hetpca {

/// Each cell's conditional mean, given its row's other cells.
Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores);

/// One draw of every cell, for multiple imputation: the parameters, then the scores, and then the
/// noise. `freedom` is what each column's noise was estimated from, and `row_variance` is as in
/// score_rows(). The problem must be on one thread.
Matrix draw_cells(Problem& problem, Model model, const Array& row_variance, const Array& freedom,
                  Stream stream);

}  // namespace hetpca

#endif
