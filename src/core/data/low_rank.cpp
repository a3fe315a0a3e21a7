#include "core/data/low_rank.h"

#include <utility>

#include "core/numeric/products.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  const Index lines = std::min(left.rows(), right.rows());
  Matrix out(lines, left.cols() + right.cols());
  out.leftCols(left.cols()) = left.topRows(lines);
  out.rightCols(right.cols()) = right.topRows(lines);
  return out;
}

}  // namespace

LowRank::LowRank(Matrix rows, Matrix columns)
    : tables_(std::make_shared<const std::array<Matrix, 2>>(
          std::array<Matrix, 2>{std::move(rows), std::move(columns)})) {}

void LowRank::at(const Run& run, double* out) const {
  const Matrix& rows = (*tables_)[kRows];
  const Matrix& columns = (*tables_)[kColumns];
  if (run.offsets == nullptr && rows.cols() > 0) {
    const Strided<double> own{&rows(run.first, 0), 1, rows.rows()};
    const Strided<double> column{&columns(run.column, 0), columns.rows(), 0};
    Product<double>{own, column, run.padded(), 1, rows.cols(), false}.write_to(out);
    return;
  }
  std::fill_n(out, run.padded(), 0.0);
  for (Index c = 0; c < rows.cols(); ++c) {
    const double* entry = &rows(run.first, c);
    const double factor = columns(run.column, c);
    for (Index t = 0; t < run.count; ++t) out[t] += factor * entry[run.offsets[t]];
  }
}

VisitRun LowRank::subtraction() const {
  return [*this](const Run& run) {
    alignas(64) double numbers[kRun];
    at(run, numbers);
    vectorised([&] { add_scaled(-1, numbers, run.values, run.padded()); });
  };
}

LowRank LowRank::operator+(const LowRank& more) const {
  return {side_by_side(vectors(kRows), more.vectors(kRows)),
          side_by_side(vectors(kColumns), more.vectors(kColumns))};
}

VisitRun scaling(const Array& rows, const Array& columns) {
  return [factor = LowRank(rows, columns)](const Run& run) {
    alignas(64) double factors[kRun];
    factor.at(run, factors);
    Eigen::Map<Array>(run.values, run.count) *= Eigen::Map<Array>(factors, run.count);
  };
}

}  // namespace hetpca
