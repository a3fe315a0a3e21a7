#ifndef HETPCA_CORE_COUNTS_COLUMN_STEP_H
#define HETPCA_CORE_COUNTS_COLUMN_STEP_H

#include "core/counts/table.h"

namespace hetpca {

/// Newton's step for the columns' vectors. A marker of a few rows has a curvature all of its own,
/// which costs k^2 a cell. So that is found once in about k sweeps, and serves for those between.
class ColumnStep {
 public:
  explicit ColumnStep(const CountTable& table) : table_(table) {}

  /// Whether the next sweep must be one for the curvature.
  bool is_stale(const CountState& state) const;
  /// `sums` are a sweep's for the columns, and `prior` is the loadings' precision.
  void take(const Matrix& sums, const RowCurvature& rows, const Matrix& prior, CountState& state);

 private:
  void factor_curvature(const Matrix& sums, const Matrix& prior, Index rank);
  Matrix solved(const Matrix& gradient) const;

  const CountTable& table_;
  /// One column for every eight of the data's, which holds their factored triangles as packs.
  Matrix factored_;
  /// At that time: what took vectors from the sweep's basis, and the columns' vectors and weights.
  Matrix from_basis_, columns_then_;
  Array total_then_;
  int age_ = 0;
};

}  // namespace hetpca

#endif
