#include "core/fit/predictor.h"

#include <utility>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// `Count` packs of rows, from `rows` on, times one column's vector.
template <int Count>
HETPCA_INLINE void predict_packs(const double* rows, Index stride, const double* column,
                                 Index column_stride, Index size, double* out) {
  Pack sums[Count] = {};
  for (Index c = 0; c < size; ++c, rows += stride, column += column_stride) {
    HETPCA_UNROLL
    for (int p = 0; p < Count; ++p) sums[p] = sums[p] + *column * load(rows + p * kPackSize);
  }
  HETPCA_UNROLL
  for (int p = 0; p < Count; ++p) store(sums[p], out + p * kPackSize);
}

HETPCA_INLINE void predict_run(const Matrix& rows, const Matrix& columns, const Run& run,
                               double* out) {
  const double* first = &rows(run.first, 0);
  const double* column = &columns(run.column, 0);
  Index t = 0;
  for (; t + 4 * kPackSize <= run.padded(); t += 4 * kPackSize) {
    predict_packs<4>(first + t, rows.rows(), column, columns.rows(), rows.cols(), out + t);
  }
  for (; t < run.count; t += kPackSize) {
    predict_packs<1>(first + t, rows.rows(), column, columns.rows(), rows.cols(), out + t);
  }
}

/// Each line's triangle of E[h h'], with the entries off the diagonal times `off_diagonal`.
Matrix moment_table(const Posterior& side, double off_diagonal) {
  const Index size = side.mean.cols();
  Matrix scratch;
  const MatrixRef spread = side.covariance.triangles({0, side.mean.rows()}, scratch);
  Matrix table(side.mean.rows(), triangle(size));
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const double factor = i == j ? 1 : off_diagonal;
      const auto means = side.mean.col(i).cwiseProduct(side.mean.col(j));
      if (triangle(i, j) < spread.cols()) {
        table.col(triangle(i, j)) = factor * (means + spread.col(triangle(i, j)));
      } else {
        table.col(triangle(i, j)) = factor * means;
      }
    }
  }
  return table;
}

}  // namespace

Predictor::Predictor(Matrix rows, Matrix columns)
    : tables_(std::make_shared<const std::array<Matrix, 2>>(
          std::array<Matrix, 2>{std::move(rows), std::move(columns)})) {}

void Predictor::at(const Run& run, double* out) const {
  const Matrix& rows = (*tables_)[kRows];
  const Matrix& columns = (*tables_)[kColumns];
  if (run.offsets == nullptr && rows.cols() > 0) {
    vectorised([&] { predict_run(rows, columns, run, out); });
    return;
  }
  std::fill_n(out, run.padded(), 0.0);
  for (Index c = 0; c < rows.cols(); ++c) {
    const double* entry = &rows(run.first, c);
    const double factor = columns(run.column, c);
    for (Index t = 0; t < run.count; ++t) out[t] += factor * entry[run.offsets[t]];
  }
}

Predictor second_moments(const Posterior& rows, const Posterior& columns) {
  return {moment_table(rows, 1), moment_table(columns, 2)};
}

Predict predictions(const Posterior& rows, const Posterior& columns,
                    const std::array<Array, 2>& variance) {
  return [mean = Predictor(rows.mean, columns.mean), second = second_moments(rows, columns),
          &variance](Reading& cells) {
    const Run& run = cells.run;
    mean.at(run, cells.mean);
    second.at(run, cells.doubt);
    vectorised([&] {
      for (Index i = 0; i < run.padded(); i += kPackSize) {
        const Pack m = load(cells.mean + i);
        store(larger(load(cells.doubt + i) - m * m, pack_of(0)), cells.doubt + i);
        store(variance[kColumns][run.column] * load(&variance[kRows][run.first + i]),
              cells.noise + i);
      }
    });
  };
}

Cells residual_view(const Cells& cells, const Predictor& mean) {
  return cells.mapped([mean](const Run& run) {
    alignas(64) double predicted[kRun];
    mean.at(run, predicted);
    vectorised([&] { add_scaled(-1, predicted, run.values, run.padded()); });
  });
}

}  // namespace hetpca
