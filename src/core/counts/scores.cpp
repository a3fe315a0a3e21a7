#include "core/counts/fit.h"

namespace hetpca {
namespace {

constexpr int kMostRowSteps = 100;
/// A direction that a row's counts do not see gets this much precision, and so a score near 0 with
/// a huge error.
constexpr double kLeastPrecision = 1e-6;

Sweep resting_sweep(const CountTable& table, const CountState& state, const RowCurvature& rows) {
  Sweep sweep = make_sweep(table, state, rows, Sweep::Purpose::score);
  sweep.steps = kMostRowSteps;
  return sweep;
}

/// Each column's triangle of (1, f) (1, f)'.
Matrix loading_pairs(const Sweep& sweep) {
  const auto vectors = sweep.records[kColumns].leftCols(sweep.fields.rank + 1);
  Matrix out(vectors.rows(), triangle(vectors.cols()));
  for (Index a = 0; a < vectors.cols(); ++a)
    out.middleCols(triangle(a), a + 1) = vectors.col(a).asDiagonal() * vectors.leftCols(a + 1);
  return out;
}

}  // namespace

Array rest_rows(const CountTable& table, CountState& state, const RowCurvature& rows) {
  Sweep sweep = resting_sweep(table, state, rows);
  sweep.wants_density = true;
  const Matrix results = table.run(sweep, table.cells.team())[kRows];
  read_rows(results, rows, state);
  const Eigen::ArrayXXd variance = rows.variances(state);
  return results.row(state.rank() + 3).transpose().array() -
         (state.scores.array().square() + variance - variance.log() - 1).rowwise().sum() / 2;
}

// With H a row's own curvature, its scores have the covariance (H + I)^-1. Without their prior they
// would be z + H^-1 z, with the covariance H^-1.
Placing place_counts(const CountTable& table, const Model& model, const PlacingRequest& request) {
  const Index n = table.size(kRows);
  const Index d = table.size(kColumns);
  const Index k = model.rank();
  const bool wants_errors = request.errors || request.least_squares;
  const Array& column_weight = model.cells.at("column_weight");
  CountState state{Matrix::Zero(n, k),
                   model.columns.mean.topRows(d),
                   table.first_depths(),
                   model.cells.at("dispersion"),
                   {Array::Ones(n), column_weight},
                   {Array::Ones(n), column_weight},
                   {Matrix::Zero(d, k), Matrix::Identity(k, k)}};
  if (const Covariances& known = model.columns.covariance; known.entries.size() > 0)
    state.covariance = {known.entries.topRows(d), known.basis};
  state.columns.col(k) += model.cells.at("column_level").matrix();
  const RowCurvature rows(table, state, column_weight);
  Sweep sweep = resting_sweep(table, state, rows);
  sweep.resets_depth = true;
  if (wants_errors) set_extra(sweep, kColumns, loading_pairs(sweep));
  const Matrix results = table.run(sweep, table.cells.team())[kRows];
  const Matrix turn = product(
      cross_product(rows.basis, cross_product(state.loadings(), model.rotation)), request.turn);
  Placing out{cross_product(results.middleRows(1, k), turn), Matrix(wants_errors ? n : 0, k)};
  table.cells.team().for_ranges(out.errors.rows(), kStrip, [&](Range some, int /*worker*/) {
    for (Index i = some.first; i < some.end(); ++i) {
      const Matrix sums = unpack_triangle(results.col(i).tail(triangle(k + 1)), k + 1);
      Matrix precision = sums.bottomRightCorner(k, k);
      if (table.fits_depth())
        precision -= product(sums.col(0).tail(k), sums.row(0).tail(k)) / (sums(0, 0) + 1e-30);
      precision.diagonal().array() +=
          request.least_squares ? kLeastPrecision * (1 + sums.trace()) : 1.0;
      const Matrix spread = solve_positive(precision, turn);
      if (request.least_squares)
        out.scores.row(i) += cross_product(results.col(i).segment(1, k), spread);
      out.errors.row(i) = turn.cwiseProduct(spread).colwise().sum().cwiseMax(0.0).cwiseSqrt();
    }
  });
  return out;
}

}  // namespace hetpca
