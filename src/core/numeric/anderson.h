#ifndef HETPCA_CORE_NUMERIC_ANDERSON_H
#define HETPCA_CORE_NUMERIC_ANDERSON_H

#include "core/types.h"

namespace hetpca {

/// Anderson acceleration of a fixed-point iteration (Walker and Ni, 2011).
class Anderson {
 public:
  /// Momentum is used only while one step has at least `least_cosine` with the one before.
  Anderson(Index size, double least_cosine);

  /// Given that the iteration took `point` to `image`, replaces `point` by the blend of recent
  /// images whose residuals cancel best. Returns false if that is just `image`.
  bool advance(Matrix& point, const Matrix& image);
  void forget() { steps_ = 0; }

 private:
  static constexpr Index kDepth = 6;

  Matrix images_, residuals_;
  double least_cosine_;
  Matrix gram_ = Matrix::Zero(kDepth, kDepth);
  Index steps_ = 0;
};

}  // namespace hetpca

#endif
