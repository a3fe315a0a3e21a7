#include "core/fit/placing.h"

namespace hetpca {
namespace {

/// A row's own noise is weighed against the model's, which counts for this many cells.
constexpr double kModelCells = 4;
/// A direction that a row's values do not see gets this share of their precision, and so a score
/// near 0 with a huge error.
constexpr double kLeastSeen = 1e-10;

/// Each row's triangle of U' diag(weight) U over its cells, and then U' diag(weight) r.
Matrix axis_systems(Problem& problem, const Model& model, const Scores& scores,
                    const Array& weight) {
  const Index k = model.rank();
  Matrix out(scores.rows.mean.rows(), triangle(k) + k);
  const AxisRegression on_axes(model, scores, weight);
  for_systems(problem.cells, {on_axes.get()}, nullptr, [&] {
    return [&](Index first, const std::vector<Systems>& systems) {
      const Packs rows = eight_rows(out, first);
      for (Index t = 0; t < triangle(k); ++t) rows.set(t, systems[0].gram[t]);
      for (Index c = 0; c < k; ++c) rows.set(triangle(k) + c, systems[0].right[c]);
    };
  });
  return out;
}

/// How many times the model's noise each row shows, and at least once.
Array excess_noise(const Problem& problem, const Scores& scores) {
  const Index n = problem.size(kRows);
  const Array dof = (problem.seen.pattern().counts(kRows) - scores.rows.absorbed.head(n)).max(0.0);
  const Array squares = (scores.rows.residual / scores.row_variance).head(n);
  return ((squares + kModelCells) / (dof + kModelCells)).max(1.0);
}

Matrix sandwich(const Matrix& bread, const Matrix& filling) {
  return cross_product(bread, product(filling, bread));
}

}  // namespace

// The conditional mean's error is U' (residual) plus the error of the signal, which are
// uncorrelated. With B = U'U over the row's cells and S the signal's posterior covariance, its
// covariance is v U' psi U - B S B + S.
Placing place_rows(Problem& problem, const Model& model, const Scores& scores,
                   const PlacingRequest& request) {
  if (!request.errors && !request.least_squares)
    return {product(scores.projected, request.turn), {}};
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  const bool grows = problem.groups[kRows].kind() != NoiseKind::own;
  const Array excess = grows ? excess_noise(problem, scores) : Array::Ones(n);
  const Array& psi = model.column_variance;
  const Matrix noise =
      axis_systems(problem, model, scores, request.least_squares ? Array(psi.inverse()) : psi);
  const Matrix seen = request.least_squares
                          ? Matrix()
                          : axis_systems(problem, model, scores, Array::Ones(psi.size()));
  const Matrix to_signal = cross_product(model.loadings(), model.rotation);
  Placing out{scores.projected, Matrix(n, k)};
  problem.cells.team().for_ranges(n, kStrip, [&](Range rows, int /*worker*/) {
    Matrix scratch;
    const MatrixRef posterior = scores.rows.covariance.triangles(rows, scratch);
    for (Index i = rows.first; i < rows.end(); ++i) {
      Matrix covariance = unpack_triangle(noise.row(i), k);
      if (request.least_squares) {
        covariance.diagonal().array() += kLeastSeen * covariance.trace() + 1e-300;
        covariance = solve_positive(covariance, Matrix::Identity(k, k));
        out.scores.row(i) = product(noise.row(i).tail(k), covariance);
        covariance *= scores.row_variance[i];
      } else {
        const Matrix signal =
            sandwich(to_signal, unpack_triangle(posterior.row(i - rows.first), k));
        covariance = scores.row_variance[i] * covariance + signal -
                     sandwich(unpack_triangle(seen.row(i), k), signal);
      }
      out.errors.row(i) =
          (excess[i] * sandwich(request.turn, covariance).diagonal()).cwiseMax(0.0).cwiseSqrt();
    }
  });
  out.scores = product(out.scores, request.turn);
  return out;
}

// A row with a share q of a complete one's weight has the score q (least squares) + (1 - q) signal.
Array score_shrinkage(const Problem& problem, const Model& model, const Scores& scores) {
  if (problem.cells.complete()) return Array::Ones(model.rank());
  const Array share = problem.counts(kRows) / static_cast<double>(problem.size(kColumns));
  const Matrix signal = product(scores.rows.mean.topLeftCorner(share.size(), model.rank()),
                                cross_product(model.loadings(), model.rotation));
  Array out(model.rank());
  for (Index c = 0; c < out.size(); ++c) {
    const auto score = scores.projected.col(c).array();
    const Array seen = score - (1 - share) * signal.col(c).array();
    out[c] = (seen * score).sum() / ((seen.square() / share.max(1e-100)).sum() + 1e-300);
  }
  return out;
}

// The signal is T' z, for T = F' U, so its covariance is T' Cov(z) T.
Signal signal_along_axes(Problem& problem, const Model& model, const Scores& scores) {
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  const Matrix turn = cross_product(model.loadings(), model.rotation);
  // What each entry of Cov(z)'s triangle adds to each axis's variance.
  const Matrix parts = pair_products(turn.transpose(), 2).transpose();
  Signal out{product(scores.rows.mean.topLeftCorner(n, k), turn), Matrix(n, k)};
  problem.cells.team().for_ranges(n, kStrip, [&](Range rows, int /*worker*/) {
    Matrix scratch;
    const MatrixRef triangles = scores.rows.covariance.triangles(rows, scratch);
    out.variance.middleRows(rows.first, rows.count) =
        product(triangles.topLeftCorner(rows.count, triangle(k)), parts);
  });
  return out;
}

}  // namespace hetpca
