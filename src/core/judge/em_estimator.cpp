
#include "core/judge/refits.h"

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
  const std::array<NoiseKind, 2> noise{group.empty() ? NoiseKind::equal : NoiseKind::group,
                                       NoiseKind::equal};
  const Spec spec{rank, {true, {}, Array::Ones(data.cols())}, noise, kRefitStopping};
  const Table table(DataView(data.data(), data.rows(), data.cols()));
  Dataset dataset{dense_source(table)};
  dataset.group[kRows] = group;
  dataset.weight = weight;
  return axes_of_data(dataset, spec, alone);
}

}  // namespace hetpca
