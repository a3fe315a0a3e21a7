#ifndef HETPCA_CORE_NUMERIC_FLOAT_MATRIX_H
#define HETPCA_CORE_NUMERIC_FLOAT_MATRIX_H

#include <vector>

#include "core/numeric/dense.h"
#include "core/parallel/monitor.h"

namespace hetpca {

/// A random matrix in single precision, row by row. Lanczos on it is bound by memory traffic, and
/// its rounding is far below Monte Carlo error.
class FloatMatrix {
 public:
  /// Keeps its memory from one trial to the next. The caller then writes every cell.
  void reshape(Index rows, Index columns);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  float* row(Index i) { return cells_.data() + i * stride_; }
  const float* row(Index i) const { return cells_.data() + i * stride_; }

  /// Y' diag(weight) Y times each of `vectors`, reading Y once.
  Matrix gram_times(const MatrixRef& vectors, const Array& weight, Monitor& monitor) const;

 private:
  Index rows_ = 0, columns_ = 0, stride_ = 0;
  std::vector<float> cells_;
};

}  // namespace hetpca

#endif
