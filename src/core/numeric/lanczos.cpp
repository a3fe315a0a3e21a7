#include "core/numeric/lanczos.h"

#include <algorithm>
#include <cmath>

namespace hetpca {
namespace {

/// When to look at the Ritz values, which can cost more than a step. None is due before the
/// residual could be small enough, if its logarithm fell at twice its last pace.
class Looks {
 public:
  bool is_due(Index step) const { return static_cast<double>(step) >= due_; }

  void saw(Index step, double log_excess) {
    const auto now = static_cast<double>(step);
    const double pace = std::max((log_excess_ - log_excess) / (now - last_), kLeastPace);
    due_ = now + std::floor(log_excess / (2 * pace));
    last_ = now;
    log_excess_ = log_excess;
  }

 private:
  /// The first steps are slower than those to come.
  static constexpr double kLeastPace = 1.5;

  double due_ = 0, last_ = 0, log_excess_ = kInfinity;
};

}  // namespace

Eigenpairs leading_eigenpairs(const Operator& apply, const Matrix& start, Index wanted,
                              const LanczosLimits& limits) {
  const Index size = start.rows();
  const Index block = start.cols();
  const Index roomy = std::max({Index{24}, 5 * block, 3 * wanted + 2 * block});
  const Index capacity = size <= roomy + 2 * block ? size : roomy;
  Matrix basis(size, capacity + block);
  Matrix projected = Matrix::Zero(capacity, capacity);
  basis.leftCols(block) = start;
  orthonormalise(basis, 0, block);
  Looks looks;
  for (Index used = 0, added = block, step = 1;; ++step) {
    const Index newest = used;
    const Matrix image = apply(basis.middleCols(newest, added));
    used += added;
    const Matrix along = cross_product(basis.leftCols(used), image);
    projected.block(newest, 0, added, used) = along.transpose();
    added = std::min(block, size - used);
    basis.middleCols(used, added) =
        image.leftCols(added) - product(basis.leftCols(used), along.leftCols(added));
    orthonormalise(basis, used, used + added);
    const bool must_look = added == 0 || used + added > capacity || step >= limits.steps;
    if (used < wanted || !(must_look || looks.is_due(step))) continue;

    // A Ritz vector's residual is the part of its image that lies in the next block.
    const Eigenpairs ritz = symmetric_eigen(projected.topLeftCorner(used, used));
    const Array residual = product(cross_product(basis.middleCols(used, added), image),
                                   ritz.vectors.block(newest, 0, image.cols(), wanted))
                               .colwise()
                               .norm();
    const Array values = ritz.values.head(wanted).cwiseMax(0.0);
    Array tolerance = Array::Constant(wanted, limits.rough_tolerance);
    tolerance.head(std::min(wanted, limits.exact)) = limits.tolerance;
    const Array allowed = (tolerance * values).max(1e-14 * values[0]);
    const bool converged = (residual <= allowed).all();
    if (converged || step >= limits.steps) {
      return {values, product(basis.leftCols(used), ritz.vectors.leftCols(wanted)), converged};
    }
    looks.saw(step, std::log((residual / allowed.max(1e-300)).maxCoeff()));
    if (used + added > capacity) {
      const Index kept = capacity / 2;
      basis.leftCols(kept) = product(basis.leftCols(used), ritz.vectors.leftCols(kept));
      basis.middleCols(kept, added) = basis.middleCols(used, added).eval();
      projected.topLeftCorner(kept, kept) = ritz.values.head(kept).asDiagonal();
      used = kept;
    }
  }
}

}  // namespace hetpca
