#ifndef HETPCA_CORE_IMPUTE_FILL_H
#define HETPCA_CORE_IMPUTE_FILL_H

#include "core/fit/scores.h"

namespace hetpca {

/// In the data's units, the conditional means of some cells, given their rows' other cells.
/// `places` count down the columns from 0, in increasing order.
Array expected_values(const Problem& problem, const Model& model, const Scores& scores,
                      const std::vector<Index>& places);

/// For the `places` that are in a factor's columns, replaces `values` by the levels' log odds.
void set_level_odds(const Problem& problem, const Model& model, const Scores& scores,
                    const std::vector<Index>& places, Array& values);

/// For the columns that are constant within each subject: one row per subject, with its value or
/// NaN. `subject` counts from 0, and is negative for a row that has none.
struct SubjectValues {
  std::vector<int> columns;
  Matrix values;
};

SubjectValues subject_values(const DataView& x, const std::vector<int>& subject);

}  // namespace hetpca

#endif
