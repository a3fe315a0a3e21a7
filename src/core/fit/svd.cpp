#include "core/fit/svd.h"

#include "core/data/spectrum.h"
#include "core/fit/posterior.h"

namespace hetpca {
namespace {

/// Products with X'X lose the digits of eigenvalues below this share of the largest.
constexpr double kResolved = 1e-6;
/// Below this share of the whole sum of squares, what is left is rounding.
constexpr double kExhausted = 1e-27;
constexpr int kMostSteps = 5000;
/// A table is large if its Gram matrix would take this many multiplications, or about half a
/// second.
constexpr double kLargeGram = 1e10;

/// How hard Lanczos works. More vectors in a `block` save passes. The values past the rank need no
/// vectors, and their error is about the square of `next_tolerance`.
struct Effort {
  Index block;
  double tolerance, next_tolerance;
};

// Further digits are cheap in a small table. In a large one the next values get only the axes'
// passes, which leave those of noise about 2% low.
Effort effort_for(const Cells& cells, double tolerance) {
  if (cells.is_streamed()) return {32, square(tolerance), 1e-2};
  if (cells.is_implicit()) return {8, square(tolerance), 1e-4};
  const double gram = cells.cells_per_pass() * static_cast<double>(cells.size(cells.shorter()));
  return gram > kLargeGram ? Effort{12, tolerance, 0.2} : Effort{4, square(tolerance), 1e-4};
}

/// Whether some value occurs `block` times, so that Lanczos may have missed more copies of it.
bool fills_a_block(const Vector& values, Index block) {
  const Index runs = values.size() - (block - 1);
  return runs > 0 &&
         (values.tail(runs).array() > (1 - kResolved) * values.head(runs).array()).any();
}

Decomposition leading_axes(Cells& cells, const LineWeights& weight, double whole, Index rank,
                           Index extra, double tolerance) {
  const Index count = std::min(rank + extra, cells.size(cells.shorter()));
  Decomposition out{{Vector(0), Matrix(cells.size(kColumns), 0)}, whole};
  if (count == 0) return out;
  const Effort effort = effort_for(cells, tolerance);
  const LanczosLimits limits{effort.tolerance, kMostSteps, rank, effort.next_tolerance};
  Eigenpairs found = leading_spectrum(cells, weight, {count, effort.block, limits});
  if (fills_a_block(found.values, effort.block)) {
    found = leading_spectrum(cells, weight, {count, round_up(count, 4), limits});
  }
  out.next = found.values.tail(count - rank);
  out.axes = {found.values.head(rank), found.vectors.leftCols(rank), found.converged};
  if (cells.shorter() == kRows) {
    out.axes.vectors = scaled_axes(cells, weight, out.axes);
    orthonormalise(out.axes.vectors, 0, rank);
  }
  out.remainder -= out.axes.values.sum();
  return out;
}

/// The data less their projection on `axes`.
Cells deflate(Cells& cells, const MatrixRef& axes) {
  Matrix scores = Matrix::Zero(padded(cells.size(kRows)), axes.cols());
  scores.topRows(cells.size(kRows)) = cells.times(kRows, axes);
  return cells.less({scores, axes});
}

}  // namespace

// Columns in very different units give eigenvalues that span many decades. The large ones are then
// taken out of the data, and the rest found again from what is left.
Decomposition decompose(Cells& cells, const LineWeights& weight, double whole, Index rank,
                        Index extra, double tolerance) {
  Decomposition out = leading_axes(cells, weight, whole, rank, extra, tolerance);
  Vector& values = out.axes.values;
  const bool has_remainder = rank < cells.size(cells.shorter());
  for (Index done = 0; done < rank;) {
    const double resolved = kResolved * values[done];
    while (done < rank && values[done] >= resolved) ++done;
    if (done == rank && (out.remainder >= resolved || !has_remainder)) break;
    Cells left = deflate(cells, out.axes.vectors.leftCols(done));
    const double squares = energy(left, weight);
    if (squares <= kExhausted * whole) {
      values.tail(rank - done).setZero();
      out.next.setZero();
      out.remainder = 0;
      break;
    }
    const Decomposition small =
        leading_axes(left, weight, squares, rank - done, out.next.size(), tolerance);
    values.tail(rank - done) = small.axes.values;
    out.axes.vectors.rightCols(rank - done) = small.axes.vectors;
    orthonormalise(out.axes.vectors, done, rank);
    out.axes.converged = out.axes.converged && small.axes.converged;
    out.remainder = small.remainder;
    out.next = small.next;
  }
  out.remainder = std::max(out.remainder, 0.0);
  return out;
}

}  // namespace hetpca
