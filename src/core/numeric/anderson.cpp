#include "core/numeric/anderson.h"

#include <algorithm>
#include <cmath>

#include "core/numeric/dense.h"

namespace hetpca {

Anderson::Anderson(Index size, double least_cosine)
    : images_(size, kDepth), residuals_(size, kDepth), least_cosine_(least_cosine) {}

bool Anderson::advance(Matrix& point, const Matrix& image) {
  const Index slot = steps_++ % kDepth;
  const Index held = std::min(steps_, kDepth);
  Eigen::Map<Vector> flat(point.data(), point.size());
  images_.col(slot) = Eigen::Map<const Vector>(image.data(), image.size());
  residuals_.col(slot) = images_.col(slot) - flat;
  const Vector overlaps = cross_product(residuals_.leftCols(held), residuals_.col(slot));
  gram_.col(slot).head(held) = overlaps;
  gram_.row(slot).head(held) = overlaps.transpose();

  // Minimise |R a| subject to sum a = 1: a is proportional to (R'R)^-1 1.
  Matrix system = gram_.topLeftCorner(held, held);
  system.diagonal() *= 1 + 1e-10;
  Vector blend = solve_positive(system, Vector::Ones(held));
  blend /= blend.sum();
  if (held == 1 || !blend.allFinite()) {
    point = image;
    return false;
  }
  // A saddle is a fixed point too, and the blend heads back to one that the iteration is leaving.
  // Then momentum gets away faster, and unsteady steps are left as they are.
  const Vector blended = product(images_.leftCols(held), blend);
  const auto stride = images_.col(slot) - images_.col((steps_ - 2) % kDepth);
  const Index before = (steps_ - 2) % kDepth;
  const bool is_steady =
      gram_(slot, before) >= least_cosine_ * std::sqrt(gram_(slot, slot) * gram_(before, before));
  if ((blended - flat).dot(stride) >= 0) {
    flat = blended;
  } else {
    flat = images_.col(slot) + (is_steady ? 1 : 0) * stride;
  }
  return true;
}

}  // namespace hetpca
