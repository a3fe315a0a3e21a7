#include "core/fit/em.h"

#include <cmath>
#include <utility>

#include "core/numeric/anderson.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// The priors have settled when a step moves them by less than this, on a log scale.
constexpr double kSettled = 0.01;
/// Keeps the effect of a covariate that a column never saw vary near 0, in units of its variance.
constexpr double kLeastRidge = 1e-3;
/// An extrapolation changes a log variance by at most this.
constexpr double kLongestLeap = 2;

double relative_change(double before, double after) { return std::abs(std::log(after / before)); }

}  // namespace

Em::Em(Problem& problem, Estimate estimate)
    : problem_(&problem),
      state_(std::move(estimate)),
      level_counts_(problem.levels.pool(problem.counts(kRows))) {}

Em::Em(Problem& problem, const Start& start) : Em(problem, Estimate{}) {
  const Index k = start.columns.cols() - problem.design.cols();
  state_.posterior[kRows].mean = problem.with_design(Matrix::Zero(size(kRows), k));
  state_.posterior[kColumns].mean = Matrix::Zero(padded(size(kColumns)), start.columns.cols());
  state_.posterior[kColumns].mean.topRows(size(kColumns)) = start.columns;
  for (const Side side : kSides) state_.variance[side] = pad(start.variance[side], 1);
  state_.factors.side[kRows] = {Matrix::Identity(k, k), Array::Ones(padded(size(kRows)))};
  state_.noise[kRows] = level_prior(problem.levels, {}, 0, kLeastVariance);
  set_column_priors();
  update_moment(kColumns);
  state_.factors.floor = weakest_component(problem.cells.pattern(), state_.variance,
                                           state_.factors.side[kColumns].weight);
  solve(kRows);
  if (problem.cells.longer() == kColumns) return;
  centre_scores();
  state_.factors.update(state_.moment, problem.cells.pattern());
  solve(kColumns);
}

bool Em::is_level(Side side) const {
  return side == kRows ? problem_->levels.kind() == RowNoise::equal : !problem_->column_noise;
}

// With equal noise, the rows carry the one variance.
bool Em::is_free(Side side) const {
  return !is_level(side) || (side == kRows && is_level(kColumns));
}

double Em::noise() const {
  return state_.variance[kRows].head(size(kRows)).mean() *
         state_.variance[kColumns].head(size(kColumns)).mean();
}

void Em::set_column_priors() {
  Problem& problem = *problem_;
  const Index d = size(kColumns);
  const Array& count = problem.counts(kColumns);
  const Array weight = state_.variance[kRows].head(size(kRows)).inverse();
  const Array own = problem.cells.times(kColumns, (weight / weight.mean()).matrix(), kSquares);
  if (is_level(kRows)) squares_[kColumns] = pad(own, 0);
  const Array variance = (own / (count - 1)).max(1e-200);
  const Array rare = rarity(problem.cells.pattern(), state_.posterior[kColumns].mean.cols());
  VectorPrior& prior = state_.factors.side[kColumns];
  if (problem.column_noise) {
    log_variance_ = steady_logs(variance, count);
    state_.factors.set_exponent(1, log_variance_);
  } else {
    prior.weight = shared_noise_weight(variance, rare);
  }
  if (!problem.has_covariates() || problem.cells.complete()) return;
  prior.ridge = prior.pull = Matrix::Zero(padded(d), problem.design.cols());
  for (Index c = problem.fit_mean ? 1 : 0; c < problem.design.cols(); ++c) {
    prior.ridge.col(c) = pad(rare.max(kLeastRidge) / variance, 1);
  }
}

void Em::update_moment(Side side) {
  const Index k = state_.posterior[side].mean.cols() - problem_->design.cols();
  state_.moment[side] =
      moments(state_.posterior[side], state_.factors.side[side].weight.head(size(side)), k,
              problem_->cells.team());
}

