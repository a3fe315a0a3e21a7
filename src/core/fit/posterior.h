#ifndef HETPCA_CORE_FIT_POSTERIOR_H
#define HETPCA_CORE_FIT_POSTERIOR_H

#include "core/data/lines.h"
#include "core/numeric/dense.h"
#include "core/numeric/pack.h"
#include "core/parallel/team.h"

// Everything with one entry per line is padded to whole packs.
namespace hetpca {

/// The symmetric matrix whose triangle is `packed`.
Matrix unpack_triangle(const Vector& packed, Index size);
Vector pack_triangle(const Matrix& symmetric);
/// For each row x, the triangle of x x', with the entries off the diagonal times `off_diagonal`.
Matrix pair_products(const MatrixRef& x, double off_diagonal);

/// One covariance matrix per line. With no entries, all are zero.
struct Covariances {
  /// Without a basis, each line's triangle. With one, which the lines of complete data share, the
  /// D of each line's B diag(D) B'.
  Matrix entries, basis;

  /// The rows and columns of each matrix.
  Index size() const;
  /// The triangles of some lines, which may be written to `scratch`.
  MatrixRef triangles(Range lines, Matrix& scratch) const;
  /// The matrix that a row of `entries` stands for, or a weighted sum of such rows.
  Matrix matrix_of(const Vector& row) const;
};

/// What is known of one side's vectors: g = (z, design) for a row, and h = (f, coefficients) for a
/// column, so that a cell's mean is g'h. The covariances cover the leading, unknown entries.
struct Posterior {
  Matrix mean;
  Covariances covariance;
  /// Each line's weighted sum of squared residuals, with its own vector at its mean.
  Array residual = {};
  /// The degrees of freedom that the vector takes from its line's cells.
  Array absorbed = {};
  /// The lines' sum of -log det(covariance), and of any penalty on their coefficients.
  double penalty = 0;
};

/// The weighted sums over lines of mean mean' and of the covariance, for the first `size` entries.
struct Moments {
  Matrix means, spread;
  Matrix total() const { return means + spread; }
};

Moments moments(const Posterior& posterior, const Array& weight, Index size, Team& team);

}  // namespace hetpca

#endif
