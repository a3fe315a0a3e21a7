#include "core/fit/em.h"

#include <cmath>
#include <utility>

#include "core/fit/passing_rows.h"
#include "core/fit/predictor.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// Keeps the effect of a covariate that a column never saw vary near 0, in units of its variance.
constexpr double kLeastRidge = 1e-3;
/// Columns without noise would fix the scores exactly, and leave latent values nothing to weigh.
constexpr double kLeastBesideLatent = 0.01;
/// A scoring step has no bound where the fit uses up every degree of freedom.
constexpr double kMostGrowth = 100;
/// From this rank on a rough cycle takes under a third of an exact one's time. It gains about as
/// much while each line has this many cells for each component, and this share of all its cells.
constexpr Index kRoughRank = 20;
constexpr double kRoughCellsPerComponent = 6;
constexpr double kLeastRoughShare = 0.4;
/// Rough cycles end about this far from the exact ones' point, or when they gain this little.
constexpr double kRoughTolerance = 1e-3;
constexpr double kSlowestRoughRate = 0.8;

}  // namespace

Em::Em(Problem& problem, Estimate estimate) : problem_(&problem), state_(std::move(estimate)) {
  count_cells();
}

void Em::count_cells() {
  for (const Side side : kSides)
    counts_[side] = problem_->dimension * problem_->weighted_counts(side);
  if (problem_->column_noise)
    counts_[kColumns] *= problem_->pools.dimensions() / problem_->dimension;
  level_counts_ = problem_->levels.pool(counts_[kRows]);
}

Array Em::weighted(Side side, const Array& sums) const {
  const auto own = sums.head(size(side));
  return side == kRows ? Array(own * problem_->row_weight.head(size(side))) : Array(own);
}

Em::Em(Problem& problem, const Start& start) : Em(problem, Estimate{}) {
  const Index k = start.columns.cols() - problem.design.cols();
  state_.posterior[kColumns].mean = Matrix::Zero(padded(size(kColumns)), start.columns.cols());
  state_.posterior[kColumns].mean.topRows(size(kColumns)) = start.columns;
  for (const Side side : kSides) state_.variance[side] = pad(start.variance[side], 1);
  state_.factors.side[kRows] = {Matrix::Identity(k, k), Array::Ones(padded(size(kRows)))};
  if (problem.is_weighted) state_.factors.side[kRows].multiplicity = problem.row_weight;
  state_.noise[kRows] = level_prior(
      problem.levels, {}, 0, problem.traits.latent_values ? kLeastBesideLatent : kLeastVariance);
  if (problem.likelihood) weighed_ = state_.variance;
  is_rough_ = rough_steps_pay();
  if (k == 0 || is_rough_ || !rows_can_pass(*problem_))
    state_.posterior[kRows].mean = problem.with_design(Matrix::Zero(size(kRows), k));
  // With no component yet, the columns' means are all that there is to predict by.
  if (k == 0 && is_weighing()) weigh();
  set_column_priors();
  update_moment(kColumns);
  set_floor(false);
  if (!holds_rows()) {
    Matrix scores = solve_in_one_pass({{}, false, start.first_scores != nullptr});
    if (start.first_scores != nullptr) *start.first_scores = std::move(scores);
    return;
  }
  solve(kRows);
  if (problem.cells.longer() == kRows || is_rough_) {
    centre_scores();
    state_.factors.update(state_.moment, problem.cells.pattern());
    solve(kColumns);
  }
  if (is_rough_) approach_roughly();
}

bool Em::rough_steps_pay() const {
  const Cells& cells = problem_->cells;
  const Index k = state_.posterior[kColumns].mean.cols() - problem_->design.cols();
  const auto is_full = [&](Side side) {
    return cells.pattern().counts(side).minCoeff() >=
           std::max(kRoughCellsPerComponent * static_cast<double>(k),
                    kLeastRoughShare * static_cast<double>(size(other(side))));
  };
  return k >= kRoughRank && problem_->has_equal_noise() && !problem_->likelihood &&
         !cells.complete() && !cells.is_implicit() && is_full(kRows) && is_full(kColumns) &&
         !cells.pattern().has_planned_gaps() &&
         !(rows_can_pass(*problem_) && problem_->condensed() != nullptr);
}

