#ifndef HETPCA_CORE_INSPECT_RESIDUALS_H
#define HETPCA_CORE_INSPECT_RESIDUALS_H

#include "core/fit/scores.h"

// What the residuals of scored rows show, in the units of Cells.
namespace hetpca {

/// By column, the mean over its gaps of the predicted signal, in standard deviations of that
/// signal.
Array gap_heights(Problem& problem, const Model& model, const Scores& scores);

struct Outliers {
  /// By row: the mean square of its residuals over the noise of a typical row of its level.
  Array mean_square, count;
  /// One row per wild cell: its row, column, prediction in the data's units, and z.
  Matrix cells;
};

/// The problem must be a robust one.
Outliers find_outliers(const Problem& problem, const Model& model, const Scores& scores);

struct ResidualSummary {
  /// By side: each line's sum of squares over the noise, with the crossing lines evened out,
  /// and its cells.
  std::array<Array, 2> squares, counts;
  /// Each group's sum of squares between groups, over all columns, and its expectation by chance.
  Array offsets, chance;
  /// For some rows, the greatest cosine of their residual with another row's; and the mean square
  /// of all such cosines.
  Array twins;
  double mean_square_cosine;
};

ResidualSummary summarise_residuals(Problem& problem, const Model& model, const Scores& scores,
                                    const std::vector<int>& group);

}  // namespace hetpca

#endif
