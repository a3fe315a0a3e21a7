#ifndef HETPCA_CORE_SERIES_SMOOTHER_H
#define HETPCA_CORE_SERIES_SMOOTHER_H

#include "core/parallel/team.h"
#include "core/random/stream.h"
#include "core/series/order.h"

namespace hetpca {

/// Fills the gaps of series by the model x_tj = mean_j + f_j' z_t + e_tj, in which each score and
/// each column's noise is an autoregression of its own. The parameters are found by stochastic EM
/// (Celeux and Diebolt, 1985). At rank 0, a column's fills owe nothing to the other columns.
class Smoother {
 public:
  /// Each column must have a value. It keeps all three references. It starts from the `scores`, or
  /// from this many principal components of the columns as each alone would fill itself.
  Smoother(const Matrix& x, const Order& order, const Matrix& scores, Stream& stream, Team& team);
  Smoother(const Matrix& x, const Order& order, Index rank, Stream& stream, Team& team);

  /// The table with its gaps at their conditional means.
  Matrix mean() const;
  /// The table with its gaps drawn, under parameters that are drawn first.
  Matrix draw(Stream& stream);

 private:
  void start_from(const Matrix& scores, Stream& stream);
  /// One round of stochastic EM, in which the coefficients are drawn too if `is_proper`.
  void learn(Stream& stream, bool is_proper);
  void fit_columns(const Matrix& scores, Stream* stream);
  /// The conditional mean of the scores, or a draw of them if there is a stream.
  Matrix find_scores(Stream* stream) const;
  Matrix solve(const Matrix& right) const;
  /// Each column of `values`, where it is seen, times the precision matrix of its noise.
  Matrix weighed(Matrix values) const;
  Matrix completed(Stream* stream) const;

  const Matrix& x_;
  const Order& order_;
  Team& team_;
  Vector mean_;
  Matrix loadings_;
  std::vector<Autoregression> scores_, noise_;
  /// Each value's correlation with the one before it in its column.
  Matrix correlation_;
};

}  // namespace hetpca

#endif
