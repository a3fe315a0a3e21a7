#include <cmath>

#include "core/engine/null_copies.h"

// The rank test for a wide, complete table. Given the columns' variances psi, it needs only
// G = X diag(1 / psi) X' / d, and the fit is a factor analysis of G with the rows as variables.
namespace hetpca {
namespace {

/// Fewer columns leave the Gram matrix no cheaper than the table, and its entries far from normal.
constexpr Index kLeastColumnsPerRow = 10, kFewestGramColumns = 1000;
/// A null copy flips each row's sign in each of this many blocks of columns. Each block's n x n
/// Gram matrix stays in memory, which limits the rows.
constexpr Index kGramParts = 32, kMostGramRows = 500;
/// The rows' and the columns' variances are estimated in turn, this many times.
constexpr int kGramRounds = 3;
/// The rows' variances have settled when none moves by this share of its sampling error.
constexpr double kSettledShare = 0.1;
constexpr int kMostVarianceSteps = 20;
constexpr LanczosLimits kGramLimits{1e-3, 60};

/// All in units of the rows' noise, V^-1/2 G V^-1/2.
struct GramFit {
  /// An orthonormal basis of the design and then of the scores, and the scores' eigenvalues.
  Matrix basis;
  Vector values;
  /// What is left outside that basis.
  Matrix residual;
};

Eigenpairs leading_pairs(const Matrix& gram, Matrix start, Index count) {
  start.conservativeResizeLike(
      Matrix::Zero(gram.rows(), std::min(round_up(count, 4), gram.rows())));
  return leading_eigenpairs([&](const MatrixRef& x) { return product(gram, x); }, start, count,
                            kGramLimits);
}

/// P x P, for the projection P that removes an orthonormal basis.
Matrix projected_off(const Matrix& basis, Matrix x) {
  x -= product(basis, cross_product(basis, x));
  return x - product(product(x, basis), basis.transpose());
}

// Maximum likelihood: alternates the eigenvectors of V^-1/2 G V^-1/2 with v_i *= R_ii / (1 - h_i),
// for the residual R and the leverage h. It starts from `variance`, and overwrites it.
GramFit fit_gram(const Matrix& gram, const Problem& problem, Matrix scores, Array& variance) {
  const NoiseGroups& groups = problem.groups[kRows];
  const Index n = gram.rows();
  const Index k = scores.cols();
  const Index p = problem.design.cols();
  const double settled = kSettledShare * std::sqrt(2 / static_cast<double>(problem.size(kColumns)));
  for (int step = 1;; ++step) {
    const Vector inverse_root = variance.rsqrt();
    GramFit fit{Matrix(n, p + k), Vector(k),
                inverse_root.asDiagonal() * gram * inverse_root.asDiagonal()};
    fit.basis.leftCols(p) = inverse_root.asDiagonal() * problem.design;
    orthonormalise(fit.basis, 0, p);
    if (k > 0) {
      const Eigenpairs pairs =
          leading_pairs(projected_off(fit.basis.leftCols(p), fit.residual), scores, k);
      fit.basis.rightCols(k) = scores = pairs.vectors;
      fit.values = pairs.values;
      orthonormalise(fit.basis, p, p + k);
    }
    fit.residual = projected_off(fit.basis, fit.residual);
    const Array kept = (1 - fit.basis.rowwise().squaredNorm().array()).max(1e-6);
    Array next =
        groups.averaged(variance * fit.residual.diagonal().array()) / groups.averaged(kept);
    // As in the EM fit, no row may become so quiet that it draws a component to itself.
    const RowPrior prior{std::exp(next.max(kLeastVariance).log().mean()), 0,
                         least_row_share(n, k + p)};
    Array least = next;
    groups.spread(row_group_prior(groups, prior, k + p, kLeastVariance).floor, least);
    next = next.max(least);
    if (step == kMostVarianceSteps || (next / variance - 1).abs().maxCoeff() < settled) return fit;
    variance = next;
  }
}

class GramEvidence : public RankEvidence {
 public:
  // With P the projection off the basis, each part becomes P G_b P less its multiple of P. Entry
  // ij keeps P_ii P_jj + P_ij^2 of its variance (P_ii^2 if i = j), so it is divided by that root.
  GramEvidence(const Problem& problem, GramFit fit, std::vector<Matrix> parts,
               const Array& variance)
      : problem_(problem),
        fit_(std::move(fit)),
        parts_(std::move(parts)),
        row_sd_(variance.sqrt()) {
    const Matrix projection =
        projected_off(fit_.basis, Matrix::Identity(row_sd_.size(), row_sd_.size()));
    Eigen::ArrayXXd kept =
        projection.cwiseAbs2() + product(projection.diagonal(), projection.diagonal().transpose());
    kept.matrix().diagonal() /= 2;
    const Eigen::ArrayXXd rescale = kept.max(square(kLeastKept)).rsqrt();
    noise_value_ = fit_.residual.trace() / projection.trace();
    const auto whitening = row_sd_.cwiseInverse().asDiagonal();
    problem.cells.team().for_each(kGramParts, [&](Index part, int /*worker*/) {
      const Matrix left = projected_off(fit_.basis, whitening * parts_[part] * whitening);
      parts_[part] = (left - left.trace() / projection.trace() * projection).array() * rescale;
    });
  }

