#include "core/numeric/products.h"

#include <algorithm>

#include "core/numeric/pack.h"

namespace hetpca {
namespace {

/// Terms of a sum that are taken at a time, so that their operands stay in the cache.
constexpr Index kOuterDepth = 128;
constexpr Index kInnerDepth = 512;
/// Shorter inner products are mostly their ragged ends, in wide vectors.
constexpr Index kWideDepth = 64;
/// From this size on a square repays the packing of its factor.
constexpr Index kPackedSize = 32;

struct Operand {
  const double* first;
  Index row_step, column_step;

  Operand at(Index i, Index j) const {
    return {first + i * row_step + j * column_step, row_step, column_step};
  }
};

Operand operand(const MatrixRef& a) { return {a.data(), 1, a.outerStride()}; }

/// out += a b, for `Vectors` vectors of rows, which lie `spacing` apart in a, and `Columns`
/// columns.
template <class Wide, int Vectors, int Columns>
HETPCA_INLINE void add_outer_block(Operand a, Operand b, Index depth, double* out, Index stride,
                                   Index spacing = Wide::kCount) {
  typename Wide::Value sum[Columns][Vectors] = {};
  for (Index l = 0; l < depth; ++l, a.first += a.column_step, b.first += b.row_step) {
    HETPCA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        sum[c][v] += b.first[c * b.column_step] * *Wide::at(a.first + v * spacing);
      }
    }
  }
  HETPCA_UNROLL
  for (int c = 0; c < Columns; ++c) {
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) *Wide::at(out + c * stride + v * Wide::kCount) += sum[c][v];
  }
}

/// Takes as many whole blocks of rows as there are from row i on, and gives the next row.
template <class Wide, int Vectors>
HETPCA_INLINE Index add_outer_rows(Operand a, Operand b, Index depth, bool lower, Index i,
                                   Eigen::Map<Matrix>& out) {
  for (constexpr Index kBlock = Vectors * Wide::kCount; i + kBlock <= out.rows(); i += kBlock) {
    const Index columns = lower ? i + kBlock : out.cols();
    Index j = 0;
    for (; j + 4 <= columns; j += 4)
      add_outer_block<Wide, Vectors, 4>(a.at(i, 0), b.at(0, j), depth, &out(i, j), out.rows());
    for (; j < columns; ++j)
      add_outer_block<Wide, Vectors, 1>(a.at(i, 0), b.at(0, j), depth, &out(i, j), 0);
  }
  return i;
}

template <class Wide>
HETPCA_INLINE void add_outer(Operand a, Operand b, Index depth, bool lower,
                             Eigen::Map<Matrix>& out) {
  const Index rows = out.rows();
  Index i = add_outer_rows<Wide, 3>(a, b, depth, lower, 0, out);
  i = add_outer_rows<Wide, 1>(a, b, depth, lower, i, out);
  if constexpr (Wide::kCount > 4) i = add_outer_rows<Lanes<4>, 1>(a, b, depth, lower, i, out);
  for (; i < rows; ++i) {
    for (Index l = 0; l < depth; ++l) {
      for (Index j = 0; j < out.cols(); ++j) out(i, j) += *a.at(i, l).first * *b.at(l, j).first;
    }
  }
}

/// out += a' b, for `Left` columns of a and `Right` of b.
template <class Wide, int Left, int Right>
HETPCA_INLINE void add_inner_block(Operand a, Operand b, Index depth, double* out, Index stride) {
  typename Wide::Value sum[Right][Left] = {};
  const Index whole = depth / Wide::kCount * Wide::kCount;
  for (Index l = 0; l < whole; l += Wide::kCount) {
    HETPCA_UNROLL
    for (int r = 0; r < Right; ++r) {
      HETPCA_UNROLL
      for (int c = 0; c < Left; ++c) {
        sum[r][c] +=
            *Wide::at(a.first + c * a.column_step + l) * *Wide::at(b.first + r * b.column_step + l);
      }
    }
  }
  HETPCA_UNROLL
  for (int r = 0; r < Right; ++r) {
    HETPCA_UNROLL
    for (int c = 0; c < Left; ++c) {
      double entry = total(sum[r][c]);
      for (Index l = whole; l < depth; ++l) entry += *a.at(l, c).first * *b.at(l, r).first;
      out[r * stride + c] += entry;
    }
  }
}

