#ifndef HETPCA_CORE_NUMERIC_PACKED_SOLVE_H
#define HETPCA_CORE_NUMERIC_PACKED_SOLVE_H

#include "core/numeric/pack.h"

// Eight positive definite systems at a time. One sum at a time would wait on each multiplication,
// so the cubic loops take four rows together.
namespace hetpca {

/// Eliminates columns `from` to `to` - 1 from rows i to i + Rows - 1, leaving L D in them.
template <int Rows>
HETPCA_INLINE void eliminate(Packs a, Index i, Index from, Index to) {
  for (Index j = from; j < to; ++j) {
    Pack entry[Rows];
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) entry[r] = a[triangle(i + r, j)];
    for (Index l = 0; l < j; ++l) {
      const Pack multiplier = a[triangle(j, l)];
      HETPCA_UNROLL
      for (int r = 0; r < Rows; ++r) entry[r] = entry[r] - a[triangle(i + r, l)] * multiplier;
    }
    HETPCA_UNROLL
    for (int r = 0; r < Rows; ++r) a.set(triangle(i + r, j), entry[r]);
  }
}

/// Factors the leading `size` rows of a triangle as L D L' in place, leaving 1 / D on the diagonal.
/// Pivots are held above `least`, and above the rounding in their diagonal entry.
HETPCA_INLINE void factor(Packs a, Index size, double least) {
  const Index odd = size % 4;
  for (Index i = 0, done = 1; i < size; ++i) {
    if (i >= odd && (i - odd) % 4 == 0 && i > 1) eliminate<4>(a, i, 1, done = i);
    eliminate<1>(a, i, done, i);
    const Index row = triangle(i);
    Pack pivot = a[row + i];
    const Pack lowest = larger(1e-15 * pivot, pack_of(least));
    for (Index j = 0; j < i; ++j) {
      const Pack entry = a[row + j];
      const Pack multiplier = entry * a[triangle(j, j)];
      pivot = pivot - entry * multiplier;
      a.set(row + j, multiplier);
    }
    a.set(row + i, inverse(larger(pivot, lowest)));
  }
}

/// Solves L D L' x = b in place.
HETPCA_INLINE void solve(Packs factored, Index size, Packs x) {
  for (Index i = 1; i < size; ++i) {
    Pack entry = x[i];
    for (Index j = 0; j < i; ++j) entry = entry - factored[triangle(i, j)] * x[j];
    x.set(i, entry);
  }
  for (Index i = size; i-- > 0;) {
    Pack entry = x[i] * factored[triangle(i, i)];
    for (Index j = i + 1; j < size; ++j) entry = entry - factored[triangle(j, i)] * x[j];
    x.set(i, entry);
  }
}

/// y -= S x over rows i to i + 3 and columns `from` to i - 1 of a triangle S, and over their mirror
/// image. It takes the lanes of one vector, which is all that the registers hold.
HETPCA_INLINE void subtract_four_rows(Packs s, Index i, Index from, Index lane, Packs x, Packs y) {
  Double4 own[4];
  Double4 sum[4];
  const double* row[4];
  HETPCA_UNROLL
  for (int r = 0; r < 4; ++r) {
    own[r] = *lanes(x.data(i + r) + lane);
    sum[r] = *lanes(y.data(i + r) + lane);
    row[r] = s.data(triangle(i + r)) + lane;
  }
  for (Index l = from; l < i; ++l) {
    const Double4 across = *lanes(x.data(l) + lane);
    Double4 mirrored = *lanes(y.data(l) + lane);
    HETPCA_UNROLL
    for (int r = 0; r < 4; ++r) {
      const Double4 entry = *lanes(row[r] + l * kPackSize);
      sum[r] -= entry * across;
      mirrored -= entry * own[r];
    }
    *lanes(y.data(l) + lane) = mirrored;
  }
  HETPCA_UNROLL
  for (int r = 0; r < 4; ++r) *lanes(y.data(i + r) + lane) = sum[r];
}

/// Writes the triangle S of (L D L')^-1, from the last column back: below the diagonal, column j is
/// -S L_j. `out` and `scratch`, of 2 * `size` packs, are in PackStores.
HETPCA_INLINE void invert(Packs factored, Index size, Packs scratch, Packs out) {
  const Packs x = scratch;
  const Packs y(scratch.data(size));
  for (Index j = size; j-- > 0;) {
    const Index odd_end = j + 1 + (size - j - 1) % 4;
    for (Index i = j + 1; i < size; ++i) {
      x.set(i, factored[triangle(i, j)]);
      const Index from = i < odd_end ? j + 1 : i - (i - odd_end) % 4;
      Pack sum = out[triangle(i, i)] * x[i];
      for (Index l = from; l < i; ++l) {
        sum = sum + out[triangle(i, l)] * x[l];
        y.set(l, y[l] - out[triangle(i, l)] * x[i]);
      }
      y.set(i, pack_of(0) - sum);
    }
    for (Index i = odd_end; i < size; i += 4) {
      for (Index lane = 0; lane < kPackSize; lane += 4)
        subtract_four_rows(out, i, j + 1, lane, x, y);
    }
    Pack diagonal = factored[triangle(j, j)];
    for (Index i = j + 1; i < size; ++i) {
      out.set(triangle(i, j), y[i]);
      diagonal = diagonal - y[i] * x[i];
    }
    out.set(triangle(j, j), diagonal);
  }
}

/// out = matrix' in
HETPCA_INLINE void change_basis(const Matrix& matrix, Packs in, Packs out) {
  const Index size = matrix.rows();
  for (Index c = 0; c < size; c += 4) {
    Pack sums[4] = {};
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