void Em::approach_roughly() {
  Matrix before = watched_scores();
  for (double last = kInfinity;;) {
    cycle(false);
    set_floor(true);
    const Matrix now = watched_scores();
    const double moved = (now - before).norm() / std::sqrt(now.size());
    if (!(moved > kRoughTolerance && moved < kSlowestRoughRate * last)) break;
    before = now;
    last = moved;
  }
  is_rough_ = false;
  if (!rows_can_pass(*problem_)) return;
  watched_ = watched_rows(state_.posterior[kRows].mean.topLeftCorner(size(kRows), state_.rank()));
  state_.posterior[kRows] = {};
}

void Em::hold_rows() {
  if (holds_rows()) return;
  state_.posterior[kRows].mean = problem_->with_design(Matrix::Zero(size(kRows), state_.rank()));
  solve(kRows);
}

Matrix Em::watched_scores() const {
  const Matrix& held = state_.posterior[kRows].mean;
  if (!holds_rows() && watched_.rows() == 0) return {};
  return product(holds_rows() ? MatrixRef(held.topLeftCorner(size(kRows), state_.rank()))
                              : MatrixRef(watched_),
                 to_unit_scores(kRows));
}

bool Em::is_level(Side side) const {
  return side == kRows ? problem_->levels.kind() == RowNoise::equal : !problem_->column_noise;
}

// With equal noise, the rows carry the one variance.
bool Em::is_free(Side side) const {
  if (problem_->noise_is_held && !is_weighing()) return false;
  return !is_level(side) || (side == kRows && is_level(kColumns));
}

double Em::noise() const {
  const std::array<Array, 2>& variance = weighed_variance();
  // Known errors add to the noise as they take from the weights.
  const double weight = problem_->cells.pattern().observed() / problem_->seen.pattern().observed();
  return variance[kRows].head(size(kRows)).mean() * variance[kColumns].head(size(kColumns)).mean() /
         std::min(weight, 1.0);
}

void Em::set_column_priors() {
  Problem& problem = *problem_;
  const Index d = size(kColumns);
  const Array& count = problem.seen.pattern().counts(kColumns);
  const Array weight = state_.variance[kRows].head(size(kRows)).inverse();
  const Array own =
      is_level(kRows)
          ? problem.cells.squares(kColumns)
          : Array(problem.cells.times(kColumns, (weight / weight.mean()).matrix(), kSquares));
  if (is_level(kRows) && !is_weighing() && !problem.is_weighted) squares_[kColumns] = pad(own, 0);
  const Array variance = (own / problem.counts(kColumns) * count / (count - 1)).max(1e-200);
  const Array rare = rarity(problem.seen.pattern(), state_.posterior[kColumns].mean.cols());
  VectorPrior& prior = state_.factors.side[kColumns];
  if (problem.column_noise) {
    const ColumnPools& pools = problem.pools;
    log_variance_ = steady_logs(pools.pooled(variance) / pools.pooled(pools.dimensions()), count);
    state_.factors.set_exponent(1, log_variance_);
  } else {
    prior.weight = shared_noise_weight(variance, rare);
  }
  if (problem.cells.complete() || !(problem.has_covariates() || means_share_a_prior())) return;
  prior.ridge = prior.shift = Matrix::Zero(padded(d), problem.design.cols());
  for (Index c = problem.fit_mean ? 1 : 0; c < problem.design.cols(); ++c) {
    prior.ridge.col(c) = pad(rare.max(kLeastRidge) / variance, 1);
  }
}

Matrix Em::to_unit_scores(Side side) const {
  const Matrix root = cholesky(state_.moment[kRows].total() / static_cast<double>(size(kRows)));
  return side == kColumns ? root : lower_inverse(root).transpose();
}

