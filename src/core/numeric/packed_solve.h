#ifndef HETPCA_CORE_NUMERIC_PACKED_SOLVE_H
#define HETPCA_CORE_NUMERIC_PACKED_SOLVE_H

#include "core/numeric/pack.h"

// Eight positive definite systems at a time.
namespace hetpca {

/// Factors the leading `size` rows of a triangle as L D L' in place, leaving 1 / D on the diagonal.
/// Pivots are held above `least`, and above the rounding in their diagonal entry.
HETPCA_INLINE void factor(Packs a, Index size, double least) {
  for (Index i = 0; i < size; ++i) {
    const Index row = triangle(i);
    // The row of L D comes first, and then that of L.
    for (Index j = 1; j < i; ++j) {
      Pack entry = a[row + j];
      for (Index l = 0; l < j; ++l) entry = entry - a[row + l] * a[triangle(j, l)];
      a.set(row + j, entry);
    }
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

/// Writes the triangle S of (L D L')^-1, from the last column back: below the diagonal, column j is
/// -S L_j. `out` and `scratch`, of 2 * `size` packs, are in PackStores.
HETPCA_INLINE void invert(Packs factored, Index size, Packs scratch, Packs out) {
  const Packs x = scratch;
  const Packs y(scratch.data(size));
  for (Index j = size; j-- > 0;) {
    for (Index i = j + 1; i < size; ++i) {
      x.set(i, factored[triangle(i, j)]);
      Pack sum = out[triangle(i, i)] * x[i];
      for (Index l = j + 1; l < i; ++l) {
        sum = sum + out[triangle(i, l)] * x[l];
        y.set(l, y[l] - out[triangle(i, l)] * x[i]);
      }
      y.set(i, pack_of(0) - sum);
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
  for (Index c = 0; c < size; ++c) {
    Pack sum = pack_of(0);
    for (Index i = 0; i < size; ++i) sum = sum + matrix(i, c) * in[i];
    out.set(c, sum);
  }
}

}  // namespace hetpca

#endif
