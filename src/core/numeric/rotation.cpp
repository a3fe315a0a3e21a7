#include "core/numeric/rotation.h"

#include <cmath>
#include <tuple>

namespace hetpca {
namespace {

/// Those of stats::varimax(), so that the two stop at the same place.
constexpr double kTolerance = 1e-5;
constexpr int kMostSteps = 1000;
/// Half of these only shorten the step.
constexpr int kMostObliminSteps = 4000;
/// Keeps a column of zeros from making a system singular.
constexpr double kJitter = 1e-14;

Matrix square_with_jitter(const Matrix& x) {
  Matrix gram = cross_product(x, x);
  gram.diagonal().array() += kJitter * gram.trace() + 1e-300;
  return gram;
}

// Each step takes the orthogonal matrix nearest to the criterion's gradient.
Matrix varimax(const Matrix& loadings) {
  const Matrix unit = loadings.array().colwise() / loadings.rowwise().norm().array().max(1e-300);
  Matrix turn = Matrix::Identity(unit.cols(), unit.cols());
  double reached = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const Eigen::ArrayXXd turned = product(unit, turn);
    const Eigen::Array<double, 1, Eigen::Dynamic> level = turned.square().colwise().mean();
    const Matrix gradient =
        cross_product(unit, (turned * (turned.square().rowwise() - level)).matrix());
    const Eigenpairs pairs = symmetric_eigen(square_with_jitter(gradient));
    const Vector sizes = pairs.values.cwiseMax(1e-300).cwiseSqrt();
    if (sizes.sum() < 1e-100) break;
    turn = product(gradient, product(pairs.vectors * sizes.cwiseInverse().asDiagonal(),
                                     pairs.vectors.transpose()));
    if (sizes.sum() < reached * (1 + kTolerance)) break;
    reached = sizes.sum();
  }
  return turn;
}

// Direct oblimin with gamma = 0 lowers the sum of products of each row's squared loadings. This is
// gradient projection (Jennrich, 2002) on the factors' unit vectors T, whose turn is T^-T.
Matrix oblimin(const Matrix& loadings, Matrix factors) {
  const auto turn_of = [](const Matrix& t) -> Matrix {
    return solve_positive(square_with_jitter(t), t.transpose()).transpose();
  };
  const auto criterion = [&](const Matrix& t, Matrix& gradient) {
    const Matrix turn = turn_of(t);
    const Eigen::ArrayXXd turned = product(loadings, turn);
    const Eigen::ArrayXXd slope =
        turned * ((-turned.square()).colwise() + turned.square().rowwise().sum());
    gradient = -product(turn, cross_product(slope.matrix(), turned.matrix()));
    const Vector along = t.cwiseProduct(gradient).colwise().sum();
    gradient -= t * along.asDiagonal();
    return (turned * slope).sum() / 4;
  };
  Matrix gradient;
  double reached = criterion(factors, gradient);
  double length = 1;
  for (int step = 0;
       step < kMostObliminSteps && gradient.norm() > kTolerance * (reached + kTolerance); ++step) {
    Matrix next_gradient;
    const Matrix next = (factors - length * gradient).colwise().normalized();
    const double found = criterion(next, next_gradient);
    const bool has_fallen = reached - found > length * gradient.squaredNorm() / 2;
    if (has_fallen) std::tie(factors, gradient, reached) = std::tuple(next, next_gradient, found);
    length *= has_fallen ? 2 : 0.5;
  }
  return turn_of(factors);
}

}  // namespace

Matrix turn_towards(const MatrixRef& from, const MatrixRef& to) {
  const Matrix overlap = cross_product(from, to);
  const Matrix right = symmetric_eigen(square_with_jitter(overlap)).vectors;
  Matrix left = product(overlap, right);
  orthonormalise(left, 0, left.cols());
  return product(left, right.transpose());
}

Matrix simple_structure(const Matrix& loadings, Rotation method) {
  const Index k = loadings.cols();
  const double size = loadings.cwiseAbs().maxCoeff();
  if (method == Rotation::none || method == Rotation::tables || k < 2 || size == 0)
    return Matrix::Identity(k, k);
  Matrix turn = varimax(loadings / size);
  if (method == Rotation::varimax) return turn;
  if (method == Rotation::oblimin) return oblimin(loadings / size, turn);
  const Matrix turned = product(loadings / size, turn);
  const Matrix target = turned.array() * turned.array().abs().cube();
  Matrix oblique = solve_positive(square_with_jitter(turned), cross_product(turned, target));
  oblique.array().rowwise() /= oblique.colwise().norm().array().max(1e-300);
  // Scaled so that the factors have unit variance.
  const Vector variance =
      solve_positive(square_with_jitter(oblique), Matrix::Identity(k, k)).diagonal();
  return product(turn, oblique * variance.cwiseSqrt().asDiagonal());
}

std::vector<Index> match_axes(const Matrix& reference, const Matrix& axes) {
  Matrix closeness = cross_product(reference, axes).cwiseAbs();
  std::vector<Index> partner(reference.cols());
  for (Index done = 0; done < reference.cols(); ++done) {
    Index own = 0;
    Index found = 0;
    closeness.maxCoeff(&own, &found);
    partner[own] = found;
    closeness.row(own).setConstant(-1);
    closeness.col(found).setConstant(-1);
  }
  return partner;
}

}  // namespace hetpca
