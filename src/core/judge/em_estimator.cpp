#include "core/judge/em_estimator.h"

#include "core/fit/fit.h"

namespace hetpca {

Eigenpairs estimate_by_em(const FloatMatrix& x, Index rank, Monitor& monitor) {
  Matrix data(x.rows(), x.columns());
  // Sixteen columns fill a cache line of each row.
  for (Index first = 0; first < data.cols(); first += 16) {
    monitor.check();
    const Index width = std::min<Index>(16, data.cols() - first);
    for (Index i = 0; i < data.rows(); ++i) {
      for (Index j = first; j < first + width; ++j) data(i, j) = x.row(i)[j];
    }
  }
  Team alone(1, monitor);
  const Spec spec{rank, {true, {}, Array::Ones(data.cols())}, {}, kRefitStopping};
  const Table table(DataView(data.data(), data.rows(), data.cols()));
  return fit_axes({dense_source(table)}, spec, alone);
}

}  // namespace hetpca
