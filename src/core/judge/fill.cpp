#include "core/judge/fill.h"

namespace hetpca {

Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores) {
  return product(scores.rows.mean.topRows(problem.size(kRows)),
                 model.columns.mean.topRows(problem.size(kColumns)).transpose());
}

}  // namespace hetpca
