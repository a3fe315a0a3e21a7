#include "core/fit/em.h"

#include <cmath>
#include <utility>

#include "core/fit/column_step.h"
#include "core/fit/row_systems.h"
#include "core/numeric/anderson.h"

namespace hetpca {
namespace {

/// A column's variance stays above this share of its prior centre.
constexpr double kColumnFloor = 1e-3;

double relative_change(double before, double after) { return std::abs(std::log(after / before)); }

double typical_noise(const Cells& cells, const Model& model) {
  return model.row_variance.head(cells.size(kRows)).mean() *
         model.column_variance.head(cells.size(kColumns)).mean();
}

}  // namespace

Em::Em(Cells& cells, const RowLevels& levels, bool column_noise, bool fit_mean, Estimate start)
    : cells_(cells),
      levels_(levels),
      column_noise_(column_noise),
      fit_mean_(fit_mean),
      level_counts_(levels.pool(cells.mask().counts(kRows))),
      level_rows_(levels.pool(Array::Ones(cells.size(kRows)))),
      estimate_(std::move(start)),
      posterior_(cells.size(kRows), estimate_.model.rank()) {
  if (!column_noise) {
    row_squares_ = Array::Zero(padded(cells.size(kRows)));
    row_squares_.head(cells.size(kRows)) =
        cells.times(kRows, Vector::Ones(cells.size(kColumns)), kSquares);
  }
  expect(cells_, estimate_.model, row_squares_, posterior_);
}

// A row that pulls the loadings towards itself has too small a residual, earns more weight and
// pulls harder. Its prior gives back what its leverage took, which ends that spiral.
void Em::estimate_row_prior() {
  const Index n = cells_.size(kRows);
  const double least = column_noise_ ? std::sqrt(kLeastVariance) : kLeastVariance;
  if (levels_.kind() == RowNoise::equal) {
    estimate_.rows = row_prior(levels_, 1, 0, least);
    return;
  }
  const Array& variance = estimate_.model.row_variance;
  const Array taken =
      cells_.mask().counts(kRows) * row_leverage(cells_.mask(), posterior_, variance, fit_mean_);
  const Array freedom = level_counts_ - levels_.pool(taken + posterior_.absorbed.head(n));
  const VariancePrior found =
      estimate_prior(levels_.pool(posterior_.residual), freedom * (1 - levels_.flat()));
  estimate_.rows = row_prior(levels_, found.centre, found.strength, least);
  estimate_.rows.squares += levels_.pool(taken * variance.head(n));
}

// Columns may be in different units, so none is shrunk towards more than its own total variance.
void Em::estimate_column_prior(const Array& residual) {
  const Array& count = cells_.mask().counts(kColumns);
  if (column_squares_.size() == 0) {
    const Vector weight = estimate_.model.row_variance.head(cells_.size(kRows)).inverse();
    column_squares_ = cells_.times(kColumns, weight, kSquares).array().col(0) / count;
  }
  VariancePrior& prior = estimate_.columns;
  prior = estimate_prior(residual, count - static_cast<double>(estimate_.model.rank() + 1));
  const Array centre = column_squares_.min(prior.centre);
  prior.squares = prior.strength * centre;
  prior.floor = (kColumnFloor * centre).max(kLeastVariance * column_squares_);
}

// Three conditional maximisations of one expected log-likelihood: v, then F and mu, then psi.
void Em::maximise(const Matrix& scores, bool settling, Model& next) {
  if (settling) estimate_row_prior();
  if (rows_free()) {
    const Array expected = posterior_.residual + estimate_.model.row_variance * posterior_.absorbed;
    levels_.spread(estimate_.rows.mode(levels_.pool(expected), level_counts_), next.row_variance);
  }
  const Array residual =
      maximise_columns(cells_, scores, posterior_.covariance, fit_mean_, column_noise_, next);
  if (!column_noise_) return;
  const Index d = cells_.size(kColumns);
  if (settling) estimate_column_prior(residual.head(d));
  next.column_variance.head(d) =
      estimate_.columns.mode(residual.head(d), cells_.mask().counts(kColumns));
}

double Em::objective(const Model& model, const Posterior& posterior) const {
  double value = log_likelihood(cells_, model, posterior);
  if (levels_.kind() != RowNoise::equal) {
    const Array pooled = levels_.pool(model.row_variance) / level_rows_;
    value += estimate_.rows.log_density((level_rows_ > 0).select(pooled, estimate_.rows.centre));
  }
  if (column_noise_) {
    value += estimate_.columns.log_density(model.column_variance.head(cells_.size(kColumns)));
  }
  return value;
}

// Residuals are differences of sums of squares, so the objective is blurred by their rounding,
// magnified by the ratio of the data's variance to the noise.
double Em::rounding() const {
  const Index d = cells_.size(kColumns);
  const Model& model = estimate_.model;
  const Array size = model.factors.topRows(d).rowwise().squaredNorm();
  const double signal = (size / model.column_variance.head(d)).mean() *
                        model.row_variance.head(cells_.size(kRows)).inverse().mean();
  return 1e-12 * cells_.mask().observed() * (1 + signal);
}

void Em::settle_priors(int iterations) {
  if (levels_.kind() == RowNoise::equal && !column_noise_) {
    estimate_row_prior();
    return;
  }
  Model next = estimate_.model;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const double rows = estimate_.rows.centre;
    const double columns = estimate_.columns.centre;
    maximise(posterior_.mean, true, next);
    std::swap(estimate_.model, next);
    expect(cells_, estimate_.model, row_squares_, posterior_);
    const double moved = relative_change(rows, estimate_.rows.centre) +
                         relative_change(columns, estimate_.columns.centre);
    if (iteration >= 2 && moved < 0.01) break;
  }
}

// The scores are extrapolated, not the loadings: there are few of them when the data are wide, and
// they need no scaling. An extrapolated step counts only if it raises the objective.
Trace Em::climb(const Stopping& stopping) {
  const Index n = cells_.size(kRows);
  Trace trace{{objective(estimate_.model, posterior_)}, false};
  Model next = estimate_.model;
  Posterior next_posterior(n, next.rank());
  Matrix scores = posterior_.mean;
  Anderson accelerator(scores.size());
  bool extrapolated = false;
  while (static_cast<int>(trace.objective.size()) <= stopping.iterations && !trace.converged) {
    maximise(scores, false, next);
    expect(cells_, next, row_squares_, next_posterior);
    const double gain = objective(next, next_posterior) - trace.objective.back();
    if (!(gain >= 0)) {
      if (!extrapolated) {
        trace.converged = -gain <= rounding();
        break;
      }
      accelerator.forget();
      scores = posterior_.mean;
      extrapolated = false;
      continue;
    }
    trace.objective.push_back(trace.objective.back() + gain);
    const double change = (next_posterior.mean - scores).topRows(n).squaredNorm();
    const double noise_change =
        relative_change(typical_noise(cells_, estimate_.model), typical_noise(cells_, next));
    trace.converged = change <= square(stopping.tolerance) * static_cast<double>(n * next.rank()) &&
                      noise_change <= 10 * stopping.tolerance;
    std::swap(estimate_.model, next);
    std::swap(posterior_, next_posterior);
    extrapolated = accelerator.advance(scores, posterior_.mean);
    if (stopping.counts_progress) cells_.team().monitor().advance();
  }
  if (trace.objective.size() > 1) trace.objective.erase(trace.objective.begin());
  return trace;
}

}  // namespace hetpca
