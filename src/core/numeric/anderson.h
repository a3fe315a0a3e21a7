#ifndef HETPCA_CORE_NUMERIC_ANDERSON_H
#define HETPCA_CORE_NUMERIC_ANDERSON_H

#include "core/types.h"

// Anderson acceleration of a fixed-point iteration (Walker and Ni, 2011): the next point is the
// blend of recent images whose residuals cancel best. A point may be held in parts, each with a
// history of its own. Their overlaps add up, and one rule weighs the images for them all.
namespace hetpca {

constexpr Index kAndersonDepth = 6;

class AndersonHistory {
 public:
  explicit AndersonHistory(Array start);

  const Array& point() const { return point_; }
  /// Given that the iteration took the point to `image`, gives two overlaps for each image held:
  /// its residual's with the newest, and that of the way to it with the last stride.
  Matrix record(const Array& image);
  /// Moves the point to this blend of the images.
  void blend(const Vector& weights);
  void move_to(const Array& point) { point_ = point; }

 private:
  Array point_;
  Matrix images_, residuals_;
  Index steps_ = 0;
};

class AndersonRule {
 public:
  /// Momentum is used only while one step has at least `least_cosine` with the one before.
  explicit AndersonRule(double least_cosine) : least_cosine_(least_cosine) {}

  /// The newest residual's squared length, from the overlaps that weigh() is to get next.
  double step_length(const Matrix& overlaps) const { return overlaps(steps_ % kAndersonDepth, 0); }
  /// The blend's weights. It must be called after each record().
  Vector weigh(const Matrix& overlaps);
  /// Whether the last blend was more than the newest image.
  bool has_leapt() const { return has_leapt_; }
  void forget() { held_ = 0; }

 private:
  double least_cosine_;
  Matrix gram_ = Matrix::Zero(kAndersonDepth, kAndersonDepth);
  Index steps_ = 0, held_ = 0;
  bool has_leapt_ = false;
};

}  // namespace hetpca

#endif