void Em::update_moment(Side side) {
  const Index k = state_.posterior[side].mean.cols() - problem_->design.cols();
  state_.moment[side] =
      moments(state_.posterior[side], weighted(side, state_.factors.side[side].weight), k,
              problem_->cells.team());
}

// The columns' coefficients take over the scores' regression on the design, in the next step.
void Em::centre_scores() {
  const Matrix& design = problem_->design;
  auto scores = state_.posterior[kRows].mean.topLeftCorner(size(kRows), state_.rank());
  const Matrix weighted_design =
      problem_->row_weight.head(size(kRows)).matrix().asDiagonal() * design;
  const Matrix overlap = cross_product(weighted_design, scores);
  const Matrix slope = slope_on_design(cross_product(weighted_design, design), overlap);
  scores -= product(design, slope);
  state_.moment[kRows].means -= cross_product(overlap, slope);
}

void Em::solve(Side side, PassedRows* passed) {
  Matrix* sums = passed != nullptr ? &passed->sums : nullptr;
  Cells& cells = problem_->cells;
  Posterior& own = state_.posterior[side];
  std::array<Array, 2>& variance = is_weighing() ? weighed_ : state_.variance;
  const bool is_weighted = side == kColumns && problem_->is_weighted;
  const Array weight = is_weighted ? Array(problem_->row_weight / variance[kRows])
                                   : Array(variance[other(side)].inverse());
  Array known_squares;
  if (is_weighing()) {
    known_squares.setZero(own.mean.rows());
  } else if (is_level(other(side)) && !is_rough_) {
    // For a file, one more pass would cost more than summing the squares in every step.
    if (squares_[side].size() == 0 && (!cells.is_streamed() || sums != nullptr)) {
      squares_[side] =
          pad(cells.times(side, problem_->line_weights()[other(side)].matrix(), kSquares), 0);
    }
    known_squares = squares_[side] / variance[other(side)][0];
  } else if (passed != nullptr) {
    known_squares = passed->squares;
  }
  const Index unknowns = own.mean.cols() - (side == kRows ? problem_->design.cols() : 0);
  const Regression regression{
      side, state_.posterior[other(side)], weight, own.mean, unknowns, known_squares, sums};
  if (is_rough_) {
    Cells residual = cells.less({state_.posterior[kRows].mean, state_.posterior[kColumns].mean});
    solve_lines_roughly(residual, regression, state_.factors.side[side], variance[side], own);
  } else {
    solve_lines(cells, regression, state_.factors.side[side], variance[side], own);
  }
  expected_ = weighted(side, own.residual + state_.variance[side] * own.absorbed);
  update_moment(side);
}

Matrix Em::solve_in_one_pass(const RowPass& request) {
  PassedRows rows = pass_rows(*problem_, state_, request);
  if (request.next_variance.size() > 0) state_.variance[kRows] = request.next_variance;
  state_.variance[kRows].head(rows.variance.size()) = rows.variance;
  state_.moment[kRows] = std::move(rows.moment);
  state_.posterior[kRows].penalty = rows.penalty;
  watched_ = watched_rows(rows.watched);
  state_.factors.update(state_.moment, problem_->cells.pattern());
  solve(kColumns, &rows);
  return std::move(rows.watched);
}

// A variance that rests on other rows too must be found in a pass of its own.
void Em::cycle_with_passing_rows(bool settling) {
  state_.factors.update(state_.moment, problem_->cells.pattern());
  RowPass request;
  if (problem_->levels.kind() == RowNoise::row && !settling) {
    request.updates_variance = true;
  } else if (!is_level(kRows)) {
    const Posterior& own = state_.posterior[kRows] = row_residuals(*problem_, state_);
    request.next_variance = state_.variance[kRows];
    expected_ = weighted(kRows, own.residual + state_.variance[kRows] * own.absorbed);
    update_noise(kRows, settling);
    request.next_variance.swap(state_.variance[kRows]);
  }
  solve_in_one_pass(request);
  problem_->has_equal_noise() ? update_shared_noise() : update_noise(kColumns, settling);
}

