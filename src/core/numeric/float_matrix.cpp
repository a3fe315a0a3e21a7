#include "core/numeric/float_matrix.h"

#include <algorithm>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// Rows summed in single precision before their sum joins the total in double.
constexpr Index kRowsPerSum = 128;

/// out += sum_r weight_r (y_r . v) y_r, for `Rows` rows.
template <int Rows>
HETPCA_INLINE void add_rows(const float* rows, Index stride, const double* weight, const float* v,
                            float* out) {
  Float8 sums[Rows] = {};
  for (Index j = 0; j < stride; j += 8) {
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) sums[r] += *lanes(rows + r * stride + j) * *lanes(v + j);
  }
  float along[Rows];
  HETPCA_UNROLL
  for (int r = 0; r < Rows; ++r) along[r] = static_cast<float>(weight[r]) * total(sums[r]);
  for (Index j = 0; j < stride; j += 8) {
    Float8 value = *lanes(out + j);
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) {
      // Memory would otherwise stand idle while these rows are read again from the cache.
      __builtin_prefetch(rows + (Rows + r) * stride + j);
      value += along[r] * *lanes(rows + r * stride + j);
    }
    *lanes(out + j) = value;
  }
}

}  // namespace

void FloatMatrix::reshape(Index rows, Index columns) {
  if (rows == rows_ && columns == columns_) return;
  rows_ = rows;
  columns_ = columns;
  stride_ = round_up(columns, 8);
  // Spare rows keep the prefetched addresses inside the allocation.
  cells_.assign((rows + (rows < 4 ? 1 : 4)) * stride_, 0.0F);
}

Matrix FloatMatrix::gram_times(const MatrixRef& vectors, const Array& weight,
                               Monitor& monitor) const {
  Eigen::MatrixXf input = Eigen::MatrixXf::Zero(stride_, vectors.cols());
  input.topRows(columns_) = vectors.cast<float>();
  Eigen::MatrixXf partial(stride_, vectors.cols());
  Matrix out = Matrix::Zero(columns_, vectors.cols());
  for (Index first = 0; first < rows_; first += kRowsPerSum) {
    monitor.check();
    partial.setZero();
    const Index last = std::min(rows_, first + kRowsPerSum);
    for (Index i = first; i < last;) {
      const bool four = i + 4 <= last;
      for (Index b = 0; b < vectors.cols(); ++b) {
        const float* v = &input(0, b);
        float* sum = &partial(0, b);
        if (four) {
          vectorised([&] { add_rows<4>(row(i), stride_, &weight[i], v, sum); });
        } else {
          vectorised([&] { add_rows<1>(row(i), stride_, &weight[i], v, sum); });
        }
      }
      i += four ? 4 : 1;
    }
    out += partial.topRows(columns_).cast<double>();
  }
  return out;
}

}  // namespace hetpca