// The columns' coefficients take over the scores' regression on the design, in the next step.
void Em::centre_scores() {
  const Matrix& design = problem_->design;
  auto scores = state_.posterior[kRows].mean.topLeftCorner(size(kRows), state_.rank());
  Matrix gram = cross_product(design, design);
  gram.diagonal().array() += 1e-12 * gram.trace();
  const Matrix overlap = cross_product(design, scores);
  const Matrix slope = solve_positive(gram, overlap);
  scores -= product(design, slope);
  state_.moment[kRows].means -= cross_product(overlap, slope);
}

void Em::solve(Side side) {
  Cells& cells = problem_->cells;
  Posterior& own = state_.posterior[side];
  const Array weight = state_.variance[other(side)].inverse();
  Array known_squares;
  if (is_level(other(side))) {
    if (squares_[side].size() == 0) {
      squares_[side] = pad(cells.times(side, Vector::Ones(size(other(side))), kSquares), 0);
    }
    known_squares = weight[0] * squares_[side];
  }
  const Index unknowns = own.mean.cols() - (side == kRows ? problem_->design.cols() : 0);
  solve_lines(cells, {side, state_.posterior[other(side)], weight, own.mean, unknowns, known_squares},
              state_.factors.side[side], state_.variance[side], own);
  expected_ = (own.residual + state_.variance[side] * own.absorbed).head(size(side));
  update_moment(side);
}

void Em::estimate_prior_of(Side side) {
  const Posterior& own = state_.posterior[side];
  const Array freedom = problem_->counts(side) - own.absorbed.head(size(side));
  if (side == kColumns) {
    FactorPriors& factors = state_.factors;
    factors.update_exponent(own, log_variance_);
    update_moment(kColumns);
    const double weight = state_.variance[kRows].head(size(kRows)).inverse().mean();
    state_.noise[side] = column_prior(own.residual.head(size(side)), freedom,
                                      factors.side[side].weight.head(size(side)).inverse(),
                                      weight * exps(log_variance_));
    return;
  }
  const RowLevels& levels = problem_->levels;
  const VariancePrior found =
      estimate_prior(levels.pool(own.residual), levels.pool(freedom) * (1 - levels.flat()));
  state_.row_prior = {found.centre, std::max(found.strength, problem_->least_row_strength),
                      least_row_share(size(kRows), own.mean.cols())};
  // With noise by column too, each side may go half of the way down to the least variance.
  const double least = problem_->column_noise ? std::sqrt(kLeastVariance) : kLeastVariance;
  state_.noise[side] = level_prior(levels, state_.row_prior, own.mean.cols(), least);
  state_.row_prior.strength = state_.noise[side].strength;
}

// While the priors settle, the variances go straight to the point that their updates approach.
void Em::update_variance(Side side, bool settling) {
  if (!is_free(side)) return;
  if (settling && !is_level(side)) estimate_prior_of(side);
  const Posterior& own = state_.posterior[side];
  const Array squares = settling ? own.residual.head(size(side)) : expected_;
  Array count = problem_->counts(side);
  if (settling) count -= own.absorbed.head(size(side));
  if (side == kColumns) {
    state_.variance[side].head(size(side)) = state_.noise[side].mode(squares, count);
    return;
  }
  const RowLevels& levels = problem_->levels;
  levels.spread(state_.noise[side].mode(levels.pool(squares), levels.pool(count)),
                state_.variance[side]);
}

// The longer side goes first, so that the shorter one's vectors hold the whole state.
void Em::cycle(bool settling) {
  for (const Side side : {problem_->cells.longer(), problem_->cells.shorter()}) {
    if (side == kColumns) centre_scores();
    state_.factors.update(state_.moment, problem_->cells.pattern());
    solve(side);
    update_variance(side, settling);
  }
}

