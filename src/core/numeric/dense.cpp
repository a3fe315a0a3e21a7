#include "core/numeric/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <cmath>

#include "core/numeric/vectors.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Below this many columns Eigen spends longer on packing its operands than on the product.
constexpr Index kThin = 16;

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
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

Matrix cholesky(const MatrixRef& positive) {
  if (positive.rows() == 0) return {};
  return Eigen::LLT<Matrix>(positive).matrixL();
}

Matrix solve_positive(const MatrixRef& positive, const MatrixRef& right) {
  return Eigen::LLT<Matrix>(positive).solve(right);
}

Matrix product(const MatrixRef& a, const MatrixRef& b) {
  if (b.cols() > kThin) return a * b;
  Matrix out = Matrix::Zero(a.rows(), b.cols());
  if (a.rows() == 0) return out;
  for (Index l = 0; l < a.cols(); ++l) {
    for (Index j = 0; j < b.cols(); ++j) {
      vectorised([&] { add_scaled(b(l, j), a.col(l).data(), &out(0, j), a.rows()); });
    }
  }
  return out;
}

Matrix cross_product(const MatrixRef& a, const MatrixRef& b) {
  if (b.cols() > kThin) return a.transpose() * b;
  Matrix out(a.cols(), b.cols());
  for (Index i = 0; i < a.cols(); ++i) {
    for (Index j = 0; j < b.cols(); ++j) {
      vectorised([&] { out(i, j) = dot(a.col(i).data(), b.col(j).data(), a.rows()); });
    }
  }
  return out;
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
      Stream stream(0, static_cast<std::uint64_t>(column));
      for (Index i = 0; i < basis.rows(); ++i) basis(i, column) = stream.uniform() - 0.5;
      length = orthogonalise(basis, column);
    }
    basis.col(column) *= 1 / length;
  }
}

}  // namespace hetpca