void Em::estimate_prior_of(Side side, const Array& squares, const Array& dof) {
  if (side == kColumns) {
    FactorPriors& factors = state_.factors;
    factors.update_exponent(state_.posterior[side], log_variance_);
    update_moment(kColumns);
    const double weight = state_.variance[kRows].head(size(kRows)).inverse().mean();
    state_.noise[side] =
        column_prior(squares, dof, factors.side[side].weight.head(size(side)).inverse(),
                     weight * exps(log_variance_));
    return;
  }
  const RowLevels& levels = problem_->levels;
  const Index unknowns = state_.posterior[kColumns].mean.cols();
  const VariancePrior found =
      estimate_prior(levels.pool(squares), levels.pool(dof) * (1 - levels.flat()));
  state_.row_prior = {found.centre, std::max(found.strength, problem_->least_row_strength),
                      least_row_share(size(kRows), unknowns) * problem_->design_effect()};
  // With noise by column too, each side may go half of the way down to the least variance.
  const double least = problem_->column_noise ? std::sqrt(kLeastVariance) : kLeastVariance;
  state_.noise[side] = level_prior(levels, state_.row_prior, unknowns, least);
  state_.row_prior.strength = state_.noise[side].strength;
}

void Em::update_variance(Side side, Array squares, Array count, bool settling) {
  if (!is_free(side)) return;
  // A row's weight does not change what it shows of its own noise.
  if (side == kRows && problem_->levels.kind() == RowNoise::row) {
    squares /= problem_->row_weight.head(size(kRows));
    count /= problem_->row_weight.head(size(kRows));
  }
  // Uneven weights leave a column's noise less sure than its number of rows would.
  if (side == kColumns) {
    squares = problem_->pools.pooled(squares) / problem_->design_effect();
    count = problem_->pools.pooled(count) / problem_->design_effect();
  }
  if (settling && !is_level(side)) estimate_prior_of(side, squares, count);
  if (side == kColumns) {
    state_.variance[side].head(size(side)) = state_.noise[side].mode(squares, count);
    return;
  }
  const RowLevels& levels = problem_->levels;
  levels.spread(state_.noise[side].mode(levels.pool(squares), levels.pool(count)),
                state_.variance[side]);
}

bool Em::means_share_a_prior() const {
  return problem_->fit_mean && problem_->likelihood && problem_->traits.mean_prior;
}

// The columns' posterior means move to where the new prior puts them, by a rank-one update.
void Em::estimate_mean_prior() {
  const Index d = size(kColumns);
  const Index k = state_.rank();
  Posterior& columns = state_.posterior[kColumns];
  const auto covariance_with_mean = [&](Index c) -> Array {
    return columns.covariance.entries.col(triangle(std::max(c, k), std::min(c, k))).head(d);
  };
  VectorPrior& prior = state_.factors.side[kColumns];
  const MeanPrior last{prior.ridge.col(0).head(d), prior.shift.col(0).head(d)};
  const Array mean = columns.mean.col(k).head(d);
  const Array variance = covariance_with_mean(k);
  const MeanPrior found = problem_->likelihood->mean_prior(mean, variance, last);
  const Array added = found.precision - last.precision;
  const Array pull = (found.shift - last.shift - added * mean) / (1 + added * variance);
  for (Index c = 0; c < columns.mean.cols(); ++c)
    columns.mean.col(c).head(d).array() += pull * covariance_with_mean(c);
  update_moment(kColumns);
  prior.ridge.col(0) = pad(found.precision, 1);
  prior.shift.col(0) = pad(found.shift, 0);
}

Tally Em::weigh() {
  weighed_ = state_.variance;
  return problem_->likelihood->weigh(
      predictions(state_.posterior[kRows], state_.posterior[kColumns], weighed_), weighed_);
}

