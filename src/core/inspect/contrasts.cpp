#include <algorithm>
#include <cmath>

#include "core/data/columns.h"
#include "core/inspect/constraints.h"
#include "core/numeric/dense.h"
#include "core/numeric/products.h"

namespace hetpca {
namespace {

/// So many other columns show which contrasts matter.
constexpr Index kMostColumnsFollowed = 300;
constexpr Index kUnknownLevel = -1;

/// Rows with no 1 in the set have a level too, which comes last.
std::vector<Index> levels_of_rows(const DataView& x, const std::vector<Index>& set) {
  const auto count = static_cast<Index>(set.size());
  std::vector<Index> level(x.rows(), count);
  for (Index l = 0; l < count; ++l) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double cell = x(i, set[l]);
      if (cell == 1) level[i] = l;
      if (std::isnan(cell) && level[i] == count) level[i] = kUnknownLevel;
    }
  }
  return level;
}

/// By level, the weighted sums of some other columns, each standardised.
Matrix sums_by_level(const DataView& x, const std::vector<Index>& set,
                     const std::vector<Index>& level, const Array& weight) {
  const Index followed = set.size() > 1 ? std::min(x.cols(), kMostColumnsFollowed) : 0;
  Matrix sums = Matrix::Zero(static_cast<Index>(set.size()) + 1, followed);
  for (Index c = 0; c < followed; ++c) {
    const Index j = c * x.cols() / followed;
    const Description column = describe(x.col(j).data(), x.rows());
    if (!(column.spread > 0) || std::count(set.begin(), set.end(), j) > 0) continue;
    for (Index i = 0; i < x.rows(); ++i) {
      if (level[i] == kUnknownLevel || std::isnan(x(i, j))) continue;
      sums(level[i], c) += weight[i] * (x(i, j) - column.mean) / column.spread;
    }
  }
  return sums;
}

// With r the roots of the levels' shares, the contrasts are u / r for orthonormal u that are
// orthogonal to r. Those u are the eigenvectors of P + P C C' P, with P = I - r r', and C the
// covariances of the other columns with the dummies over r.
Matrix level_values(const Array& share, const Matrix& covariances) {
  const Vector root = share.sqrt();
  const Vector inverse = (share > 0).select(root.array().inverse(), 0);
  Matrix plane = -product(root, root.transpose());
  plane.diagonal().array() += (share > 0).cast<double>();
  const Matrix followed = product(plane, inverse.asDiagonal() * covariances);
  const Eigenpairs pairs = symmetric_eigen(plane + product(followed, followed.transpose()));
  Matrix values = inverse.asDiagonal() * pairs.vectors.leftCols(share.size() - 1);
  values.rightCols((share == 0).count()).setZero();
  return values;
}

}  // namespace

Contrasts to_contrasts(const DataView& x, const std::vector<std::vector<Index>>& sets,
                       const Array& weight) {
  Contrasts out{x, {}};
  for (const std::vector<Index>& set : sets) {
    const auto count = static_cast<Index>(set.size());
    const std::vector<Index> level = levels_of_rows(x, set);
    Array share = Array::Zero(count + 1);
    for (Index i = 0; i < x.rows(); ++i) {
      if (level[i] != kUnknownLevel) share[level[i]] += weight[i];
    }
    const double all = share.sum();
    share /= all;
    const Matrix values = level_values(share, sums_by_level(x, set, level, weight) / all);
    for (Index c = 0; c < count; ++c) {
      for (Index i = 0; i < x.rows(); ++i)
        out.x(i, set[c]) = level[i] == kUnknownLevel ? kNaN : values(level[i], c);
    }
    out.covariances.emplace_back((share.matrix().asDiagonal() * values).topRows(count));
  }
  return out;
}

}  // namespace hetpca
