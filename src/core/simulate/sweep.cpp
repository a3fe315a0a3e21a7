#include "core/simulate/sweep.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// A product in single precision errs by about 1e-7 of the largest eigenvalue, in nearly one
/// direction. Recoveries keep three decimals down to this share of it, and are lost by 1e-9.
constexpr double kSingleResolution = 1e-6;

/// X' diag(weight) X times the vectors, summed in double precision.
Matrix precise_gram_times(FloatMatrix& x, const MatrixRef& vectors, const Array& weight,
                          Monitor& monitor) {
  Matrix image = Matrix::Zero(vectors.rows(), vectors.cols());
  Vector row(x.columns());
  for (Index i = 0; i < x.rows(); ++i) {
    monitor.check();
    row = Eigen::Map<const Eigen::VectorXf>(x.row(i), x.columns()).cast<double>();
    for (Index c = 0; c < vectors.cols(); ++c) {
      image.col(c) += weight[i] * row.dot(vectors.col(c)) * row;
    }
  }
  return image;
}

}  // namespace

MissingSweep::MissingSweep(FloatMatrix& x, Matrix truth, Stream& stream, const Estimator& estimator,
                           Monitor& monitor)
    : x_(x),
      guess_(std::move(truth)),
      stream_(stream),
      mask_key_(stream.bits()),
      estimator_(estimator),
      monitor_(monitor) {}

void MissingSweep::hide(const Array& rate) {
  if ((rate == 0).all()) return;
  Stream mask(mask_key_);
  for (Index i = 0; i < x_.rows(); ++i) {
    monitor_.check();
    mask.hide(x_.row(i), x_.columns(), rate[i], estimator_ ? std::nanf("") : 0.0F);
  }
}

Eigenpairs MissingSweep::estimate(const Array& weight, Index rank) {
  if (estimator_) return estimator_(x_, rank, monitor_);
  // The random part gives every eigenvector an overlap of about 0.1 / sqrt(d) with the start. While
  // a larger eigenvalue is still hidden, that overlap keeps the residual above the tolerance.
  const double overlap = 0.1 / std::sqrt(static_cast<double>(x_.columns()));
  Matrix start = guess_.leftCols(rank);
  for (Index i = 0; i < start.size(); ++i) start(i) += overlap * stream_.normal();
  const LanczosLimits limits{std::clamp(0.01 * overlap, 2e-6, 2e-5), 1000};
  Eigenpairs found = leading_eigenpairs(
      [&](const MatrixRef& vectors) { return x_.gram_times(vectors, weight, monitor_); }, start,
      rank, limits);
  if (found.values[rank - 1] < kSingleResolution * found.values[0]) {
    found = leading_eigenpairs(
        [&](const MatrixRef& vectors) { return precise_gram_times(x_, vectors, weight, monitor_); },
        start, rank, limits);
  }
  guess_.leftCols(rank) = found.vectors;
  return found;
}

double squared_cosine(const Eigenpairs& estimates, Index index, const Vector& truth) {
  if (!(estimates.values[index] > 0)) return 0;
  return std::min(1.0, square(estimates.vectors.col(index).dot(truth)));
}

}  // namespace hetpca
