#ifndef HETPCA_CORE_SIMULATE_SWEEP_H
#define HETPCA_CORE_SIMULATE_SWEEP_H

#include "core/numeric/float_matrix.h"
#include "core/random/stream.h"

namespace hetpca {

/// Finds `rank` components of data with NaN in its gaps. An empty one means zero-filled PCA.
using Estimator = std::function<Eigenpairs(const FloatMatrix& x, Index rank, Monitor& monitor)>;

/// One data set that loses more and more cells. The masks are nested, so it is drawn once for a
/// whole sweep of missing rates, and each solution starts the next.
class MissingSweep {
 public:
  MissingSweep(FloatMatrix& x, Matrix truth, Stream& stream, const Estimator& estimator,
               Monitor& monitor);

  /// One rate per row, none lower than in the call before.
  void hide(const Array& rate);
  /// The leading eigenpairs of sum_i weight_i y_i y_i', or the estimator's.
  Eigenpairs estimate(const Array& weight, Index rank);

 private:
  FloatMatrix& x_;
  Matrix guess_;
  Stream& stream_;
  std::uint64_t mask_key_;
  const Estimator& estimator_;
  Monitor& monitor_;
};

/// The squared cosine of estimate `index` to `truth`; 0 if the data left it undetermined.
double squared_cosine(const Eigenpairs& estimates, Index index, const Vector& truth);

}  // namespace hetpca

#endif
