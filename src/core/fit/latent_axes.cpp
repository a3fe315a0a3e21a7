#include "core/fit/axes.h"
#include "core/fit/start.h"

namespace hetpca {
namespace {

/// A column's residuals are scaled up as if it had this many more values that said everything.
/// Otherwise a level that is seen a few times would bring its noise in at full strength.
constexpr double kSteadyingValues = 10;
constexpr LanczosLimits kLatentLimits{1e-7, 200};
constexpr double kNextLatentTolerance = 1e-3;

// A level gives only a share a of what its latent value would, and its residual w r is that much
// too small. So x = F z + w r / a has the latent values' covariances, also those that the fit
// leaves. Where only a share q of a column's residual is made good, as with gaps, the covariances
// lack (1 - q) F Cov(z) F' (1 - q). The variances are known.
class LatentCovariance {
 public:
  /// The cells' weights were made for the `weighed` noise, and their own is `noise`.
  LatentCovariance(Problem& problem, const EmState& state, const Array& weighed, const Array& noise,
                   const Array& latent_noise)
      : residual_(residual_of(problem.cells, state)),
        weight_(problem.line_weights()[kRows] / problem.variance_divisor()),
        scores_(state.posterior[kRows].mean.topLeftCorner(weight_.size(), state.rank())),
        loadings_(state.posterior[kColumns].mean.topLeftCorner(noise.size(), state.rank())),
        spread_(state.moment[kRows].spread / problem.variance_divisor()) {
    const auto is_latent = latent_noise > 0;
    const Array ratio = noise / weighed;
    const Array share = ratio * by_column(residual_, kMarks) / weight_.sum();
    const Array seen = by_column(problem.seen, kMarks) / weight_.sum();
    const Array steadying = kSteadyingValues / problem.seen.pattern().counts(kColumns);
    const Array gain = is_latent.select((1 + steadying) / (share / seen + steadying), 1);
    const Array whole =
        (1 / square(problem.standardised.unit) - covariates_part(problem, state)).max(latent_noise);
    // A column that is predicted almost without fail can outgrow its variance.
    const Matrix moment = state.moment[kRows].total() / problem.variance_divisor();
    const Array signal = product(loadings_, moment).cwiseProduct(loadings_).rowwise().sum();
    const Array shrink = is_latent.select((whole / (signal + latent_noise)).min(1.0).sqrt(), 1);
    loadings_.array().colwise() *= shrink;
    factor_ = gain * ratio * shrink;
    lacking_ = (1 - gain * share).matrix().asDiagonal() * loadings_;

    const Matrix weighted_scores = weight_.matrix().asDiagonal() * scores_;
    Cells squared = residual_.root_weighted();
    const Matrix along =
        product(loadings_, cross_product(scores_, weighted_scores)) +
        2 * factor_.matrix().asDiagonal() * residual_.times(kColumns, weighted_scores);
    const Array own = along.cwiseProduct(loadings_).rowwise().sum().array() +
                      factor_.square() * by_column(squared, kSquares) +
                      product(lacking_, spread_).cwiseProduct(lacking_).rowwise().sum().array();
    variance_ = is_latent.select(whole, own + (1 - share) * noise);
    correction_ = variance_ - own;
  }

  const Array& variance() const { return variance_; }

  Matrix times(const MatrixRef& vectors) {
    const auto factor = factor_.matrix().asDiagonal();
    const Matrix rows =
        weight_.matrix().asDiagonal() * (product(scores_, cross_product(loadings_, vectors)) +
                                         residual_.times(kRows, factor * vectors));
    return product(loadings_, cross_product(scores_, rows)) +
           factor * residual_.times(kColumns, rows) +
           product(lacking_, product(spread_, cross_product(lacking_, vectors))) +
           correction_.matrix().asDiagonal() * vectors;
  }

 private:
  Array by_column(Cells& cells, Power power) const {
    return cells.times(kColumns, weight_.matrix(), power);
  }

  Array covariates_part(const Problem& problem, const EmState& state) const {
    const Index count = problem.design.cols() - (problem.fit_mean ? 1 : 0);
    Matrix design = problem.design.rightCols(count);
    design.rowwise() -= (cross_product(weight_.matrix(), design) / weight_.sum()).row(0);
    const auto effects = state.posterior[kColumns].mean.topRightCorner(loadings_.rows(), count);
    const Matrix covariance = cross_product(design, weight_.matrix().asDiagonal() * design);
    return product(effects, covariance).cwiseProduct(effects).rowwise().sum();
  }

  Cells residual_;
  Array weight_;
  Matrix scores_, loadings_, spread_, lacking_;
  Array factor_, variance_, correction_;
};

}  // namespace

LatentScree turn_to_latent_axes(Problem& problem, EmState& state, Index extra, Axes& axes) {
  const Index d = problem.size(kColumns);
  const Index k = state.rank();
  const double row_variance = state.variance[kRows][0];
  auto column_variance = state.variance[kColumns].head(d);
  const Array latent_noise = problem.likelihood->latent_noise();
  // Large counts outweigh a plain cell, and get the noise at which they do not.
  const Array weight = problem.counts(kColumns) / problem.seen.pattern().counts(kColumns);
  const Array weighed = row_variance * column_variance;
  const Array noise = (latent_noise > 0).select(latent_noise, weighed / weight.max(1.0));
  LatentCovariance covariance(problem, state, weighed, noise, latent_noise);
  column_variance = noise / row_variance;

  // Such estimates can have small negative eigenvalues, which the shift keeps from Lanczos.
  const double shift = covariance.variance().mean();
  const Operator shifted = [&](const MatrixRef& vectors) -> Matrix {
    return covariance.times(vectors) + shift * vectors;
  };
  const Index count = std::min(k + extra, d);
  Eigenpairs found{Vector(0), Matrix(d, 0)};
  if (count > 0) {
    found =
        leading_eigenpairs(shifted, Matrix::Zero(d, std::min(round_up(k + 1, 4), d)), count,
                           {kLatentLimits.tolerance, kLatentLimits.steps, k, kNextLatentTolerance});
  }
  axes.rotation = found.vectors.leftCols(k);
  fix_signs(axes.rotation);
  const Matrix signal =
      product(cross_product(axes.rotation, state.posterior[kColumns].mean.topLeftCorner(d, k)),
              cholesky(state.moment[kRows].total() / static_cast<double>(problem.size(kRows))));
  axes.theta = axes.amplitude = signal.rowwise().norm();
  const Vector squares = problem.variance_divisor() * (found.values.array() - shift).max(0.0);
  return {squares,
          std::max(problem.variance_divisor() * covariance.variance().sum() - squares.head(k).sum(),
                   0.0)};
}

}  // namespace hetpca
