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

using Operand = Strided<double>;

Operand operand(const MatrixRef& a) { return {a.data(), 1, a.outerStride()}; }

/// The part of a product that the registers hold: `Vectors` vectors of rows from row i, and
/// `Columns` columns from column j.
template <class Wide, int Vectors, int Columns, class Number>
HETPCA_INLINE void write_block(const Product<Number>& of, Index i, Index j, Number* out) {
  typename Wide::Value sum[Columns][Vectors] = {};
  Strided<Number> a = of.a.at(i, 0);
  Strided<Number> b = of.b.at(0, j);
  for (Index l = of.depth; l > 0; --l, a.first += a.column_step, b.first += b.row_step) {
    HETPCA_UNROLL
    for (int c = 0; c < Columns; ++c) {
      HETPCA_UNROLL
      for (int v = 0; v < Vectors; ++v)
        sum[c][v] += b.first[c * b.column_step] * *Wide::at(a.first + v * Wide::kCount);
    }
  }
  HETPCA_UNROLL
  for (int c = 0; c < Columns; ++c) {
    HETPCA_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      auto* to = Wide::at(out + (j + c) * of.rows + i + v * Wide::kCount);
      *to = of.adds ? sum[c][v] + *to : sum[c][v];
    }
  }
}

/// Takes as many whole blocks of rows as there are from row i to row `end`, and gives the next row.
template <class Wide, int Vectors, class Number>
HETPCA_INLINE Index write_rows(const Product<Number>& of, Index i, Index end, Number* out) {
  // AVX2 has 16 registers, and AVX-512 has 32.
  constexpr int kColumns = sizeof(typename Wide::Value) == 64 || Vectors == 1 ? 8 : 12 / Vectors;
  for (constexpr Index kBlock = Vectors * Wide::kCount; i + kBlock <= end; i += kBlock) {
    const Index columns = of.is_lower ? i + kBlock : of.columns;
    Index j = 0;
    for (; j + kColumns <= columns; j += kColumns)
      write_block<Wide, Vectors, kColumns>(of, i, j, out);
    for (; j + 3 <= columns; j += 3) write_block<Wide, Vectors, 3>(of, i, j, out);
    for (; j < columns; ++j) write_block<Wide, Vectors, 1>(of, i, j, out);
  }
  return i;
}

template <class Doubles, class Number>
HETPCA_INLINE void write_product(const Product<Number> of, Number* out) {
  using Wide = AsWideAs<Number, Doubles>;
  Index i = 0;
  // With one column, only more rows give the sums that can be worked on side by side.
  for (; of.columns == 1 && i + 8 * Wide::kCount <= of.rows; i += 8 * Wide::kCount)
    write_block<Wide, 8, 1>(of, i, 0, out);
  i = write_rows<Wide, 3>(of, i, of.rows == 4 * Wide::kCount ? 0 : of.rows, out);
  i = write_rows<Wide, 2>(of, i, of.rows, out);
  i = write_rows<Wide, 1>(of, i, of.rows, out);
  if constexpr (Doubles::kCount > 4)
    i = write_rows<AsWideAs<Number, Lanes<4>>, 1>(of, i, of.rows, out);
  for (; i < of.rows; ++i) {
    for (Index j = 0; j < of.columns; ++j) {
      Number sum = of.adds ? out[j * of.rows + i] : 0;
      for (Index l = 0; l < of.depth; ++l) sum += *of.a.at(i, l).first * *of.b.at(l, j).first;
      out[j * of.rows + i] = sum;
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

void add_inner_product(Operand a, Operand b, Index depth, bool lower, Matrix& out) {
  for (Index l = 0; l < depth && out.size() > 0; l += kInnerDepth) {
    const Index count = std::min(kInnerDepth, depth - l);
    const auto add = [&](auto wide) {
      add_inner<decltype(wide)>(a.at(l, 0), b.at(l, 0), count, lower, out);
    };
    count < kWideDepth ? vectorised([&] { add(Lanes<4>()); }) : vectorised_widely(add);
  }
}

}  // namespace

template <class Number>
void Product<Number>::write_to(Number* out) const {
  for (Index l = 0; rows * columns > 0 && (l == 0 || l < depth); l += kOuterDepth) {
    const Product part{a.at(0, l),    b.at(l, 0), rows, columns, std::min(kOuterDepth, depth - l),
                       adds || l > 0, is_lower};
    vectorised_widely([&](auto wide) { write_product<decltype(wide)>(part, out); });
  }
}

template struct Product<double>;
template struct Product<float>;

Matrix product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out(a.rows(), b.cols());
  Product<double>{operand(a), operand(b), a.rows(), b.cols(), a.cols(), false}.write_to(out.data());
  return out;
}

Matrix cross_product(const MatrixRef& a, const MatrixRef& b) {
  Matrix out = Matrix::Zero(a.cols(), b.cols());
  add_inner_product(operand(a), operand(b), a.rows(), false, out);
  return out;
}

void add_outer_square(const MatrixRef& a, Matrix& sum) {
  Product<double>{operand(a), operand(a).transposed(), a.rows(), a.rows(), a.cols(), true, true}
      .write_to(sum.data());
}

void add_inner_square(const MatrixRef& a, Matrix& sum) {
  add_inner_product(operand(a), operand(a), a.rows(), true, sum);
}

}  // namespace hetpca
