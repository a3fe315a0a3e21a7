#ifndef HETPCA_CORE_IMPUTE_DRAWS_H
#define HETPCA_CORE_IMPUTE_DRAWS_H

#include "core/fit/scores.h"
#include "core/impute/augmentation.h"
#include "core/numeric/dense.h"
#include "core/parallel/team.h"

namespace hetpca {

/// Multiple imputation. A table of few columns is drawn from a full covariance matrix, whose prior
/// is the fit's. A wide one is drawn from its scores, with a covariance within sets of neighbours.
class Imputer {
 public:
  struct Request {
    /// The training rows, if they are not among these. The fit then stands for them.
    double absent_rows;
    /// 1 for each fitted column that is constant within subjects.
    Array is_shared;
  };

  /// `problem` must outlive this.
  Imputer(const Source& source, const Problem& problem, const Model& model, const Scores& scores,
          const Request& request);

  /// One draw of every cell of the fitted columns, in the data's units. Only its gaps mean
  /// anything.
  Matrix draw(Stream stream, Monitor& monitor) const;

 private:
  /// How a column's values stand to those that are drawn.
  struct Column {
    double spread;
    /// For a column of a few whole numbers: those, and the normal quantiles between them.
    std::vector<double> levels, thresholds;
  };

  /// The factors with gaps among a block's `members`.
  std::vector<Factor> factors_among(const std::vector<Index>& members,
                                    const Array& seen_share) const;
  void cut_into_levels(Index j, std::vector<double> values, Evidence& evidence);

  const Problem& problem_;
  std::vector<Column> columns_;
  std::vector<Block> blocks_;
  std::vector<std::vector<Index>> members_;
  Predictors predictors_;
  /// For a wide table, whose predictors begin with the scores.
  Posterior scores_;
  Index rank_ = 0;
  /// The known error that a cell has beyond the least in its column. Empty if there is none.
  Matrix extra_error_;
};

/// Small sets of columns whose residuals, which are 0 in the gaps, correlate beyond chance. Every
/// column is in one set. `dof` is the number of rows that the residuals have left.
std::vector<std::vector<Index>> neighbour_sets(Matrix residual, double dof, Team& team);

}  // namespace hetpca

#endif
