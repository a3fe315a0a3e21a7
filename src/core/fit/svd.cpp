#include "core/fit/svd.h"

#include "core/data/spectrum.h"
#include "core/fit/posterior.h"

namespace hetpca {
namespace {

/// Products with X'X lose the digits of eigenvalues below this share of the largest.
constexpr double kResolved = 1e-6;
/// Below this share of the whole sum of squares, what is left is rounding.
constexpr double kExhausted = 1e-27;
/// The next values need no vectors, and a value's error is about the square of this.
constexpr double kNextTolerance = 1e-4;
/// Each further digit of those would take some twenty passes over a file.
constexpr double kStreamedNextTolerance = 1e-2;
/// Where the Gram matrix would take this many multiplications, each digit takes as long as the
/// axes. The next values then get only the axes' passes or a few more, which leaves those of noise
/// 1% low.
constexpr double kLargeGram = 1e10;
constexpr double kLargeNextTolerance = 0.05;
constexpr Index kLargeBlock = 8;
double envd(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}
/// Vectors per step of Lanczos. More save steps, which pays where reaching a cell is the cost.
constexpr Index kBlock = 4;
constexpr Index kListedBlock = 8;
constexpr Index kStreamedBlock = 32;
constexpr int kMostSteps = 5000;

/// Whether some value occurs kBlock times, so that Lanczos may have missed more copies of it.
bool fills_a_block(const Vector& values) {
  const Index runs = values.size() - (kBlock - 1);
  return runs > 0 &&
         (values.tail(runs).array() > (1 - kResolved) * values.head(runs).array()).any();
}

Decomposition leading_axes(Cells& cells, const LineWeights& weight, double whole, Index rank,
                           Index extra, double tolerance) {
  const Index count = std::min(rank + extra, cells.size(cells.shorter()));
  Decomposition out{{Vector(0), Matrix(cells.size(kColumns), 0)}, whole};
  if (count == 0) return out;
  const bool streamed = cells.is_streamed();
  const bool is_large =
      !cells.is_implicit() &&
      cells.cells_per_pass() * static_cast<double>(cells.size(cells.shorter())) > kLargeGram;
  const double next_tolerance = streamed   ? kStreamedNextTolerance
                                : is_large ? kLargeNextTolerance
                                           : kNextTolerance;
  const LanczosLimits limits{is_large ? envd("T", tolerance) : tolerance, kMostSteps, rank,
                             is_large ? envd("NT", next_tolerance) : next_tolerance};
  const Index block = streamed              ? kStreamedBlock
                      : is_large            ? (Index)envd("B", kLargeBlock)
                      : cells.is_implicit() ? kListedBlock
                                            : kBlock;
  Eigenpairs found = leading_spectrum(cells, weight, {count, block, limits});
  if (fills_a_block(found.values)) {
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
