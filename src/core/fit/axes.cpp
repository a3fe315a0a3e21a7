#include "core/fit/axes.h"

#include "core/fit/start.h"

namespace hetpca {
namespace {

/// A component is off when the data determine less than this share of its scores' variance.
constexpr double kLeastDetermined = 1e-3;
/// Noise alone seldom exceeds its asymptotic top eigenvalue by this factor.
constexpr double kProminent = 1.2;

/// The prior shrinks loadings by 1 - Var(f) / (s S). Undoing that gives the amplitudes of maximum
/// likelihood, which the closed form has too. `turn` takes the loadings to `axes`.
Vector unshrunk_amplitudes(const EmState& state, const Matrix& axes, const Matrix& turn) {
  const Index d = axes.rows();
  const Index k = state.rank();
  const VectorPrior& prior = state.factors.side[kColumns];
  const Matrix squares = axes.cwiseAbs2();
  const Covariances& covariance = state.posterior[kColumns].covariance;
  const Matrix sums = cross_product(covariance.entries.topRows(d),
                                    (squares.array().colwise() * prior.weight.head(d)).matrix());
  const Matrix allowed = solve_positive(prior.precision, turn);
  Vector theta(axes.cols());
  for (Index c = 0; c < theta.size(); ++c) {
    const double length = squares.col(c).sum();
    const Matrix spread = covariance.matrix_of(sums.col(c)).topLeftCorner(k, k);
    const double left = turn.col(c).dot(product(spread, turn.col(c)).col(0)) /
                        (length * turn.col(c).dot(allowed.col(c)));
    theta[c] = std::sqrt(length) / std::max(1 - left, kLeastDetermined);
  }
  return theta;
}

/// The posterior mean of each axis's squared length. With the prior estimated from the data, that
/// is the amplitude which the theory gives for the sample's.
Vector expected_amplitudes(const EmState& state, const Matrix& axes, const Matrix& turn) {
  const Index k = state.rank();
  const Covariances& covariance = state.posterior[kColumns].covariance;
  const Vector sums = covariance.entries.topRows(axes.rows()).colwise().sum();
  const Matrix spread = product(covariance.matrix_of(sums).topLeftCorner(k, k), turn);
  return (axes.colwise().squaredNorm() + turn.cwiseProduct(spread).colwise().sum()).cwiseSqrt();
}

Matrix leading_directions(const Matrix& loadings, Index count) {
  return symmetric_eigen(cross_product(loadings, loadings)).vectors.leftCols(count);
}

}  // namespace

Axes principal_axes(Em& em) {
  Problem& problem = em.problem();
  const EmState& state = em.state();
  const Index d = problem.size(kColumns);
  const Index k = state.rank();
  const auto loadings = state.posterior[kColumns].mean.topLeftCorner(d, k);
  const Matrix scores = state.moment[kRows].total();
  const Eigenpairs determined = relative_eigen(state.moment[kRows].means, scores);
  const Index live = (determined.values.array() > kLeastDetermined).count();
  Matrix turn = product(scores, determined.vectors.leftCols(live)) / std::sqrt(problem.size(kRows));
  turn = product(turn, leading_directions(product(loadings, turn), live));

  Axes out{Matrix(d, k), Vector::Zero(k), Vector::Zero(k), live};
  out.rotation.leftCols(live) = product(loadings, turn);
  out.theta.head(live) = unshrunk_amplitudes(state, out.rotation.leftCols(live), turn);
  out.amplitude.head(live) = expected_amplitudes(state, out.rotation.leftCols(live), turn);
  orthonormalise(out.rotation, 0, live);
  if (live < k) {
    em.store_row_posterior();
    Cells residual = residual_of(problem.cells, state);
    const Sketch sketch = sketch_components(residual, problem, k);
    const auto found = out.rotation.leftCols(live);
    const Matrix rest = sketch.loadings - product(found, cross_product(found, sketch.loadings));
    out.rotation.rightCols(k - live) = product(rest, leading_directions(rest, k - live));
    if (sketch.prominence > kProminent) out.seeds = sketch.loadings.leftCols(k - live);
    orthonormalise(out.rotation, live, k);
  }
  fix_signs(out.rotation);
  return out;
}

void fix_signs(Matrix& rotation) {
  for (Index c = 0; c < rotation.cols(); ++c) {
    Index largest = 0;
    rotation.col(c).cwiseAbs().maxCoeff(&largest);
    if (rotation(largest, c) < 0) rotation.col(c) *= -1;
  }
}

}  // namespace hetpca