double Em::objective() const {
  const Problem& problem = *problem_;
  const Side last = problem.cells.shorter();
  const auto k = static_cast<double>(state_.rank());
  double deviance = problem.cells.pattern().observed() * kLogTwoPi +
                    (expected_ / state_.variance[last].head(size(last))).sum() +
                    state_.factors.deviance(state_.moment);
  for (const Side side : kSides) {
    deviance += state_.posterior[side].penalty - k * static_cast<double>(size(side));
  }
  const Array by_level = problem.levels.of(state_.variance[kRows]);
  deviance += (level_counts_ * logs(by_level)).sum();
  deviance += state_.noise[kRows].deviance(
      (problem.levels.sizes() > 0).select(by_level, state_.noise[kRows].centre));
  const auto d = static_cast<double>(size(kColumns));
  deviance -= static_cast<double>(problem.design.cols()) * d * (1 + kLogTwoPi);
  if (problem.column_noise) {
    const Array variance = state_.variance[kColumns].head(size(kColumns));
    deviance += (problem.counts(kColumns) * logs(variance)).sum() +
                state_.noise[kColumns].deviance(variance);
  }
  return -0.5 * deviance;
}

// Residuals are differences of sums of squares, so the objective is blurred by their rounding,
// magnified by the ratio of the data's variance to the noise. And centring the scores is free only
// while the coefficients' prior is flat.
double Em::rounding() const {
  const Index d = size(kColumns);
  const Array length = state_.posterior[kColumns].mean.topRows(d).rowwise().squaredNorm();
  const double signal = (length / state_.variance[kColumns].head(d)).mean() *
                        state_.variance[kRows].head(size(kRows)).inverse().mean();
  const double ridged = state_.factors.side[kColumns].ridge.size() > 0 ? 1e-6 : 0;
  return problem_->cells.pattern().observed() * (1e-12 * (1 + signal) + ridged);
}

void Em::settle_priors(int iterations) {
  if (problem_->has_equal_noise()) return;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const double before = state_.noise[kRows].centre * state_.noise[kColumns].centre;
    const double exponent = state_.factors.exponent;
    cycle(true);
    state_.factors.floor = weakest_component(problem_->cells.pattern(), state_.variance,
                                             state_.factors.side[kColumns].weight);
    const double moved =
        relative_change(before, state_.noise[kRows].centre * state_.noise[kColumns].centre) +
        std::abs(state_.factors.exponent - exponent);
    if (iteration >= 2 && moved < kSettled) break;
  }
}

// What is extrapolated: the shorter side's means and the free variances' logarithms, each scaled
// by about what it matters to the objective. Loadings are those for scores of unit variance.
Matrix Em::pack(const Array& scale) const {
  const Side side = problem_->cells.shorter();
  const Index k = state_.rank();
  const Matrix& mean = state_.posterior[side].mean;
  Matrix means = mean.topLeftCorner(size(side), side == kRows ? k : mean.cols());
  if (side == kColumns) {
    const Matrix root = cholesky(state_.moment[kRows].total() / static_cast<double>(size(kRows)));
    means.leftCols(k) = product(means.leftCols(k), root);
  }
  const Array rows = logs(problem_->levels.of(state_.variance[kRows]));
  const Array columns = logs(state_.variance[kColumns].head(is_free(kColumns) ? size(kColumns) : 0));
  Array point(scale.size());
  point.head(means.size()) = Eigen::Map<Array>(means.data(), means.size());
  point.segment(means.size(), rows.size()) = rows;
  point.tail(columns.size()) = columns;
  return point * scale;
}

