#ifndef HETPCA_CORE_COUNTS_SWEEP_H
#define HETPCA_CORE_COUNTS_SWEEP_H

#include "core/counts/nonzeros.h"

// One pass over a table of counts. The logarithm of a cell's expected count is m + v / 2: the
// prediction m = o + z'f + design' coefficients, and its posterior variance v. Both are products of
// a record of the row's and one of the column's, whose lengths are linear in the rank. A measured
// column has the mean m without the logarithmic depth o, and its noise variance as its dispersion.
namespace hetpca {

/// Where the parts of the records lie, for rank k and p columns of the design. The scores are in
/// the basis that makes the rows' covariances diagonal.
struct RecordFields {
  Index rank, design;

  /// A row has (o, z, design), and a column (c, f, coefficients), with c = 1 for counts and 0
  /// for measurements.
  Index mean() const { return 1 + rank + design; }

  /// A row's information as a multiple of the mean row's, its sum of weights, its survey weight,
  /// its unit of Dependence, and any vectors for the task.
  Index information() const { return mean(); }
  Index total() const { return mean() + 1; }
  Index weight() const { return mean() + 2; }
  Index row_unit() const { return mean() + 3; }
  Index row_extra() const { return mean() + 4; }

  /// A column's E[f^2], its variances in their own basis, its share of a row's information, c
  /// again, its dispersion, the variance of its design's part, its unit of Dependence, and any
  /// vectors for the task.
  Index second() const { return mean(); }
  Index variance() const { return mean() + rank; }
  Index share() const { return mean() + 2 * rank; }
  Index is_count() const { return share() + 1; }
  Index dispersion() const { return share() + 2; }
  Index design_variance() const { return share() + 3; }
  Index column_unit() const { return share() + 4; }
  Index column_extra() const { return share() + 5; }
};

/// What one pass is to do.
struct Sweep {
  /// `learn` moves the rows and then sums for the columns' step, and `curvature` adds their second
  /// derivatives. `score` moves each row until it rests. `residuals` moves nothing.
  enum class Purpose { learn, curvature, score, residuals };

  Purpose purpose = Purpose::learn;
  RecordFields fields = {};
  bool fits_depth = false, is_robust = false;
  /// A squared residual counts towards the dispersion up to this many times its variance.
  double squared_residual_cap = 0;
  /// Newton's steps for each row.
  int steps = 1;
  /// Whether the depths start from the rows' totals.
  bool resets_depth = false;
  bool wants_density = false;
  /// Seeds the residuals' random signs, or 0 for none. At most 2^52, since it is sent as a double.
  std::uint64_t flip_key = 0;
  /// For the rows and for the columns, with one row per line.
  std::array<Matrix, 2> records = {};
  /// k x (k + 2): the matrix that takes scores to the basis of the columns' variances, the mean
  /// row's curvature, and the loadings' mean squares.
  Matrix basis_and_scales = {};
};

/// By side, one column per line. With l a cell's log-likelihood, r = dl/dm and w = -d2l/dm2:
///
/// Rows, but for `residuals`: (o, z), the information, the sum of w, the log density, and for
/// `score` the sums of w times the columns' extra vectors.
///
/// Columns, for `learn`: the sums of r (z, design); of w times the scores' variances, E[z'z] / k
/// and 1; the dispersion's score and information; and for `curvature` the triangle of
/// w (z, design)^2. For `residuals` E, with the columns' extra vectors V and the rows' Q: the sums
/// of E (E V + Q), and of E^2.
using SweepSums = std::array<Matrix, 2>;

SweepSums run_sweep(const Sweep& sweep, const Nonzeros& batches, Team& team);
/// The same for a file, whose blocks must hold whole rows.
SweepSums sweep_file(const Sweep& sweep, Cells cells);

}  // namespace hetpca

#endif
