#ifndef HETPCA_CORE_NUMERIC_TRIDIAGONAL_H
#define HETPCA_CORE_NUMERIC_TRIDIAGONAL_H

#include <vector>

namespace hetpca {

/// The positive semi-definite matrix that Lanczos builds, and its top eigenpair in O(t).
class Tridiagonal {
 public:
  void clear();
  /// `coupling` joins this step to the next, and is positive unless this step is the last.
  void append(double diagonal, double coupling);
  void solve();

  double value() const { return value_; }
  const std::vector<double>& vector() const { return vector_; }
  /// The residual norm of the top Ritz pair in the full space.
  double residual() const { return coupling_.back() * vector_.back(); }

 private:
  double laguerre_step(double shift);
  void inverse_iteration();

  std::vector<double> diagonal_, coupling_, inverse_pivot_, vector_;
  double bound_ = 0, value_ = 0;
};

}  // namespace hetpca

#endif
