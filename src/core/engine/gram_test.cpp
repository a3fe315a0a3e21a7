#include <cmath>

#include "core/engine/null_copies.h"

// With the columns' variances psi given, a complete table matters only through G = X diag(1 / psi)
// X'. The fit is then a factor analysis of that n x n matrix, with the rows as its variables.
namespace hetpca {
namespace {

/// Fewer columns leave the Gram matrix no cheaper than the table, and its entries far from normal.
constexpr Index kLeastColumnsPerRow = 10, kFewestGramColumns = 1000;
/// A null copy flips each row's sign in each of this many parts of the columns, which must all be
/// held.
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

// Maximum likelihood, from these `variance`s of the rows. A row of leverage h keeps 1 - h of its
// noise.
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
    Array least = next;
    groups.spread(groups.flat.max(least_row_share(n, k + p)) * groups.of(next).mean(), least);
    next = next.max(least.min(variance)).max(kLeastVariance);
    if (step == kMostVarianceSteps || (next / variance - 1).abs().maxCoeff() < settled) return fit;
    variance = next;
  }
}

class GramEvidence : public RankEvidence {
 public:
  // Each part keeps its deviation from its mean, scaled up by what the projection took from each
  // entry.
  GramEvidence(const Problem& problem, GramFit fit, std::vector<Matrix> parts,
               const Array& variance)
      : problem_(problem), fit_(std::move(fit)), parts_(std::move(parts)), root_(variance.sqrt()) {
    const Matrix plane = projected_off(fit_.basis, Matrix::Identity(root_.size(), root_.size()));
    Eigen::ArrayXXd kept =
        plane.cwiseAbs2() + product(plane.diagonal(), plane.diagonal().transpose());
    kept.matrix().diagonal() /= 2;
    const Eigen::ArrayXXd stretch = kept.max(square(kLeastKept)).rsqrt();
    level_ = fit_.residual.trace() / plane.trace();
    const auto whitening = root_.cwiseInverse().asDiagonal();
    problem.cells.team().for_each(kGramParts, [&](Index part, int /*worker*/) {
      const Matrix left = projected_off(fit_.basis, whitening * parts_[part] * whitening);
      parts_[part] = (left - left.trace() / plane.trace() * plane).array() * stretch;
    });
  }

  Vector spectrum(Index count) override { return statistics(fit_, count); }
  Array quick(const CopyKeys& keys) override { return refitted(keys); }
  double crowding() const override { return 1; }

  Array refitted(const CopyKeys& keys) override {
    const Matrix scores = fit_.basis.rightCols(fit_.values.size());
    Matrix fitted =
        product(scores * (fit_.values.array() - level_).matrix().asDiagonal(), scores.transpose());
    fitted.diagonal().array() += level_;
    // A row's signs follow from its noise, and so not from its place.
    const std::vector<Index> place =
        sorted_places(root_.array().square() * fit_.residual.diagonal().array());
    Array out(keys.size());
    problem_.cells.team().for_each(out.size(), [&](Index copy, int /*worker*/) {
      Matrix gram = fitted;
      for (Index part = 0; part < kGramParts; ++part) {
        const Vector sign = Vector::NullaryExpr(root_.size(), [&](Index i) {
          return hashed_bits(keys[copy], part, place[i]) % 2 == 0 ? 1.0 : -1.0;
        });
        gram += sign.asDiagonal() * parts_[part] * sign.asDiagonal();
      }
      Array variance = root_.cwiseAbs2();
      out[copy] = statistics(
          fit_gram(root_.asDiagonal() * gram * root_.asDiagonal(), problem_, scores, variance),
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
  Vector root_;
  /// The noise's eigenvalue, which is near 1.
  double level_ = 1;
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
  const auto [n, d] = cells.pattern().shape();
  const bool by_column = !problem.groups[kColumns].are_equal();
  const Array dof = Array::Constant(d, static_cast<double>(n - problem.design.cols()));
  const auto column_noise = [&](const Array& squares, const Array& left,
                                const Array& whole) -> Array {
    if (!by_column) return Array::Ones(d);
    return column_prior(squares, left, Array::Ones(d), whole / dof).mode(squares, left);
  };
  Array whole = cells.squares(kColumns);
  Array psi = column_noise(whole, dof, whole);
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
    Matrix along = cells.times(kColumns, variance.rsqrt().matrix().asDiagonal() * fit.basis);
    if (round == kGramRounds) {
      Matrix axes = along.rightCols(rank);
      orthonormalise(axes, 0, rank);
      return {{{fit.values, std::move(axes)}, {variance, psi}},
              rank,
              variance.mean() * psi.mean() < kNoiseless,
              std::make_unique<GramEvidence>(problem, std::move(fit), std::move(parts), variance)};
    }
    whole = cells.times(kColumns, variance.inverse().matrix(), kSquares);
    psi = column_noise((whole - along.rowwise().squaredNorm().array()).max(0.0),
                       dof - static_cast<double>(rank), whole);
  }
}

}  // namespace hetpca
