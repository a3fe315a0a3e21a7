#include "core/fit/complete.h"

#include <algorithm>

#include "core/data/pair_product.h"
#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// Products with X'X lose the digits of eigenvalues below this share of the largest.
constexpr double kResolved = 1e-6;
/// Below this share of the whole sum of squares, what is left is rounding.
constexpr double kExhausted = 1e-27;
constexpr Index kMostRankInPairs = 12;

bool has_tie(const Vector& values) {
  const Index gaps = values.size() - 1;
  return (values.tail(gaps).array() > (1 - kResolved) * values.head(gaps).array()).any();
}

Decomposition leading_axes(Cells& cells, Index rank, double tolerance) {
  const Side side = cells.shorter();
  const Array ones = Array::Ones(cells.size(other(side)));
  Decomposition out{{Vector(0), Matrix(cells.size(kColumns), 0)},
                    cells.times(side, ones.matrix(), kSquares).sum()};
  if (rank == 0) return out;
  const auto solve = [&](Index block) {
    return leading_eigenpairs(
        [&](const MatrixRef& vectors) {
          return block <= 2 ? gram_times_pair(cells, vectors) : cells.gram_times(vectors, ones);
        },
        Matrix::Zero(cells.size(side), std::min(block, cells.size(side))), rank, {tolerance, 5000});
  };
  // Two vectors at a time is fastest at low rank. They find two copies of a repeated eigenvalue,
  // but only a full block is sure to find the others.
  if (rank <= kMostRankInPairs) out.axes = solve(2);
  if (rank > kMostRankInPairs || has_tie(out.axes.values)) out.axes = solve(round_up(rank, 4));
  if (side == kRows) {
    out.axes.vectors = cells.times(kColumns, out.axes.vectors);
    orthonormalise(out.axes.vectors, 0, rank);
  }
  out.remainder -= out.axes.values.sum();
  return out;
}

/// The data less their projection on `axes`.
Matrix deflate(Cells& cells, const MatrixRef& axes) {
  Matrix rest = product(cells.times(kRows, axes), axes.transpose());
  for (Index j = 0; j < rest.cols(); ++j) {
    for (Index i = 0; i < rest.rows(); ++i) rest(i, j) = cells.column(j)[i] - rest(i, j);
  }
  return rest;
}

}  // namespace

// Columns in very different units give eigenvalues that span many decades. The large ones are then
// taken out of the data, and the rest found again from what is left.
Decomposition decompose(Cells& cells, Index rank, double tolerance) {
  Decomposition out = leading_axes(cells, rank, tolerance);
  Vector& values = out.axes.values;
  const double whole = out.remainder + values.sum();
  const bool has_remainder = rank < cells.size(cells.shorter());
  for (Index done = 0; done < rank;) {
    const double resolved = kResolved * values[done];
    while (done < rank && values[done] >= resolved) ++done;
    if (done == rank && (out.remainder >= resolved || !has_remainder)) break;
    const Matrix rest = deflate(cells, out.axes.vectors.leftCols(done));
    if (rest.squaredNorm() <= kExhausted * whole) {
      values.tail(rank - done).setZero();
      out.remainder = 0;
      break;
    }
    Cells left(DataView(rest.data(), rest.rows(), rest.cols()), unchanged_columns(rest.cols()),
               cells.team());
    const Decomposition small = leading_axes(left, rank - done, tolerance);
    values.tail(rank - done) = small.axes.values;
    out.axes.vectors.rightCols(rank - done) = small.axes.vectors;
    orthonormalise(out.axes.vectors, done, rank);
    out.axes.converged = out.axes.converged && small.axes.converged;
    out.remainder = small.remainder;
  }
  out.remainder = std::max(out.remainder, 0.0);
  return out;
}

}  // namespace hetpca
