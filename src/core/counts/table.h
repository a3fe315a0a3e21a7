#ifndef HETPCA_CORE_COUNTS_TABLE_H
#define HETPCA_CORE_COUNTS_TABLE_H

#include "core/counts/kept_rows.h"
#include "core/data/dataset.h"
#include "core/fit/posterior.h"

namespace hetpca {

/// A data set whose columns are all counts, as their fit sees it.
struct CountTable {
  CountTable(const Dataset& dataset, const std::vector<Index>& fitted, Team& threads,
             bool is_robust = false);

  Index size(Side side) const {
    return side == kRows ? design.rows() : static_cast<Index>(columns.size());
  }
  bool fits_depth() const { return data.offset.empty(); }
  /// The rows over their effective number (Kish).
  double design_effect() const { return weight.square().mean(); }
  /// For one fit's iteration.
  std::unique_ptr<RowKeeper> row_keeper() const;

  Dataset data;
  std::vector<Index> columns;
  Team* team;
  Sweeper sweeper;
  /// A 1, and then the covariates.
  Matrix design;
  /// The survey weights, with mean 1.
  Array weight;
  /// Whether wild counts lose their say.
  bool robust;
};

/// All that the iteration holds. The scores have the prior N(0, I).
struct CountState {
  /// n x k, and d x (k + p): the loadings, and then the coefficients.
  Matrix scores, columns;
  Array log_depth, dispersion;
  /// By side: a line's curvature as a multiple of the matrix that the side shares. That is the mean
  /// row's for the rows, and I for the columns.
  std::array<Array, 2> information;
  /// By side: the sum of a line's weights.
  std::array<Array, 2> total;
  /// Of the loadings.
  Covariances covariance = {};
  /// The root of the sum of the rows' squared totals.
  double total_norm = 0;

  Index rank() const { return scores.cols(); }
  auto loadings() const { return columns.leftCols(rank()); }
  auto loadings() { return columns.leftCols(rank()); }
};

/// The loadings as the mean row sees them. Row i's scores have the covariance
/// B diag(1 / (1 + information_i curvature)) B', for the orthogonal `basis` B.
struct RowCurvature {
  /// `column_weight` is the mean weight of each column's cells.
  RowCurvature(const CountState& state, const Array& column_weight, bool fits_depth);

  /// n x k, in the basis.
  Matrix variances(const CountState& state) const;
  /// As a RowStep has it.
  Matrix shared() const;

  /// The loadings' weighted mean, which a fitted depth takes up. Otherwise 0.
  Vector centre;
  Matrix basis;
  Array curvature;
  /// d x k, in the basis: the loadings less the centre, and their expected squares.
  Matrix loadings, second;
};

/// A sweep's records of the rows, but with the scores in their own basis.
Matrix row_records(const CountTable& table, const CountState& state);

/// A sweep that still lacks the rows' records, and one that has them.
Sweep sweep_of_columns(const CountTable& table, const CountState& state, const RowCurvature& rows,
                       Sweep::Task task);
Sweep make_sweep(const CountTable& table, const CountState& state, const RowCurvature& rows,
                 Sweep::Task task);

/// Takes the rows' results from a sweep.
void read_rows(const Matrix& results, const RowCurvature& rows, CountState& state);

/// Adds a task's vectors to one side's records, in place of any that it had.
void set_extra(Sweep& sweep, Side side, const MatrixRef& vectors);

}  // namespace hetpca

#endif
