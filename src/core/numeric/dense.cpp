#include "core/numeric/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <cmath>
#include <random>
#include <utility>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

HETPCA_INLINE double remove_span(const double* basis, Index vectors, double* x, Index count) {
  double removed = 0;
  Index b = vectors;
  // Newest first: in Lanczos they hold nearly all that there is to remove.
  for (; b >= 4; b -= 4) removed += remove_four(basis + (b - 4) * count, count, x, count);
  while (b-- > 0) {
    const double along = dot(basis + b * count, x, count);
    add_scaled(-along, basis + b * count, x, count);
    removed += along * along;
  }
  return removed;
}

}  // namespace

Eigenpairs symmetric_eigen(const MatrixRef& symmetric) {
  if (symmetric.rows() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver{Matrix(symmetric)};
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Matrix cholesky(const MatrixRef& positive) {
  if (positive.rows() == 0) return {};
  return Eigen::LLT<Matrix>(positive).matrixL();
}

Matrix solve_positive(const MatrixRef& positive, const MatrixRef& right) {
  if (right.size() == 0) return right;
  return Eigen::LLT<Matrix>(positive).solve(right);
}

Matrix lower_inverse(const MatrixRef& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  for (Index c = 0; c < lower.rows(); ++c) {
    lower.triangularView<Eigen::Lower>().solveInPlace(inverse.col(c));
  }
  return inverse;
}

// With L L' = positive, the eigenvectors V of L^-1 symmetric L^-T give B = L^-T V.
Eigenpairs relative_eigen(const MatrixRef& symmetric, const MatrixRef& positive) {
  const Matrix back = lower_inverse(cholesky(positive)).transpose();
  Eigenpairs pairs = symmetric_eigen(cross_product(back, product(symmetric, back)));
  pairs.vectors = product(back, pairs.vectors);
  return pairs;
}

double log_determinant(const MatrixRef& positive) {
  return 2 * cholesky(positive).diagonal().array().log().sum();
}

double orthogonalise(Matrix& basis, Index column) {
  double* x = basis.col(column).data();
  double left = 0;
  // A pass that removes more than it leaves has lost digits, and a second one restores them.
  for (int pass = 0; pass < 2; ++pass) {
    double removed = 0;
    vectorised([&] {
      removed = remove_span(basis.data(), column, x, basis.rows());
      left = dot(x, x, basis.rows());
    });
    if (left > removed) break;
  }
  return std::sqrt(left);
}

void orthonormalise(Matrix& basis, Index first, Index last) {
  for (Index column = first; column < last; ++column) {
    const double before = basis.col(column).norm();
    double length = orthogonalise(basis, column);
    if (!(length > 1e-14 * before && length > 1e-150)) {
      // The standard fixes this engine's bits, unlike those of its distributions.
      std::mt19937_64 bits(column);
      for (Index i = 0; i < basis.rows(); ++i) {
        basis(i, column) = static_cast<double>(bits() >> 11U) * 0x1p-53 - 0.5;
      }
      length = orthogonalise(basis, column);
    }
    basis.col(column) *= 1 / length;
  }
}

std::vector<Index> sorted_places(const Array& values) {
  std::vector<std::pair<double, Index>> sorted(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted[i] = {values[i], i};
  std::sort(sorted.begin(), sorted.end());
  std::vector<Index> place(values.size());
  for (Index p = 0; p < values.size(); ++p) place[sorted[p].second] = p;
  return place;
}

Array joined(const std::vector<Array>& parts) {
  Index size = 0;
  for (const Array& part : parts) size += part.size();
  Array out(size);
  size = 0;
  for (const Array& part : parts)
    out.segment(std::exchange(size, size + part.size()), part.size()) = part;
  return out;
}

}  // namespace hetpca
