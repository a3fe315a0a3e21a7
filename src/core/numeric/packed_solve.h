#ifndef HETPCA_CORE_NUMERIC_PACKED_SOLVE_H
#define HETPCA_CORE_NUMERIC_PACKED_SOLVE_H

#include "core/numeric/pack.h"

// Eight positive definite systems at a time. One sum at a time would wait on each multiplication,
// so the cubic loops take four rows together.
namespace hetpca {

/// Eliminates columns `from` to `to` - 1 from rows i to i + Rows - 1, leaving L D in them.
template <int Rows, class P>
HETPCA_INLINE void eliminate(PacksOf<P> a, Index i, Index from, Index to) {
  for (Index j = from; j < to; ++j) {
    P entry[Rows];
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) entry[r] = a[triangle(i + r, j)];
    for (Index l = 0; l < j; ++l) {
      const P multiplier = a[triangle(j, l)];
      HETPCA_UNROLL
      for (int r = 0; r < Rows; ++r) entry[r] = entry[r] - a[triangle(i + r, l)] * multiplier;
    }
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) a.set(triangle(i + r, j), entry[r]);
  }
}

/// Factors the leading `size` rows of a triangle as L D L' in place, leaving 1 / D on the diagonal.
/// Pivots are held above `least`, and above the rounding in their diagonal entry.
template <class P>
HETPCA_INLINE void factor(PacksOf<P> a, Index size, double least) {
  const Index odd = size % 4;
  for (Index i = 0, done = 1; i < size; ++i) {
    if (i >= odd && (i - odd) % 4 == 0 && i > 1) eliminate<4>(a, i, 1, done = i);
    eliminate<1>(a, i, done, i);
    const Index row = triangle(i);
    P pivot = a[row + i];
    const P lowest = larger(1e-15 * pivot, pack_of<P>(least));
    for (Index j = 0; j < i; ++j) {
      const P entry = a[row + j];
      const P multiplier = entry * a[triangle(j, j)];
      pivot = pivot - entry * multiplier;
      a.set(row + j, multiplier);
    }
    a.set(row + i, inverse(larger(pivot, lowest)));
  }
}

/// Solves L D L' x = b in place.
template <class P>
HETPCA_INLINE void solve(PacksOf<P> factored, Index size, PacksOf<P> x) {
  for (Index i = 1; i < size; ++i) {
    P entry = x[i];
    for (Index j = 0; j < i; ++j) entry = entry - factored[triangle(i, j)] * x[j];
    x.set(i, entry);
  }
  for (Index i = size; i-- > 0;) {
    P entry = x[i] * factored[triangle(i, i)];
    for (Index j = i + 1; j < size; ++j) entry = entry - factored[triangle(j, i)] * x[j];
    x.set(i, entry);
  }
}

/// y -= S x over rows i to i + 3 and columns `from` to i - 1 of a triangle S, and over their mirror
/// image. It takes the lanes of one vector, which is all that the registers hold.
template <class Wide>
HETPCA_INLINE void subtract_four_rows(Packs s, Index i, Index from, Index lane, Packs x, Packs y) {
  using Value = typename Wide::Value;
  Value own[4];
  Value sum[4];
  const double* row[4];
  HETPCA_UNROLL
  for (int r = 0; r < 4; ++r) {
    own[r] = *Wide::at(x.data(i + r) + lane);
    sum[r] = *Wide::at(y.data(i + r) + lane);
    row[r] = s.data(triangle(i + r)) + lane;
  }
  for (Index l = from; l < i; ++l) {
    const Value across = *Wide::at(x.data(l) + lane);
    Value mirrored = *Wide::at(y.data(l) + lane);
    HETPCA_UNROLL
    for (int r = 0; r < 4; ++r) {
      const Value entry = *Wide::at(row[r] + l * kPackSize);
      sum[r] -= entry * across;
      mirrored -= entry * own[r];
    }
    *Wide::at(y.data(l) + lane) = mirrored;
  }
  HETPCA_UNROLL
  for (int r = 0; r < 4; ++r) *Wide::at(y.data(i + r) + lane) = sum[r];
}

/// Writes the triangle S of (L D L')^-1, from the last column back: below the diagonal, column j is
/// -S L_j. `out` and `scratch`, of 2 * `size` packs, are in PackStores.
template <class Wide, class P = PackOf<Wide>>
HETPCA_INLINE void invert(PacksOf<P> factored, Index size, PacksOf<P> scratch, PacksOf<P> out) {
  const PacksOf<P> x = scratch;
  const PacksOf<P> y(scratch.data(size));
  for (Index j = size; j-- > 0;) {
    const Index odd_end = j + 1 + (size - j - 1) % 4;
    for (Index i = j + 1; i < size; ++i) {
      x.set(i, factored[triangle(i, j)]);
      const Index from = i < odd_end ? j + 1 : i - (i - odd_end) % 4;
      P sum = out[triangle(i, i)] * x[i];
      for (Index l = from; l < i; ++l) {
        sum = sum + out[triangle(i, l)] * x[l];
        y.set(l, y[l] - out[triangle(i, l)] * x[i]);
      }
      y.set(i, pack_of<P>(0) - sum);
    }
    for (Index i = odd_end; i < size; i += 4) {
      for (Index lane = 0; lane < kPackSize; lane += Wide::kCount)
        subtract_four_rows<Wide>(out, i, j + 1, lane, x, y);
    }
    P diagonal = factored[triangle(j, j)];
    for (Index i = j + 1; i < size; ++i) {
      out.set(triangle(i, j), y[i]);
      diagonal = diagonal - y[i] * x[i];
    }
    out.set(triangle(j, j), diagonal);
  }
}

/// out = matrix' in
template <class P>
HETPCA_INLINE void change_basis(const Matrix& matrix, PacksOf<P> in, PacksOf<P> out) {
  const Index size = matrix.rows();
  for (Index c = 0; c < size; c += 4) {
    P sums[4] = {};
    const double* column[4];
    for (Index b = 0; b < 4; ++b) column[b] = &matrix(0, std::min(c + b, size - 1));
    for (Index i = 0; i < size; ++i) {
      HETPCA_UNROLL
      for (int b = 0; b < 4; ++b) sums[b] = sums[b] + column[b][i] * in[i];
    }
    HETPCA_UNROLL
    for (Index b = 0; b < 4; ++b) out.set(std::min(c + b, size - 1), sums[b]);
  }
}

}  // namespace hetpca

#endif
