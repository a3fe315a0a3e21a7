#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numeric/dense.h"
#include "core/numeric/vectors.h"

// Lanczos and the priors ask for many small decompositions, and Eigen's cannot use AVX2.
namespace hetpca {
namespace {

/// Beside a largest entry of 1 this is nothing, and its fourth power is still a normal number.
constexpr double kLeastCoupling = 1e-60;
/// For each eigenvalue. Two are usual.
constexpr Index kMostQrSteps = 30;

/// (x, y) becomes (c x - s y, s x + c y).
HETPCA_INLINE void rotate_pair(double c, double s, double* x, double* y, Index count) {
  for (Index i = 0; i < count; i += 4) {
    const Double4 first = *lanes(x + i);
    *lanes(x + i) = c * first - s * *lanes(y + i);
    *lanes(y + i) = s * first + c * *lanes(y + i);
  }
}

/// Implicit QR steps with Wilkinson's shift (Golub and Van Loan, 8.3), which take `diagonal` to the
/// eigenvalues and turn the `basis` with it. Its rows are a multiple of 4.
HETPCA_INLINE void diagonalise(Vector& diagonal, Vector& coupling, Matrix& basis) {
  const auto is_split = [&](Index i) HETPCA_INLINE_LAMBDA {
    return !(std::abs(coupling[i]) >
             1e-16 * (std::abs(diagonal[i]) + std::abs(diagonal[i + 1])) + kLeastCoupling);
  };
  for (Index last = diagonal.size() - 1, steps = 0;
       last > 0 && steps < kMostQrSteps * diagonal.size(); ++steps) {
    if (is_split(last - 1)) {
      --last;
      continue;
    }
    Index first = last - 1;
    while (first > 0 && !is_split(first - 1)) --first;
    if (first > 0) coupling[first - 1] = 0;
    const double half = (diagonal[last - 1] - diagonal[last]) / 2;
    const double tail = square(coupling[last - 1]);
    double x = diagonal[first] - diagonal[last] +
               tail / (half + std::copysign(std::sqrt(square(half) + tail), half));
    double bulge = coupling[first];
    for (Index i = first; i < last; ++i) {
      const double length = std::sqrt(square(x) + square(bulge));
      const double c = length > 0 ? x / length : 1;
      const double s = length > 0 ? -bulge / length : 0;
      if (i > first) coupling[i - 1] = length;
      const double moved = s * (s * (diagonal[i] - diagonal[i + 1]) + 2 * c * coupling[i]);
      x = coupling[i] = c * s * (diagonal[i] - diagonal[i + 1]) + (c * c - s * s) * coupling[i];
      diagonal[i] -= moved;
      diagonal[i + 1] += moved;
      if (i + 1 < last) {
        bulge = -s * coupling[i + 1];
        coupling[i + 1] *= c;
      }
      rotate_pair(c, s, &basis(0, i), &basis(0, i + 1), basis.rows());
    }
  }
}

/// Householder's reflections take the full symmetric `a` to Q T Q', and `basis` from I to Q.
HETPCA_INLINE void tridiagonalise(Matrix& a, Vector& coupling, Matrix& basis) {
  const Index n = a.cols();
  Vector image(basis.rows());
  for (Index c = 0; c + 1 < n; ++c) {
    const Index count = n - c - 1;
    double* v = &a(c + 1, c);
    const double below = dot(v + 1, v + 1, count - 1);
    coupling[c] = v[0];
    if (!(below > square(kLeastCoupling))) continue;
    coupling[c] = -std::copysign(std::sqrt(square(v[0]) + below), v[0]);
    v[0] -= coupling[c];
    const double tau = 2 / (square(v[0]) + below);
    double* w = image.data();
    for (Index j = 0; j < count; ++j) w[j] = tau * dot(&a(c + 1, c + 1 + j), v, count);
    add_scaled(-tau / 2 * dot(w, v, count), v, w, count);
    for (Index j = 0; j < count; ++j) {
      add_scaled(-w[j], v, &a(c + 1, c + 1 + j), count);
      add_scaled(-v[j], w, &a(c + 1, c + 1 + j), count);
    }
    image.setZero();
    for (Index j = 0; j < count; ++j) add_scaled(v[j], &basis(0, c + 1 + j), w, basis.rows());
    for (Index j = 0; j < count; ++j)
      add_scaled(-tau * v[j], w, &basis(0, c + 1 + j), basis.rows());
  }
}

}  // namespace

Eigenpairs symmetric_eigen(const MatrixRef& symmetric) {
  const Index n = symmetric.rows();
  if (n == 0) return {};
  Matrix scaled = symmetric.selfadjointView<Eigen::Lower>();
  const double scale = std::max(scaled.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min());
  if (!scaled.allFinite()) return {Vector::Constant(n, kNaN), Matrix::Constant(n, n, kNaN)};
  scaled /= scale;
  Matrix basis = Matrix::Identity(round_up(n, 4), n);
  Vector coupling(n);
  vectorised([&] { tridiagonalise(scaled, coupling, basis); });
  Vector values = scaled.diagonal();
  vectorised([&] { diagonalise(values, coupling, basis); });
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] > values[b]; });
  Eigenpairs out{Vector(n), Matrix(n, n)};
  for (Index c = 0; c < n; ++c) {
    out.values[c] = scale * values[order[c]];
    out.vectors.col(c) = basis.col(order[c]).head(n);
  }
  return out;
}

}  // namespace hetpca
