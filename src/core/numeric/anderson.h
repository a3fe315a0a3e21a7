#ifndef HETPCA_CORE_NUMERIC_ANDERSON_H
#define HETPCA_CORE_NUMERIC_ANDERSON_H

#include "core/types.h"

// Anderson acceleration of a fixed-point iteration (Walker and Ni, 2011): the next point is the
// blend of recent images whose residuals cancel best.
namespace hetpca {

class Anderson {
 public:
  /// Momentum is used only while one step has at least `least_cosine` with the one before.
  Anderson(Array start, double least_cosine);

  const Array& point() const { return point_; }
  /// Given that the iteration took the point to `image`, moves it on. Returns whether earlier
  /// images had a say in that.
  bool advance(const Array& image);
  /// Drops the earlier images from the blends to come.
  void forget() { held_ = 0; }
  void move_to(const Array& point) { point_ = point; }

 private:
  static constexpr Index kDepth = 6;

  double least_cosine_;
  Array point_;
  /// The last kDepth, in turn, and the residuals' products with each other.
  Matrix images_, residuals_, gram_ = Matrix::Zero(kDepth, kDepth);
  Index steps_ = 0, held_ = 0;
};

}  // namespace hetpca

#endif
