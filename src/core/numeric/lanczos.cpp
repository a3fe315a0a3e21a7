#include "core/numeric/lanczos.h"

#include <algorithm>

#include "core/numeric/tridiagonal.h"

namespace hetpca {
namespace {

/// One vector at a time: the projected matrix is tridiagonal, so no restart is needed.
Eigenpairs single_lanczos(const Operator& apply, const Matrix& start, const LanczosLimits& limits) {
  Matrix basis(start.rows(), 8);
  basis.col(0) = start;
  orthonormalise(basis, 0, 1);
  Tridiagonal projected;
  Index steps = 1;
  for (;; ++steps) {
    if (steps == basis.cols()) basis.conservativeResize(Eigen::NoChange, steps * 3 / 2);
    basis.col(steps) = apply(basis.middleCols(steps - 1, 1));
    const double diagonal = basis.col(steps).dot(basis.col(steps - 1));
    const double coupling = orthogonalise(basis, steps);
    projected.append(diagonal, coupling);
    projected.solve();
    if (projected.residual() <= limits.tolerance * projected.value()) break;
    if (steps == basis.rows() || steps == limits.steps) break;
    basis.col(steps) *= 1 / coupling;
  }
  return {Vector::Constant(1, projected.value()),
          product(basis.leftCols(steps), DataView(projected.vector().data(), steps, 1)),
          steps < limits.steps};
}

/// Blocks, with thick restarts. Each new block is the residual of the leading Ritz vectors, which
/// spans the next Krylov block.
Eigenpairs block_lanczos(const Operator& apply, const Matrix& start, Index wanted,
                         const LanczosLimits& limits) {
  const Index size = start.rows();
  const Index block = start.cols();
  const Index roomy = std::max<Index>(24, 5 * block);
  const Index capacity = size <= roomy + 2 * block ? size : roomy;
  Matrix basis(size, capacity);
  Matrix image(size, capacity);
  Matrix projected = Matrix::Zero(capacity, capacity);
  Matrix next = start;
  Index used = 0;
  for (int step = 1;; ++step) {
    const Index added = std::min(block, capacity - used);
    basis.middleCols(used, added) = next.leftCols(added);
    orthonormalise(basis, used, used + added);
    image.middleCols(used, added) = apply(basis.middleCols(used, added));
    projected.block(used, 0, added, used + added) =
        cross_product(basis.leftCols(used + added), image.middleCols(used, added)).transpose();
    used += added;

    const Eigenpairs ritz = symmetric_eigen(projected.topLeftCorner(used, used));
    const Matrix vectors = product(basis.leftCols(used), ritz.vectors.leftCols(block));
    next = product(image.leftCols(used), ritz.vectors.leftCols(block)) -
           vectors * ritz.values.head(block).asDiagonal();
    const Array allowed =
        (limits.tolerance * ritz.values.head(wanted).array()).max(1e-14 * ritz.values[0]);
    const Array residual = next.leftCols(wanted).colwise().norm();
    const bool converged = (residual <= allowed).all() || used == size;
    if (converged || step == limits.steps) {
      return {ritz.values.head(wanted).cwiseMax(0.0), vectors.leftCols(wanted), converged};
    }
    if (capacity < size && used + block > capacity) {
      const Index kept = capacity / 2;
      basis.leftCols(kept) = product(basis.leftCols(used), ritz.vectors.leftCols(kept));
      image.leftCols(kept) = product(image.leftCols(used), ritz.vectors.leftCols(kept));
      projected.topLeftCorner(kept, kept) = ritz.values.head(kept).asDiagonal();
      used = kept;
    }
  }
}

}  // namespace

Eigenpairs leading_eigenpairs(const Operator& apply, const Matrix& start, Index wanted,
                              const LanczosLimits& limits) {
  return start.cols() == 1 ? single_lanczos(apply, start, limits)
                           : block_lanczos(apply, start, wanted, limits);
}

}  // namespace hetpca
