#ifndef HETPCA_CORE_GENOME_RELATIONSHIP_H
#define HETPCA_CORE_GENOME_RELATIONSHIP_H

#include "core/data/dataset.h"
#include "core/genome/genotypes.h"
#include "core/numeric/lanczos.h"

namespace hetpca {

/// The genomic relationship matrix G = W Z Z' W, as a sum over stretches of the genome. Z has the
/// standardised genotypes, with 0 in the gaps, and the diagonal W has the people's weights.
class Relationship {
 public:
  /// The columns' units of dependence are the stretches. If it `evens` the people, each has the
  /// weight that makes their own entry of G equal to 1.
  Relationship(const Dataset& data, const Standardised& columns, bool evens, Team& team);

  Index people() const { return weight_.size(); }
  Index stretches() const { return static_cast<Index>(stretches_.size()); }
  /// Whether each stretch's matrix is held, so that products take no pass.
  bool is_held() const { return !parts_.empty(); }
  const Array& weight() const { return weight_; }
  /// For each person: the share of the variance that they have calls for, and the sum of Z^2.
  const Array& seen() const { return seen_; }
  const Array& squares() const { return squares_; }
  /// Each stretch's share of the variance.
  const Array& shares() const { return shares_; }
  /// The mean and the covariates, as they show in the rows of W Z, and an orthonormal basis of
  /// them.
  const Matrix& design() const { return design_; }
  const Matrix& design_basis() const { return design_basis_; }

  /// Stretch s's part of G, times `vectors`.
  Matrix times(Index s, const MatrixRef& vectors) const;
  /// The sum of term(s) over the stretches.
  Matrix summed(const std::function<Matrix(Index s)>& term) const;
  /// Z' W times `vectors`, with a row for each of the data's columns.
  Matrix loadings(const MatrixRef& vectors) const;
  /// Each stretch's sum of squares of such loadings, with one column for each of theirs.
  Matrix by_stretch(const Matrix& loadings) const;

  /// Of G outside the design. If there are `kept` stretches, marked by 1, only those count.
  Eigenpairs leading(Index count, const LanczosLimits& limits, const Array& kept = {}) const;
  /// The trace of G outside the design.
  double trace() const;

 private:
  Range variants_of(Index s) const;
  Octets weighed(const MatrixRef& vectors, Index first) const;
  Matrix part_of(Index s) const;

  const Genotypes& genotypes_;
  Team& team_;
  /// For each variant, the value in Z of each call.
  Eigen::Matrix4Xf values_;
  /// In words.
  std::vector<Range> stretches_;
  Array weight_, seen_, squares_, shares_;
  Matrix design_, design_basis_, whole_;
  std::vector<Matrix> parts_;
};

/// x less its part in the span of an orthonormal basis.
inline Matrix outside(const Matrix& basis, const MatrixRef& x) {
  return x - product(basis, cross_product(basis, x));
}

/// For each of the leading components: the squared correlation of its scores with those that a
/// genome without end would give the same people.
Array genome_score_recovery(const Relationship& relationship, Index rank);

}  // namespace hetpca

#endif
