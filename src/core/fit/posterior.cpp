#include "core/fit/posterior.h"

#include <cmath>

namespace hetpca {
namespace {

constexpr Index kLinesPerItem = 2048;

}  // namespace

Array pad(const Array& values, double filler) {
  Array out = Array::Constant(padded(values.size()), filler);
  out.head(values.size()) = values;
  return out;
}

Matrix unpack_triangle(const Vector& packed, Index size) {
  Matrix out(size, size);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) out(i, j) = out(j, i) = packed[triangle(i, j)];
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
  Matrix pairs(size(), triangle(size()));
  for (Index i = 0; i < size(); ++i) {
    for (Index j = 0; j <= i; ++j) pairs.col(triangle(i, j)) = basis.row(i).cwiseProduct(basis.row(j));
  }
  return scratch = product(some, pairs);
}

std::vector<Matrix> Covariances::sums(Range lines, const MatrixRef& weights) const {
  std::vector<Matrix> out(weights.cols());
  if (entries.size() == 0) return out;
  const Matrix added = cross_product(entries.middleRows(lines.first, lines.count), weights);
  for (Index c = 0; c < weights.cols(); ++c) {
    out[c] = basis.size() == 0 ? unpack_triangle(added.col(c), size())
                               : product(basis * added.col(c).asDiagonal(), basis.transpose());
  }
  return out;
}

Moments moments(const Posterior& posterior, const Array& weight, Index size, Team& team) {
  const Matrix zero = Matrix::Zero(size, size);
  const Index uncertain = std::min(size, posterior.covariance.size());
  std::vector<Moments> parts(divide_up(weight.size(), kLinesPerItem), {zero, zero});
  team.for_each(static_cast<Index>(parts.size()), [&](Index item, int /*worker*/) {
    const Range lines{item * kLinesPerItem,
                      std::min(kLinesPerItem, weight.size() - item * kLinesPerItem)};
    const auto some = weight.segment(lines.first, lines.count);
    const Array root = some.sqrt();
    add_inner_square(
        (posterior.mean.block(lines.first, 0, lines.count, size).array().colwise() * root).matrix(),
        parts[item].means);
    parts[item].spread.topLeftCorner(uncertain, uncertain) =
        posterior.covariance.sums(lines, some.matrix())[0].topLeftCorner(uncertain, uncertain);
  });
  Moments sum{zero, zero};
  for (const Moments& part : parts) {
    sum.means += part.means;
    sum.spread += part.spread;
  }
  sum.means = sum.means.selfadjointView<Eigen::Lower>();
  return sum;
}

}  // namespace hetpca
