#ifndef HETPCA_CORE_FIT_MODEL_H
#define HETPCA_CORE_FIT_MODEL_H

#include "core/family/cell_model.h"
#include "core/fit/posterior.h"
#include "core/fit/variances.h"

namespace hetpca {

/// A fitted model, in the units of Standardised and over its columns: all that new rows need.
struct Model {
  /// Each column's loadings, and then its coefficients.
  Posterior columns;
  Matrix score_precision;
  Array column_variance;
  RowPrior row_prior;
  /// The orthonormal axes, whose span holds the loadings unless the values are latent, and the
  /// signal's amplitude along each.
  Matrix rotation;
  Vector theta;
  /// The cell models' own.
  Parameters cells = {};

  Index rank() const { return rotation.cols(); }
  MatrixRef loadings() const { return columns.mean.topLeftCorner(rotation.rows(), rank()); }
  /// Those that go with uncorrelated scores of unit variance.
  Matrix signal_loadings() const {
    return product(loadings(), lower_inverse(cholesky(score_precision)).transpose());
  }
  MatrixRef coefficients() const {
    return columns.mean.topRightCorner(rotation.rows(), columns.mean.cols() - rank());
  }
  /// Columns' vectors with these loadings and the model's coefficients, known exactly.
  Posterior with_loadings(const MatrixRef& values) const {
    Posterior out{columns.mean, {}};
    out.mean.topLeftCorner(rotation.rows(), rank()) = values;
    return out;
  }
};

}  // namespace hetpca

#endif
