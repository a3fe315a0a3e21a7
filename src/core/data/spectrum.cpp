#include "core/data/spectrum.h"

#include <cmath>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Up to this size a full eigendecomposition is about as fast as Lanczos.
constexpr Index kMostDirect = 64;
/// Reading a cell into a tile takes as long as this many multiplications.
constexpr double kCostOfReading = 8;
/// Reading a cell from a file takes as long as its part in a Gram matrix of this size.
constexpr double kMostStreamedGram = 500;

/// Whether forming the Gram matrix takes less time than Lanczos would on the cells.
bool gram_pays(const Cells& cells, const SpectrumRequest& request) {
  const auto side = static_cast<double>(cells.size(cells.shorter()));
  const auto block = static_cast<double>(round_up(request.block, 4));
  // In a bulk of noise, Lanczos takes about five steps for each digit of its roughest pairs.
  const LanczosLimits& limits = request.limits;
  const double digits =
      -std::log10(limits.exact < request.count ? limits.rough_tolerance : limits.tolerance);
  const double steps =
      std::min<double>(limits.steps, 5 * digits + 2 * static_cast<double>(request.count) / block);
  if (cells.is_implicit()) {
    return side <= std::max(steps * block, cells.is_streamed() ? kMostStreamedGram : 0);
  }
  return side * static_cast<double>(cells.size(cells.longer())) * (side / 2 + kCostOfReading) <=
         steps * 2 * (block + kCostOfReading) * cells.cells_per_pass();
}

/// A strip as a zero-filled matrix, with both sides padded to a multiple of 8.
void read_strip(const Cells& cells, Range rows, Range columns, Matrix& out) {
  out.setZero(round_up(rows.count, 8), round_up(columns.count, 8));
  cells.walk(rows, columns, [&](const Run& run) {
    double* column = &out(0, run.column - columns.first);
    for (Index t = 0; run.weights != nullptr && t < run.count; ++t) run.values[t] *= run.weights[t];
    if (run.offsets == nullptr) {
      vectorised([&] { zero_gaps(run.values, run.padded()); });
      std::copy_n(run.values, run.count, column + (run.first - rows.first));
      return;
    }
    for (Index t = 0; t < run.count; ++t) column[run.row(t) - rows.first] = run.values[t];
  });
}

}  // namespace

std::vector<Matrix> partial_grams(const Cells& cells, const Array& weight, Index parts) {
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  std::vector<Matrix> sums(parts);
  cells.team().for_each(parts, [&](Index part, int /*worker*/) {
    Matrix sum = Matrix::Zero(padded(n), padded(n));
    Matrix some;
    for (Index first = d * part / parts, end = d * (part + 1) / parts; first < end;
         first += kStrip) {
      const Range columns{first, std::min(kStrip, end - first)};
      read_strip(cells, {0, n}, columns, some);
      some.leftCols(columns.count).array().rowwise() *=
          weight.segment(first, columns.count).sqrt().eval().transpose();
      add_outer_square(some, sum);
    }
    sums[part] = sum.topLeftCorner(n, n).selfadjointView<Eigen::Lower>();
  });
  return sums;
}

Matrix gram_matrix(const Cells& cells, const Array& weight) {
  const Index size = cells.size(cells.shorter());
  if (cells.is_implicit()) return Cells(cells).gram_times(Matrix::Identity(size, size), weight);
  const bool tall = cells.longer() == kRows;
  const Index room = round_up(size, 8);
  std::vector<Matrix> sums(cells.pieces(size));
  std::vector<Matrix> strips(sums.size());
  cells.for_each_strip(cells.pieces(size), [&](Index piece, Range rows, Range columns) {
    if (sums[piece].size() == 0) sums[piece].setZero(room, room);
    Matrix& strip = strips[piece];
    read_strip(cells, rows, columns, strip);
    const Range lines = tall ? rows : columns;
    const Array root = weight.segment(lines.first, lines.count).sqrt();
    if (tall) {
      if ((root != 1).any()) strip.topRows(rows.count).array().colwise() *= root;
      add_inner_square(strip, sums[piece]);
    } else {
      if ((root != 1).any()) strip.leftCols(columns.count).array().rowwise() *= root.transpose();
      add_outer_square(strip, sums[piece]);
    }
  });
  Matrix& sum = sums[0];
  cells.team().for_each(room / 8, [&](Index item, int /*worker*/) {
    const Index j = 8 * item;
    for (std::size_t piece = 1; piece < sums.size(); ++piece)
      sum.block(j, j, room - j, 8) += sums[piece].block(j, j, room - j, 8);
    sum.block(j, j, 8, 8) = Matrix(sum.block(j, j, 8, 8).selfadjointView<Eigen::Lower>());
    sum.block(j, j + 8, 8, room - j - 8) = sum.block(j + 8, j, room - j - 8, 8).transpose();
  });
  return sum.topLeftCorner(size, size);
}

Eigenpairs leading_spectrum(Cells& cells, const LineWeights& weight,
                            const SpectrumRequest& request) {
  const Index size = cells.size(cells.shorter());
  const Vector root = weight[cells.shorter()].sqrt();
  const Array& across = weight[cells.longer()];
  const Vector diagonal =
      request.diagonal.size() > 0 ? Vector(request.diagonal) : Vector::Zero(size);
  const Matrix start = Matrix::Zero(size, std::min(request.block, size));
  if (!gram_pays(cells, request)) {
    const auto apply = [&](const MatrixRef& vectors) -> Matrix {
      return root.asDiagonal() * cells.gram_times(root.asDiagonal() * vectors, across) -
             diagonal.asDiagonal() * vectors;
    };
    return leading_eigenpairs(apply, start, request.count, request.limits);
  }
  Matrix gram = gram_matrix(cells, across);
  if ((root.array() != 1).any()) gram = root.asDiagonal() * gram * root.asDiagonal();
  gram.diagonal() -= diagonal;
  if (size <= std::max(kMostDirect, 4 * request.count)) {
    const Eigenpairs all = symmetric_eigen(gram);
    return {all.values.head(request.count).cwiseMax(0.0), all.vectors.leftCols(request.count)};
  }
  const auto apply = [&](const MatrixRef& vectors) {
    Matrix image(size, vectors.cols());
    cells.team().for_ranges(size, kStrip, [&](Range lines, int /*worker*/) {
      image.middleRows(lines.first, lines.count) =
          cross_product(gram.middleCols(lines.first, lines.count), vectors);
    });
    return image;
  };
  return leading_eigenpairs(apply, start, request.count, request.limits);
}

Matrix scaled_axes(Cells& cells, const LineWeights& weight, const Eigenpairs& spectrum) {
  if (cells.shorter() == kColumns) {
    return spectrum.vectors * spectrum.values.cwiseSqrt().asDiagonal();
  }
  const Matrix left = spectrum.vectors.array().colwise() * weight[kRows].sqrt();
  return cells.times(kColumns, left).array().colwise() * weight[kColumns].sqrt();
}

Array weighted_squares(Cells& cells, const LineWeights& weight, Side side) {
  const Array& across = weight[other(side)];
  return weight[side] * ((across == 1).all() ? cells.squares(side)
                                             : Array(cells.times(side, across.matrix(), kSquares)));
}

double energy(Cells& cells, const LineWeights& weight) {
  return weighted_squares(cells, weight, (weight[kRows] == 1).all() ? kColumns : cells.shorter())
      .sum();
}

}  // namespace hetpca
