#include "core/numeric/products.h"

#include <algorithm>

#include "core/numeric/simd.h"

namespace hetpca {
namespace {

/// Terms of a sum that are taken at a time, so that their operands stay in the cache.
constexpr Index kOuterDepth = 128;
constexpr Index kInnerDepth = 512;

struct Operand {
  const double* first;
  Index row_step, column_step;

  Operand at(Index i, Index j) const {
    return {first + i * row_step + j * column_step, row_step, column_step};
  }
};

Operand operand(const MatrixRef& a) { return {a.data(), 1, a.outerStride()}; }

/// out += a b, for `Vectors` * 4 rows and `Columns` columns.
template <int Vectors, int Columns>
HETPCA_INLINE void add_outer_block(Operand a, Operand b, Index depth, double* out, Index stride) {
  Double4 sum[Columns][Vectors] = {};
  for (Index l = 0; l < depth; ++l, a.first += a.column_step, b.first += b.row_step) {
    HETPCA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        sum[c][v] += b.first[c * b.column_step] * *lanes(a.first + v * 4L);
      }
    }
  }
  HETPCA_UNROLL
  for (int c = 0; c < Columns; ++c) {
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) *lanes(out + c * stride + v * 4L) += sum[c][v];
  }
}

template <int Vectors>
HETPCA_INLINE void add_outer_rows(Operand a, Operand b, Index depth, Index columns, double* out,
                                  Index stride) {
  Index j = 0;
  for (; j + 4 <= columns; j += 4) {
    add_outer_block<Vectors, 4>(a, b.at(0, j), depth, out + j * stride, stride);
  }
  for (; j < columns; ++j) add_outer_block<Vectors, 1>(a, b.at(0, j), depth, out + j * stride, 0);
}

HETPCA_INLINE void add_outer(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  const Index rows = out.rows();
  const auto columns = [&](Index end) { return lower ? end : out.cols(); };
  Index i = 0;
  for (; i + 12 <= rows; i += 12) {
    add_outer_rows<3>(a.at(i, 0), b, depth, columns(i + 12), out.data() + i, rows);
  }
  for (; i + 4 <= rows; i += 4) {
    add_outer_rows<1>(a.at(i, 0), b, depth, columns(i + 4), out.data() + i, rows);
  }
  for (; i < rows; ++i) {
    for (Index l = 0; l < depth; ++l) {
      for (Index j = 0; j < out.cols(); ++j) out(i, j) += *a.at(i, l).first * *b.at(l, j).first;
    }
  }
}

/// out += a' b, for `Left` columns of a and `Right` of b.
template <int Left, int Right>
HETPCA_INLINE void add_inner_block(Operand a, Operand b, Index depth, double* out, Index stride) {
  Double4 sum[Right][Left] = {};
  const Index whole = depth / 4 * 4;
  for (Index l = 0; l < whole; l += 4) {
    HETPCA_UNROLL
    for (int r = 0; r < Right; ++r) {
      HETPCA_UNROLL
      for (int c = 0; c < Left; ++c) {
        sum[r][c] +=
            *lanes(a.first + c * a.column_step + l) * *lanes(b.first + r * b.column_step + l);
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

template <int Right>
HETPCA_INLINE void add_inner_columns(Operand a, Operand b, Index depth, Index i, Index j,
                                     Matrix& out) {
  for (; i + 3 <= out.rows(); i += 3) {
    add_inner_block<3, Right>(a.at(0, i), b.at(0, j), depth, &out(i, j), out.rows());
  }
  for (; i < out.rows(); ++i) {
    add_inner_block<1, Right>(a.at(0, i), b.at(0, j), depth, &out(i, j), out.rows());
  }
}

HETPCA_INLINE void add_inner(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  Index j = 0;
  for (; j + 4 <= out.cols(); j += 4) add_inner_columns<4>(a, b, depth, lower ? j : 0, j, out);
  for (; j < out.cols(); ++j) add_inner_columns<1>(a, b, depth, lower ? j : 0, j, out);
}

void add_outer_product(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  for (Index l = 0; l < depth && out.size() > 0; l += kOuterDepth) {
    const Index count = std::min(kOuterDepth, depth - l);
    vectorised([&] { add_outer(a.at(0, l), b.at(l, 0), count, lower, out); });
  }
}

void add_inner_product(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  for (Index l = 0; l < depth && out.size() > 0; l += kInnerDepth) {
    const Index count = std::min(kInnerDepth, depth - l);
    vectorised([&] { add_inner(a.at(l, 0), b.at(l, 0), count, lower, out); });
  }
}

}  // namespace

Matrix product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out = Matrix::Zero(a.rows(), b.cols());
  add_outer_product(operand(a), operand(b), a.cols(), false, out);
  return out;
}

Matrix cross_product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out = Matrix::Zero(a.cols(), b.cols());
  add_inner_product(operand(a), operand(b), a.rows(), false, out);
  return out;
}

void add_outer_square(const MatrixRef& a, Matrix& sum) {
  add_outer_product(operand(a), {a.data(), a.outerStride(), 1}, a.cols(), true, sum);
}

void add_inner_square(const MatrixRef& a, Matrix& sum) {
  add_inner_product(operand(a), operand(a), a.rows(), true, sum);
}

}  // namespace hetpca
