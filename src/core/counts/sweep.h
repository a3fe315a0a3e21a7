#ifndef HETPCA_CORE_COUNTS_SWEEP_H
#define HETPCA_CORE_COUNTS_SWEEP_H

#include "core/counts/strips.h"

// One pass over a table of counts. The logarithm of a cell's expected count is m + v / 2: the
// prediction m = o + z'f + design' coefficients, and its posterior variance v. Both are products of
// a record of the row's and one of the column's, whose lengths are linear in the rank.
namespace hetpca {

/// Where the parts of the records lie, for rank k and p columns of the design. The scores are in
/// the basis that makes the rows' covariances diagonal.
struct SweepFields {
  Index rank, design;

  /// A row has (o, z, design), and a column (1, f, coefficients).
  Index mean() const { return 1 + rank + design; }

  /// A row's information as a multiple of the mean row's, its sum of weights, its survey weight, a
  /// label that the rows of a subject share, and any vectors for the task.
  Index information() const { return mean(); }
  Index total() const { return mean() + 1; }
  Index weight() const { return mean() + 2; }
  Index unit() const { return mean() + 3; }
  Index row_extra() const { return mean() + 4; }

  /// A column's E[f^2], its variances in their own basis, its share of a row's information, a 1,
  /// its dispersion, the variance of its design's part, and any vectors for the task.
  Index second() const { return mean(); }
  Index variance() const { return mean() + rank; }
  Index share() const { return mean() + 2 * rank; }
  Index dispersion() const { return share() + 2; }
  Index design_variance() const { return share() + 3; }
  Index column_extra() const { return share() + 4; }
};

/// It is plain data, so it can be sent to another machine.
struct Sweep {
  /// `learn` moves the rows and then sums for the columns' step, and `curvature` adds their second
  /// derivatives. `score` moves each row until it rests. `residuals` moves nothing.
  enum class Task { learn, curvature, score, residuals };
  enum Setting {
    kTask,
    kRank,
    kDesign,
    kFitsDepth,
    /// Whether the depths start from the rows' totals.
    kIsCold,
    kSteps,
    /// A squared residual counts towards the dispersion up to this many times its variance.
    kMostSquare,
    /// From 1, to flip the residuals' signs at random.
    kFlipKey,
    kWantsDensity,
    kIsRobust,
    kSettings
  };

  Array settings;
  /// By side, one row per line: see SweepFields.
  std::array<Matrix, 2> records;
  /// k x (k + 2): the matrix that takes scores to the basis of the columns' variances, the mean
  /// row's curvature, and the loadings' mean squares.
  Matrix shared;

  Task task() const { return static_cast<Task>(static_cast<int>(settings[kTask])); }
  SweepFields fields() const {
    return {static_cast<Index>(settings[kRank]), static_cast<Index>(settings[kDesign])};
  }
};

/// By side, one column per line. With r and w a cell's first and second derivative:
///
/// Rows, but for `residuals`: (o, z), the information, the sum of w, the log density, and for
/// `score` the sums of w times the columns' extra vectors.
///
/// Columns, for `learn`: the sums of r (z, design); of w times the scores' variances, E[z'z] / k
/// and 1; the dispersion's score and information; and for `curvature` the triangle of
/// w (z, design)^2. For `residuals` E, with the columns' extra vectors V and the rows' Q: the sums
/// of E (E V + Q), and of E^2.
using SweepSums = std::array<Matrix, 2>;

/// Makes a sweep of one table's rows.
using Sweeper = std::function<SweepSums(const Sweep& sweep, Team& team)>;

SweepSums run_sweep(const Sweep& sweep, const CountStrips& strips, Team& team);

}  // namespace hetpca

#endif
