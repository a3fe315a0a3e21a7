#include "core/fit/posterior.h"

#include <cmath>

namespace hetpca {
namespace {

constexpr Index kLinesPerItem = 512;

}  // namespace

Matrix unpack_triangle(const Vector& packed, Index size) {
  Matrix out(size, size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) out(i, j) = out(j, i) = packed[triangle(i, j)];
  }
  return out;
}

Vector pack_triangle(const Matrix& symmetric) {
  Vector out(triangle(symmetric.rows()));
  for (Index i = 0; i < symmetric.rows(); ++i)
    out.segment(triangle(i), i + 1) = symmetric.col(i).head(i + 1);
  return out;
}

Matrix pair_products(const MatrixRef& x, double off_diagonal) {
  Matrix out(x.rows(), triangle(x.cols()));
  for (Index i = 0; i < x.cols(); ++i) {
    for (Index j = 0; j <= i; ++j)
      out.col(triangle(i, j)) = (i == j ? 1 : off_diagonal) * x.col(i).cwiseProduct(x.col(j));
  }
  return out;
}

Index Covariances::size() const {
  if (basis.size() > 0) return basis.rows();
  return static_cast<Index>(std::sqrt(2 * static_cast<double>(entries.cols())));
}

MatrixRef Covariances::triangles(Range lines, Matrix& scratch) const {
  if (entries.size() == 0) return scratch = Matrix(padded(lines.count), 0);
  const auto some = entries.middleRows(lines.first, padded(lines.count));
  if (basis.size() == 0) return some;
  return scratch = product(some, pair_products(basis.transpose(), 1));
}

Matrix Covariances::matrix_of(const Vector& row) const {
  if (basis.size() == 0) return unpack_triangle(row, size());
  return product(basis * row.asDiagonal(), basis.transpose());
}

Moments moments(const Posterior& posterior, const Array& weight, Index size, Team& team) {
  const Matrix zero = Matrix::Zero(size, size);
  const Index uncertain = std::min(size, posterior.covariance.size());
  const Matrix& entries = posterior.covariance.entries;
  std::vector<Matrix> parts(divide_up(weight.size(), kLinesPerItem), zero);
  Matrix spreads(entries.cols(), parts.size());
  team.for_ranges(weight.size(), kLinesPerItem, [&](Range lines, int /*worker*/) {
    const Index item = lines.first / kLinesPerItem;
    const auto some = weight.segment(lines.first, lines.count);
    const auto means = posterior.mean.block(lines.first, 0, lines.count, size);
    add_inner_square((means.array().colwise() * some.sqrt().eval()).matrix(), parts[item]);
    if (uncertain > 0)
      spreads.col(item) =
          cross_product(entries.middleRows(lines.first, lines.count), some.matrix());
  });
  Moments sum{zero, zero};
  for (const Matrix& part : parts) sum.means += part;
  if (uncertain > 0) {
    sum.spread.topLeftCorner(uncertain, uncertain) =
        posterior.covariance.matrix_of(spreads.rowwise().sum()).topLeftCorner(uncertain, uncertain);
  }
  sum.means = sum.means.selfadjointView<Eigen::Lower>();
  return sum;
}

}  // namespace hetpca
