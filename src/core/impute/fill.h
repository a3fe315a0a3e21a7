#ifndef HETPCA_CORE_IMPUTE_FILL_H
#define HETPCA_CORE_IMPUTE_FILL_H

#include "core/fit/scores.h"

namespace hetpca {

/// Each cell's conditional mean, given its row's other cells.
Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores);

/// For the columns that are constant within each subject: one row per subject, with its value or
/// NaN. `subject` counts from 0, and is negative for a row that has none.
struct SubjectValues {
  std::vector<int> columns;
  Matrix values;
};

SubjectValues subject_values(const DataView& x, const std::vector<int>& subject);

}  // namespace hetpca

#endif