  Vector spectrum(Index count) override { return statistics(fit_, count); }
  Array quick(const CopyKeys& keys) override { return refitted(keys); }
  double crowding() const override { return 1; }

  // A null copy is U (L - s I) U' + s I + sum_b D_b R_b D_b: the fit, with noise eigenvalue s, plus
  // each part's residual R_b under random signs D_b. Refits are so cheap that quick() makes them
  // too.
  Array refitted(const CopyKeys& keys) override {
    const Matrix scores = fit_.basis.rightCols(fit_.values.size());
    Matrix fitted = product(scores * (fit_.values.array() - noise_value_).matrix().asDiagonal(),
                            scores.transpose());
    fitted.diagonal().array() += noise_value_;
    // Signs are keyed by a row's rank in residual variance, so the rows' order does not matter.
    const std::vector<Index> order =
        sorted_places(row_sd_.array().square() * fit_.residual.diagonal().array());
    Array out(keys.size());
    problem_.cells.team().for_each(out.size(), [&](Index copy, int /*worker*/) {
      Matrix gram = fitted;
      for (Index part = 0; part < kGramParts; ++part) {
        const Vector sign = Vector::NullaryExpr(row_sd_.size(), [&](Index i) {
          return hashed_bits(keys[copy], part, order[i]) % 2 == 0 ? 1.0 : -1.0;
        });
        gram += sign.asDiagonal() * parts_[part] * sign.asDiagonal();
      }
      Array variance = row_sd_.cwiseAbs2();
      out[copy] = statistics(
          fit_gram(row_sd_.asDiagonal() * gram * row_sd_.asDiagonal(), problem_, scores, variance),
          1)[0];
    });
    return out;
  }

 private:
  static Vector statistics(const GramFit& fit, Index count) {
    return leading_pairs(fit.residual, {}, count).values / fit.residual.diagonal().mean();
  }

  const Problem& problem_;
  GramFit fit_;
  std::vector<Matrix> parts_;
  Vector row_sd_;
  /// The noise's eigenvalue, which is near 1.
  double noise_value_ = 1;
};

}  // namespace

bool suits_gram_test(const Problem& problem) {
  const auto [n, d] = problem.cells.pattern().shape();
  return problem.cells.complete() && !problem.cells.is_implicit() && !problem.is_weighted &&
         problem.dependence.labels(kRows).empty() && problem.dependence.labels(kColumns).empty() &&
         n <= kMostGramRows && d >= std::max(kLeastColumnsPerRow * n, kFewestGramColumns);
}

RankCandidate gram_candidate(Problem& problem, Index rank) {
  Cells& cells = problem.cells;
  const Index n = problem.size(kRows);
  const Index d = problem.size(kColumns);
  const bool by_column = !problem.groups[kColumns].are_equal();
  const Array dof = Array::Constant(d, static_cast<double>(n - problem.design.cols()));
  double least_strength = 0;
  const auto column_noise = [&](const Array& squares, const Array& residual_dof,
                                const Array& total_squares) -> Array {
    if (!by_column) return Array::Ones(d);
    return column_prior(squares, residual_dof, Array::Ones(d), total_squares / dof, least_strength)
        .mode(squares, residual_dof);
  };
  Array total_squares = cells.squares(kColumns);
  Array psi = column_noise(total_squares, dof, total_squares);
  Array variance =
      problem.groups[kRows].averaged(cells.times(kRows, psi.inverse().matrix(), kSquares)) /
      static_cast<double>(d);
  variance = variance.max(kLeastVariance);
  Matrix scores = Matrix::Zero(n, rank);
  for (int round = by_column ? 1 : kGramRounds;; ++round) {
    std::vector<Matrix> parts =
        partial_grams(cells, (static_cast<double>(d) * psi).inverse(), kGramParts);
    Matrix gram = Matrix::Zero(n, n);
    for (const Matrix& part : parts) gram += part;
    GramFit fit = fit_gram(gram, problem, scores, variance);
    scores = fit.basis.rightCols(rank);
    Matrix coefficients = cells.times(kColumns, variance.rsqrt().matrix().asDiagonal() * fit.basis);
    if (round == kGramRounds) {
      Matrix axes = coefficients.rightCols(rank);
      orthonormalise(axes, 0, rank);
      return {{{fit.values, std::move(axes)}, {variance, psi}},
              rank,
              variance.mean() * psi.mean() < kNoiseless,
              std::make_unique<GramEvidence>(problem, std::move(fit), std::move(parts), variance)};
    }
    if (round == 1) least_strength = strengths_against_skew(cells, variance)[kColumns];
    total_squares = cells.times(kColumns, variance.inverse().matrix(), kSquares);
    // A column's RSS is its whitened sum of squares less its squared coefficients on the basis.
    psi = column_noise((total_squares - coefficients.rowwise().squaredNorm().array()).max(0.0),
                       dof - static_cast<double>(rank), total_squares);
  }
}

}  // namespace hetpca
