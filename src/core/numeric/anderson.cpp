#include "core/numeric/anderson.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numeric/dense.h"

namespace hetpca {

Anderson::Anderson(Array start, double least_cosine)
    : least_cosine_(least_cosine),
      point_(std::move(start)),
      images_(point_.size(), kDepth),
      residuals_(point_.size(), kDepth) {}

bool Anderson::advance(const Array& image) {
  const Index newest = steps_++;
  const Index filled = std::min(steps_, kDepth);
  const auto slot = [&](Index age) { return (newest - age) % kDepth; };
  held_ = std::min(held_ + 1, kDepth);
  images_.col(slot(0)) = image;
  residuals_.col(slot(0)) = image - point_;
  const Vector overlaps = cross_product(residuals_.leftCols(filled), residuals_.col(slot(0)));
  gram_.col(slot(0)).head(filled) = overlaps;
  gram_.row(slot(0)).head(filled) = overlaps;

  // Minimise |R a| subject to sum a = 1: a is proportional to (R'R)^-1 1.
  Matrix system =
      Matrix::NullaryExpr(held_, held_, [&](Index a, Index b) { return gram_(slot(a), slot(b)); });
  system.diagonal() *= 1 + 1e-10;
  Vector by_age = solve_positive(system, Vector::Ones(held_));
  by_age /= by_age.sum();
  const Array before = std::exchange(point_, image);
  if (held_ == 1 || !by_age.allFinite()) return false;
  Vector weights = Vector::Zero(filled);
  for (Index age = 0; age < held_; ++age) weights[slot(age)] = by_age[age];
  const Array blend = product(images_.leftCols(filled), weights);
  const Array stride = image - images_.col(slot(1)).array();
  // A saddle is a fixed point too, and the blend heads back to one that the iteration is leaving.
  // Then momentum gets away faster, and unsteady steps are left as they are.
  if (((blend - before) * stride).sum() >= 0) {
    point_ = blend;
  } else if (system(0, 1) >= least_cosine_ * std::sqrt(system(0, 0) * system(1, 1))) {
    point_ += stride;
  }
  return true;
}

}  // namespace hetpca
