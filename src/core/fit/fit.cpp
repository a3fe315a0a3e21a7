#include "core/fit/fit.h"

#include <cmath>

#include "core/fit/start.h"
#include "core/fit/svd.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// The closed form resolves a variance down to rounding, and the iteration down to this.
constexpr double kEmptyComponent = 10 * kNoiseless;

/// Least squares of each column on the design. Columns are centred already.
Matrix regress_on_design(Problem& problem) {
  const Matrix& design = problem.design;
  if (!problem.has_covariates()) return Matrix::Zero(problem.size(kColumns), design.cols());
  const Matrix weighted = problem.line_weights()[kRows].matrix().asDiagonal() * design;
  Matrix gram = cross_product(weighted, design);
  gram.diagonal().array() += 1e-14 * gram.trace();
  return problem.cells.times(kColumns, solve_positive(gram, weighted.transpose()).transpose());
}

/// Tipping and Bishop's closed form: the noise is the mean of the eigenvalues left out, and each
/// theta^2 is an eigenvalue less the noise.
Fit fit_complete(Problem& problem, Index rank, double tolerance, Index extra) {
  const auto n = static_cast<double>(problem.size(kRows));
  const Index d = problem.size(kColumns);
  const double rest =
      std::max(problem.dimensions.mean() * static_cast<double>(d) - static_cast<double>(rank), 0.0);
  const Matrix coefficients = regress_on_design(problem);
  Cells cells = problem.cells;
  if (problem.has_covariates()) {
    cells = cells.less({problem.with_design(Matrix(cells.size(kRows), 0)), coefficients});
  }
  // Standardised columns have a mean variance of 1.
  const bool is_known =
      problem.standardised.is_known_complete && !problem.has_covariates() && !problem.is_weighted;
  const double whole =
      is_known ? (n - 1) * static_cast<double>(d) : energy(cells, problem.line_weights());
  Decomposition svd = decompose(cells, problem.line_weights(), whole, rank, extra, tolerance);
  const Array variance = svd.axes.values / n;
  const double left = svd.remainder / n;
  const double noise = std::max(left / std::max(rest, 1.0), square(kLeastVariance));
  const Array total = variance.max(noise);
  fix_signs(svd.axes.vectors);
  const Vector theta = (total - noise).sqrt();
  Matrix columns = Matrix::Zero(padded(d), rank + coefficients.cols());
  columns.topLeftCorner(d, rank) = svd.axes.vectors * theta.asDiagonal();
  columns.topRightCorner(d, coefficients.cols()) = coefficients;
  const double deviance = static_cast<double>(d) * kLogTwoPi + total.log().sum() +
                          (variance / total).sum() + rest * std::log(noise) + left / noise;
  Fit fit{{{std::move(columns), {}},
           Matrix::Identity(rank, rank),
           Array::Ones(d),
           {noise},
           std::move(svd.axes.vectors),
           theta},
          Array::Constant(cells.size(kRows), noise),
          {{-0.5 * n * deviance}, 1, svd.axes.converged},
          (variance < kEmptyComponent * kLeastVariance).count(),
          true,
          Vector(rank + svd.next.size()),
          svd.remainder,
          noise};
  fit.squares.head(rank) = svd.axes.values;
  fit.squares.tail(svd.next.size()) = svd.next;
  return fit;
}

}  // namespace

std::pair<Trace, Axes> climb_to_axes(Problem& problem, Em& em, const Stopping& stopping) {
  Trace trace = climb(em, stopping);
  Axes axes = principal_axes(em);
  for (Index before = -1; axes.seeds.size() > 0 && axes.live > before && em.noise() > kNoiseless;) {
    before = axes.live;
    Start start = leading_part(problem, em.state(), em.state().rank());
    start.columns.middleCols(axes.live, axes.seeds.cols()) = axes.seeds;
    em = settled_em(problem, start, stopping.iterations);
    trace = climb(em, stopping);
    axes = principal_axes(em);
  }
  return {std::move(trace), std::move(axes)};
}

Fit fit_problem(Problem& problem, Index rank, const Stopping& stopping, Index extra) {
  rank = std::min(rank, problem.largest_rank());
  if (problem.cells.complete() && problem.has_equal_noise()) {
    return fit_complete(problem, rank, stopping.tolerance, extra);
  }
  Em em = start_em(problem, rank, stopping.iterations);
  auto [trace, axes] = climb_to_axes(problem, em, stopping);
  problem.cells.drop_buffers();
  const double noise = em.noise();
  EmState& found = em.state();
  std::optional<LatentScree> latent;
  if (problem.traits.latent_values) latent = turn_to_latent_axes(problem, found, extra, axes);
  Posterior& columns = found.posterior[kColumns];
  Fit fit{{{std::move(columns.mean), std::move(columns.covariance)},
           found.factors.side[kRows].precision,
           found.variance[kColumns].head(problem.size(kColumns)),
           found.row_prior,
           std::move(axes.rotation),
           std::move(axes.theta)},
          found.variance[kRows].head(problem.size(kRows)),
          std::move(trace)};
  if (problem.groups[kRows].are_equal()) fit.model.row_prior.centre = fit.row_variance[0];
  if (problem.likelihood) fit.model.cells = problem.likelihood->saved();
  fit.noise = noise;
  fit.amplitude = std::move(axes.amplitude);
  if (latent) {
    fit.squares = std::move(latent->squares);
    fit.remainder = latent->remainder;
  } else if (noise < kNoiseless) {
    fit.empty_components = (fit.model.theta.array().square() < kEmptyComponent).count();
  }
  return fit;
}

}  // namespace hetpca