// The new variances wait for the next weighing: until then the steps keep those of the weights.
void Em::observe(bool settling) {
  const Tally tally = weigh();
  if (problem_->traits.latent_values) {
    problem_->likelihood->set_signal(
        signal_variance(state_.posterior, problem_->line_weights()[kRows], problem_->cells.team()));
  }
  problem_->likelihood->learn(tally, false);
  double taken = 1;
  // One shared variance overshoots by about twice the share of the cells that the fit uses up.
  const double used = static_cast<double>(state_.rank() * (size(kRows) + size(kColumns))) /
                      problem_->cells.pattern().observed();
  const double level_step = std::max(0.5, (1 - used) / (1 + used));
  for (const Side side : kSides) {
    const Array before = state_.variance[side].head(size(side));
    // A line whose cells say nothing of the noise keeps its variance.
    const Array dof = weighted(side, tally.dof[side]).max(1e-100);
    const Array least = (tally.dof[side] > 0).select(kLeastKeptVariance * before, before) * dof;
    update_variance(side, (weighted(side, tally.squares[side]) / taken).max(least), dof, settling);
    // A variance answers to residuals that are a cycle old, and a whole step would overshoot.
    auto variance = state_.variance[side].head(size(side));
    const double step = problem_->likelihood->pace * (is_level(side) ? level_step : 0.5);
    variance = before * exps(step * logs((variance / before).min(kMostGrowth)));
    // The columns must not answer again to what the rows just did.
    taken = std::exp(logs(variance / before).mean());
  }
}

void Em::hold_weights() {
  state_.variance = std::move(weighed_);
  weighed_ = {};
  squares_ = {};
  count_cells();
}

// While the priors settle, the variances go straight to the point that their updates approach.
void Em::update_noise(Side side, bool settling) {
  const Posterior& own = state_.posterior[side];
  if (settling) {
    update_variance(side, weighted(side, own.residual),
                    counts_[side] - weighted(side, own.absorbed), true);
  } else {
    update_variance(side, expected_, counts_[side], false);
  }
}

// The columns' expected squares are over the one variance, and follow it.
void Em::update_shared_noise() {
  const double before = state_.variance[kRows][0];
  const Array& count = counts_[kRows];
  update_variance(kRows, count * (before * expected_.sum() / count.sum()), count, false);
  expected_ *= before / state_.variance[kRows][0];
}

// The longer side goes first, so that the shorter one's vectors hold the whole state.
void Em::cycle(bool settling) {
  if (!holds_rows()) {
    cycle_with_passing_rows(settling);
    return;
  }
  for (const Side side : {problem_->cells.longer(), problem_->cells.shorter()}) {
    if (side == kColumns) centre_scores();
    state_.factors.update(state_.moment, problem_->cells.pattern());
    solve(side);
    if (is_weighing()) {
      if (side == kColumns && means_share_a_prior()) estimate_mean_prior();
      if (side == problem_->cells.longer()) observe(settling);
    } else {
      update_noise(side, settling);
    }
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
  const Array by_prior = state_.noise[kRows].deviance(
      (problem.levels.sizes() > 0).select(by_level, state_.noise[kRows].centre));
  deviance += (problem.levels.kind() == RowNoise::row ? weighted(kRows, by_prior) : by_prior).sum();
  const auto d = static_cast<double>(size(kColumns));
  deviance -= static_cast<double>(problem.design.cols()) * d * (1 + kLogTwoPi);
  if (problem.column_noise) {
    const Array variance = state_.variance[kColumns].head(size(kColumns));
    deviance += (counts_[kColumns] * logs(variance)).sum() +
                state_.noise[kColumns].deviance(variance).sum() * problem.design_effect();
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

void Em::set_floor(bool only_lower) {
  const double floor = weakest_component(problem_->cells.pattern(), weighed_variance(),
                                         state_.factors.side[kColumns].weight);
  state_.factors.floor = only_lower ? std::min(floor, state_.factors.floor) : floor;
}

}  // namespace hetpca