template <class Wide, int Right>
HETPCA_INLINE void add_inner_columns(Operand a, Operand b, Index depth, Index i, Index j,
                                     Matrix& out) {
  for (; i + 3 <= out.rows(); i += 3) {
    add_inner_block<Wide, 3, Right>(a.at(0, i), b.at(0, j), depth, &out(i, j), out.rows());
  }
  for (; i < out.rows(); ++i) {
    add_inner_block<Wide, 1, Right>(a.at(0, i), b.at(0, j), depth, &out(i, j), out.rows());
  }
}

template <class Wide>
HETPCA_INLINE void add_inner(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  Index j = 0;
  for (; j + 4 <= out.cols(); j += 4)
    add_inner_columns<Wide, 4>(a, b, depth, lower ? j : 0, j, out);
  for (; j < out.cols(); ++j) add_inner_columns<Wide, 1>(a, b, depth, lower ? j : 0, j, out);
}

Eigen::Map<Matrix> in_place(Matrix& x) { return {x.data(), x.rows(), x.cols()}; }

void add_outer_product(Operand a, Operand b, Index depth, bool lower, Eigen::Map<Matrix> out) {
  for (Index l = 0; l < depth && out.size() > 0; l += kOuterDepth) {
    const Index count = std::min(kOuterDepth, depth - l);
    vectorised_widely(
        [&](auto wide) { add_outer<decltype(wide)>(a.at(0, l), b.at(l, 0), count, lower, out); });
  }
}

void add_inner_product(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  for (Index l = 0; l < depth && out.size() > 0; l += kInnerDepth) {
    const Index count = std::min(kInnerDepth, depth - l);
    const auto add = [&](auto wide) {
      add_inner<decltype(wide)>(a.at(l, 0), b.at(l, 0), count, lower, out);
    };
    count < kWideDepth ? vectorised_widely<4>(add) : vectorised_widely(add);
  }
}

// Each vector's worth of columns is turned into a panel, row by row. Both factors are then read
// straight through, and no sum crosses the lanes.
template <class Wide>
HETPCA_INLINE void add_packed_square(Operand a, Index depth, double* panels, Matrix& out) {
  constexpr Index kWidth = Wide::kCount;
  const Index size = out.rows();
  for (Index j = 0; j < size; j += 4) {
    double* panel = panels + j / kWidth * kWidth * depth + j % kWidth;
    for (Index l = 0; l < depth; l += 4)
      transpose_four(a.at(l, j).first, a.column_step, panel + l * kWidth, kWidth);
  }
  const auto add_rows = [&](auto vectors, Index i) {
    for (Index j = 0; j < i + vectors() * kWidth; j += kWidth) {
      add_outer_block<Wide, vectors(), kWidth>({panels + i * depth, 1, kWidth},
                                               {panels + j * depth, kWidth, 1}, depth, &out(i, j),
                                               size, kWidth * depth);
    }
  };
  Index i = 0;
  for (; (size - i) % (3 * kWidth) != 0; i += kWidth) add_rows(std::integral_constant<int, 1>(), i);
  for (; i < size; i += 3 * kWidth) add_rows(std::integral_constant<int, 3>(), i);
}

}  // namespace

Matrix product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out = Matrix::Zero(a.rows(), b.cols());
  add_outer_product(operand(a), operand(b), a.cols(), false, in_place(out));
  return out;
}

Matrix cross_product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out = Matrix::Zero(a.cols(), b.cols());
  add_inner_product(operand(a), operand(b), a.rows(), false, out);
  return out;
}

void add_outer_square(const MatrixRef& a, Matrix& sum) {
  add_outer_product(operand(a), {a.data(), a.outerStride(), 1}, a.cols(), true, in_place(sum));
}

void add_outer_product(const MatrixRef& a, const MatrixRef& b, double* sum) {
  add_outer_product(operand(a), {b.data(), b.outerStride(), 1}, a.cols(), false,
                    {sum, a.rows(), b.rows()});
}

void add_inner_square(const MatrixRef& a, Matrix& sum) {
  if (a.cols() < kPackedSize || a.cols() % kPackSize != 0 || a.rows() % 4 != 0) {
    add_inner_product(operand(a), operand(a), a.rows(), true, sum);
    return;
  }
  PackStore panels(a.cols() / kPackSize * std::min(kOuterDepth, a.rows()));
  for (Index l = 0; l < a.rows(); l += kOuterDepth) {
    const Index count = std::min(kOuterDepth, a.rows() - l);
    vectorised_widely([&](auto wide) {
      add_packed_square<decltype(wide)>(operand(a).at(l, 0), count, panels.packs().data(0), sum);
    });
  }
}

}  // namespace hetpca
