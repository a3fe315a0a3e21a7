#ifndef HETPCA_CORE_COUNTS_TABLE_H
#define HETPCA_CORE_COUNTS_TABLE_H

#include "core/counts/sweep.h"
#include "core/fit/posterior.h"
#include "core/fit/problem.h"

namespace hetpca {

/// A data set of counts, perhaps beside some scaled measurements, ready for the count engine.
struct CountTable {
  CountTable(const Dataset& dataset, const Standardised& columns, const CellSetting& setting,
             Team& team);

  Index size(Side side) const { return cells.size(side); }
  bool fits_depth() const { return data.offset.empty(); }
  /// The rows over their effective number (Kish).
  double design_effect() const { return weight.square().mean(); }
  /// The given logarithmic depths, or zeros.
  Array first_depths() const;
  SweepSums run(const Sweep& sweep, Team& team) const;

  Dataset data;
  std::vector<Index> fitted_columns;
  Cells cells;
  /// Null for a file.
  std::shared_ptr<const Nonzeros> nonzeros;
  /// By column: 1 for counts, and 0 for measurements.
  Array is_count;
  /// A 1, and then the covariates.
  Matrix design;
  /// The survey weights, with mean 1.
  Array weight;
  /// Whether wild counts lose their weight.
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

  Index rank() const { return scores.cols(); }
  auto loadings() const { return columns.leftCols(rank()); }
  auto loadings() { return columns.leftCols(rank()); }
};

/// The loadings as the mean row sees them. Row i's scores have the covariance
/// B diag(1 / (1 + information_i curvature)) B', for the orthogonal `basis` B.
struct RowCurvature {
  /// `column_weight` is the mean weight of each column's cells.
  RowCurvature(const CountTable& table, const CountState& state, const Array& column_weight);
  /// Under the weights of the rows that were fitted.
  RowCurvature(const CountTable& table, const CountState& state)
      : RowCurvature(table, state, state.total[kColumns] / static_cast<double>(table.size(kRows))) {
  }

  /// n x k, in the basis.
  Matrix variances(const CountState& state) const;

  /// The weighted mean of the counts' loadings, which a fitted depth takes up. Otherwise 0.
  Vector centre;
  Matrix basis;
  Array curvature;
  /// d x k, in the basis: the loadings less the centre, and their expected squares.
  Matrix loadings, second;
};

Sweep make_sweep(const CountTable& table, const CountState& state, const RowCurvature& rows,
                 Sweep::Purpose purpose);

/// Takes the rows' results from a sweep.
void read_rows(const Matrix& results, const RowCurvature& rows, CountState& state);

/// Adds a task's vectors to one side's records, in place of any that it had.
void set_extra(Sweep& sweep, Side side, const MatrixRef& vectors);

}  // namespace hetpca

#endif
