#include "core/judge/em_estimator.h"

#include "core/fit/fit.h"

namespace hetpca {

Eigenpairs EmEstimator::operator()(const FloatMatrix& x, Index rank, Monitor& monitor) const {
  Matrix data(x.rows(), x.columns());
  // Sixteen columns fill a cache line of each row.
  for (Index first = 0; first < data.cols(); first += 16) {
    monitor.check();
    const Index width = std::min<Index>(16, data.cols() - first);
    for (Index i = 0; i < data.rows(); ++i) {
      for (Index j = first; j < first + width; ++j) data(i, j) = x.row(i)[j];
    }
  }
  if (unit.size() > 0) data.array().colwise() *= unit;
  Team alone(1, monitor);
  const NoiseSetting noise{group.empty() ? RowNoise::equal : RowNoise::group};
  const Spec spec{rank, {true, {}, Array::Ones(data.cols())}, noise, kRefitStopping};
  const Table table(DataView(data.data(), data.rows(), data.cols()));
  Dataset dataset{dense_source(table)};
  dataset.group = group;
  dataset.weight = weight;
  return fit_axes(dataset, spec, alone);
}

}  // namespace hetpca
