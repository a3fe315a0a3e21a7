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

/// Blocks, with thick restarts.
Eigenpairs block_lanczos(const Operator& apply, const Matrix& start, Index wanted,
                         const LanczosLimits& limits) {
  const Index size = start.rows();
  const Index block = start.cols();
  const Index roomy = std::max({Index{24}, 5 * block, 3 * wanted + 2 * block});
  const Index capacity = size <= roomy + 2 * block ? size : roomy;
  Matrix basis(size, capacity + block);
  Matrix projected = Matrix::Zero(capacity, capacity);
  basis.leftCols(block) = start;
  orthonormalise(basis, 0, block);
  for (Index used = 0, added = block, step = 1;; ++step) {
    const Index newest = used;
    const Matrix image = apply(basis.middleCols(newest, added));
    used += added;
    projected.block(newest, 0, added, used) =
        cross_product(basis.leftCols(used), image).transpose();
    added = std::min(block, size - used);
    basis.middleCols(used, added) = image.leftCols(added);
    orthonormalise(basis, used, used + added);
    if (used < wanted) continue;

    // A Ritz vector's residual is the part of its image that lies in the next block.
    const Eigenpairs ritz = symmetric_eigen(projected.topLeftCorner(used, used));
    const Array residual = product(cross_product(basis.middleCols(used, added), image),
                                   ritz.vectors.block(newest, 0, image.cols(), wanted))
                               .colwise()
                               .norm();
    const Array values = ritz.values.head(wanted).cwiseMax(0.0);
    Array tolerance = Array::Constant(wanted, limits.rough_tolerance);
    tolerance.head(std::min(wanted, limits.exact)) = limits.tolerance;
    const bool converged = (residual <= (tolerance * values).max(1e-14 * values[0])).all();
    if (converged || step >= limits.steps) {
      return {values, product(basis.leftCols(used), ritz.vectors.leftCols(wanted)), converged};
    }
    if (used + added > capacity) {
      const Index kept = capacity / 2;
      basis.leftCols(kept) = product(basis.leftCols(used), ritz.vectors.leftCols(kept));
      basis.middleCols(kept, added) = basis.middleCols(used, added).eval();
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