void Em::unpack(const Matrix& point, const Array& scale) {
  const Side side = problem_->cells.shorter();
  const Index k = state_.rank();
  const Array numbers = point.array() / scale;
  Matrix& mean = state_.posterior[side].mean;
  const DataView means(numbers.data(), size(side), side == kRows ? k : mean.cols());
  mean.topLeftCorner(means.rows(), means.cols()) = means;
  if (side == kColumns) {
    const Matrix root = cholesky(state_.moment[kRows].total() / static_cast<double>(size(kRows)));
    mean.topLeftCorner(size(side), k) = product(means.leftCols(k), lower_inverse(root));
  }
  update_moment(side);
  const auto leap = [&](const Array& from, Index first, Side of) -> Array {
    const Array step = numbers.segment(first, from.size()) - logs(from);
    return (from * exps(step.max(-kLongestLeap).min(kLongestLeap))).max(state_.noise[of].floor);
  };
  const RowLevels& levels = problem_->levels;
  if (is_free(kRows)) {
    levels.spread(leap(levels.of(state_.variance[kRows]), means.size(), kRows),
                  state_.variance[kRows]);
  }
  if (is_free(kColumns)) {
    auto variance = state_.variance[kColumns].head(size(kColumns));
    variance = leap(variance, numbers.size() - size(kColumns), kColumns);
  }
}

// An extrapolated step counts only if it raises the objective.
Trace Em::climb(const Stopping& stopping) {
  const Problem& problem = *problem_;
  const Side side = problem.cells.shorter();
  const Index n = size(kRows);
  const Index k = state_.rank();
  const double mean_row = state_.variance[kRows].head(n).mean();
  const Index width = side == kRows ? k : state_.posterior[side].mean.cols();
  const Array by_line = side == kRows
                            ? Array(Array::Ones(n))
                            : (mean_row * state_.variance[side].head(size(side))).rsqrt();
  const auto share = [&](Side of) {
    return static_cast<double>(size(side)) / static_cast<double>(size(of));
  };
  const Index free_columns = is_free(kColumns) ? size(kColumns) : 0;
  Array scale(by_line.size() * width + level_counts_.size() + free_columns);
  for (Index c = 0; c < width; ++c) scale.segment(c * by_line.size(), by_line.size()) = by_line;
  scale.segment(by_line.size() * width, level_counts_.size()) =
      (share(kRows) * problem.levels.sizes().max(1.0)).sqrt();
  scale.tail(free_columns) = std::sqrt(share(kColumns));

  Trace trace;
  Anderson accelerator(scale.size());
  Matrix point = pack(scale);
  bool extrapolated = false;
  Posterior kept;
  std::array<Array, 2> kept_variance;
  std::array<Moments, 2> kept_moment;
  while (static_cast<int>(trace.objective.size()) < stopping.iterations) {
    const Matrix scores = state_.posterior[kRows].mean.topLeftCorner(n, k);
    const double noise_before = noise();
    cycle(false);
    const double reached = objective();
    const double gain = trace.objective.empty() ? 0 : reached - trace.objective.back();
    if (!(gain >= 0) && !extrapolated) {
      trace.converged = -gain <= rounding();
      break;
    }
    if (!(gain >= 0)) {
      state_.posterior[side] = kept;
      state_.variance = kept_variance;
      state_.moment = kept_moment;
      accelerator.forget();
      point = pack(scale);
      extrapolated = false;
      continue;
    }
    trace.objective.push_back(reached);
    if (stopping.counts_progress) problem.cells.team().monitor().advance();
    const Matrix moved = state_.posterior[kRows].mean.topLeftCorner(n, k) - scores;
    const double change = solve_positive(state_.moment[kRows].total(), cross_product(moved, moved)).trace();
    trace.converged = change <= square(stopping.tolerance) * static_cast<double>(k) &&
                      relative_change(noise_before, noise()) <= 10 * stopping.tolerance;
    if (trace.converged || static_cast<int>(trace.objective.size()) == stopping.iterations) break;
    // A lower floor only frees the objective, so the floor may follow the noise down.
    state_.factors.floor = std::min(
        state_.factors.floor, weakest_component(problem.cells.pattern(), state_.variance,
                                                state_.factors.side[kColumns].weight));
    extrapolated = accelerator.advance(point, pack(scale));
    if (!extrapolated) continue;
    kept = state_.posterior[side];
    kept_variance = state_.variance;
    kept_moment = state_.moment;
    unpack(point, scale);
  }
  return trace;
}

}  // namespace hetpca
