#include "core/numeric/anderson.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numeric/dense.h"

namespace hetpca {

AndersonHistory::AndersonHistory(Array start)
    : point_(std::move(start)),
      images_(point_.size(), kAndersonDepth),
      residuals_(point_.size(), kAndersonDepth) {}

Matrix AndersonHistory::record(const Array& image) {
  const Index before = std::max<Index>(steps_ - 1, 0) % kAndersonDepth;
  const Index slot = steps_++ % kAndersonDepth;
  const Index held = std::min(steps_, kAndersonDepth);
  images_.col(slot) = image;
  residuals_.col(slot) = image - point_;
  const Vector stride = images_.col(slot) - images_.col(before);
  Matrix out = Matrix::Zero(kAndersonDepth, 2);
  out.col(0).head(held) = cross_product(residuals_.leftCols(held), residuals_.col(slot));
  const Vector along = cross_product(images_.leftCols(held), stride);
  out.col(1).head(held) = along.array() - along[slot] + residuals_.col(slot).dot(stride);
  return out;
}

void AndersonHistory::blend(const Vector& weights) {
  const Index held = std::min(steps_, kAndersonDepth);
  point_ = product(images_.leftCols(held), weights.head(held));
}

Vector AndersonRule::weigh(const Matrix& overlaps) {
  const Index newest = steps_++;
  const auto slot = [&](Index age) { return (newest - age) % kAndersonDepth; };
  held_ = std::min(held_ + 1, kAndersonDepth);
  gram_.col(slot(0)) = overlaps.col(0);
  gram_.row(slot(0)) = overlaps.col(0).transpose();

  // Minimise |R a| subject to sum a = 1: a is proportional to (R'R)^-1 1.
  Matrix system =
      Matrix::NullaryExpr(held_, held_, [&](Index a, Index b) { return gram_(slot(a), slot(b)); });
  system.diagonal() *= 1 + 1e-10;
  Vector by_age = solve_positive(system, Vector::Ones(held_));
  by_age /= by_age.sum();
  Vector weights = Vector::Unit(kAndersonDepth, slot(0));
  has_leapt_ = held_ > 1 && by_age.allFinite();
  if (!has_leapt_) return weights;
  Vector blend = Vector::Zero(kAndersonDepth);
  for (Index age = 0; age < held_; ++age) blend[slot(age)] = by_age[age];
  if (blend.dot(overlaps.col(1)) >= 0) return blend;
  // A saddle is a fixed point too, and the blend heads back to one that the iteration is leaving.
  // Then momentum gets away faster, and unsteady steps are left as they are.
  if (system(0, 1) >= least_cosine_ * std::sqrt(system(0, 0) * system(1, 1)))
    weights += weights - Vector::Unit(kAndersonDepth, slot(1));
  return weights;
}

}  // namespace hetpca
