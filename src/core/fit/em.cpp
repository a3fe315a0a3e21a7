#include "core/fit/em.h"

#include <cmath>
#include <utility>

#include "core/fit/one_pass.h"
#include "core/fit/predictor.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// Keeps the effect of a covariate that a column never saw vary near 0, in units of its variance.
constexpr double kLeastRidge = 1e-3;
/// Noiseless measured columns would fix the scores, and latent columns would then have no say.
constexpr double kLeastNoiseWithLatent = 0.01;

}  // namespace

Em::Em(Problem& problem, EmState state) : problem_(&problem), state_(std::move(state)) {
  cycle_ = state_.posterior[kRows].mean.rows() > 0 ? plain_cycle() : one_pass_cycle();
  count_cells();
}

void Em::count_cells() {
  for (const Side side : kSides)
    counts_[side] = problem_->dimensions.mean() * problem_->weighted_counts(side);
  if (!problem_->groups[kColumns].are_equal())
    counts_[kColumns] *= problem_->dimensions / problem_->dimensions.mean();
  group_counts_ = problem_->groups[kRows].pool(counts_[kRows]);
}

Array Em::weighted(Side side, const Array& sums) const {
  const auto own = sums.head(size(side));
  return side == kRows ? Array(own * problem_->row_weight.head(size(side))) : Array(own);
}

Em::Em(Problem& problem, const Start& start) : Em(problem, EmState{}) {
  const Index k = start.columns.cols() - problem.design.cols();
  state_.posterior[kColumns].mean = Matrix::Zero(padded(size(kColumns)), start.columns.cols());
  state_.posterior[kColumns].mean.topRows(size(kColumns)) = start.columns;
  for (const Side side : kSides) state_.variance[side] = pad(start.variance[side], 1);
  state_.factors.side[kRows] = {Matrix::Identity(k, k), Array::Ones(padded(size(kRows)))};
  if (problem.is_weighted) state_.factors.side[kRows].multiplicity = problem.row_weight;
  state_.noise[kRows] =
      row_group_prior(problem.groups[kRows], {}, 0,
                      problem.traits.latent_values ? kLeastNoiseWithLatent : kLeastVariance);
  if (k == 0 || !allows_one_pass(problem)) {
    state_.posterior[kRows].mean = problem.with_design(Matrix::Zero(size(kRows), k));
    cycle_ = problem.likelihood ? reweighting_cycle(state_) : plain_cycle();
  }
  // With no component yet, the columns' means are all that there is to predict by.
  if (k == 0 && is_reweighting())
    weigh_cells(*problem.likelihood, state_.posterior, state_.variance);
  set_column_priors();
  update_moment(kColumns);
  set_floor(false);
  cycle_->begin(*this);
}

void Em::store_row_posterior() {
  if (state_.posterior[kRows].mean.rows() > 0) return;
  state_.posterior[kRows].mean = problem_->with_design(Matrix::Zero(size(kRows), state_.rank()));
  cycle_ = plain_cycle();
  solve(kRows);
}

void Em::freeze_weights() {
  state_.variance = step_variance();
  cycle_ = plain_cycle();
  squares_ = {};
  count_cells();
}

Matrix Em::watched_scores() const {
  const MatrixRef scores = cycle_->watched_scores(*this);
  return scores.rows() == 0 ? Matrix() : product(scores, to_unit_scores(kRows));
}

// With equal noise, the rows carry the one variance.
bool Em::is_free(Side side) const {
  if (problem_->noise_is_held && !is_reweighting()) return false;
  return !is_equal(side) || (side == kRows && is_equal(kColumns));
}

double Em::noise() const {
  const std::array<Array, 2>& variance = step_variance();
  // Working cells count by their weights, so this is the mean weight. Known errors lower it.
  const double weight = problem_->cells.pattern().observed() / problem_->seen.pattern().observed();
  return variance[kRows].head(size(kRows)).mean() * variance[kColumns].head(size(kColumns)).mean() /
         std::min(weight, 1.0);
}

// Sets s_j in the loadings' prior N(0, s_j S) and, with gaps, a ridge on the coefficients.
void Em::set_column_priors() {
  Problem& problem = *problem_;
  const Index d = size(kColumns);
  const Array& count = problem.seen.pattern().counts(kColumns);
  const Array precision = state_.variance[kRows].head(size(kRows)).inverse();
  const Vector weight = precision / precision.mean();
  const Array squares = is_equal(kRows) ? problem.cells.squares(kColumns)
                                        : Array(problem.cells.times(kColumns, weight, kSquares));
  if (is_equal(kRows) && !is_reweighting() && !problem.is_weighted)
    squares_[kColumns] = pad(squares, 0);
  const Array variance = (squares / problem.counts(kColumns) * count / (count - 1)).max(1e-200);
  const Array rare = rarity(problem.seen.pattern(), state_.posterior[kColumns].mean.cols());
  VectorPrior& prior = state_.factors.side[kColumns];
  if (!problem.groups[kColumns].are_equal()) {
    const NoiseGroups& groups = problem.groups[kColumns];
    log_variance_ =
        steady_logs(groups.averaged(variance) / groups.averaged(problem.dimensions), count);
    state_.factors.set_exponent(1, log_variance_);
  } else {
    prior.weight = shared_noise_weight(variance, rare);
  }
  if (problem.cells.complete() || !(problem.has_covariates() || problem.has_mean_prior())) return;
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

Matrix slope_on_design(Matrix gram, const Matrix& overlap) {
  gram.diagonal().array() += 1e-12 * gram.trace();
  return solve_positive(gram, overlap);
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

void Em::solve(Side side, Matrix* sums, Array squares) {
  Cells& cells = problem_->cells;
  Posterior& own = state_.posterior[side];
  const Array& across = step_variance()[other(side)];
  const bool is_weighted = side == kColumns && problem_->is_weighted;
  const Array weight = is_weighted ? Array(problem_->row_weight / across) : Array(across.inverse());
  if (is_reweighting()) {
    squares.setZero(own.mean.rows());
  } else if (is_equal(other(side))) {
    // For a file, one more pass would cost more than summing the squares in every step.
    if (squares_[side].size() == 0 && (!cells.is_streamed() || sums != nullptr)) {
      squares_[side] =
          pad(cells.times(side, problem_->line_weights()[other(side)].matrix(), kSquares), 0);
    }
    squares = squares_[side] / across[0];
  }
  const Index unknowns = own.mean.cols() - (side == kRows ? problem_->design.cols() : 0);
  Array variance = step_variance()[side];
  solve_lines(cells,
              {side, state_.posterior[other(side)], weight, own.mean, unknowns, squares, sums},
              state_.factors.side[side], variance, own);
  take_residuals(side);
  update_moment(side);
}

void Em::take_residuals(Side side) {
  const Posterior& own = state_.posterior[side];
  expected_rss_ = weighted(side, own.residual + state_.variance[side] * own.absorbed);
}

void Em::estimate_prior_of(Side side, const Array& squares, const Array& dof) {
  if (side == kColumns) {
    FactorPriors& factors = state_.factors;
    factors.update_exponent(state_.posterior[side], log_variance_);
    update_moment(kColumns);
    const double weight = state_.variance[kRows].head(size(kRows)).inverse().mean();
    state_.noise[side] =
        column_prior(squares, dof, factors.side[side].weight.head(size(side)).inverse(),
                     weight * exps(log_variance_), problem_->least_strength[kColumns]);
    return;
  }
  const NoiseGroups& groups = problem_->groups[kRows];
  const Index unknowns = state_.posterior[kColumns].mean.cols();
  const VariancePrior found =
      estimate_prior(groups.pool(squares), groups.pool(dof) * (1 - groups.flat));
  state_.row_prior = {found.centre, std::max(found.strength, problem_->least_strength[kRows]),
                      least_row_share(size(kRows), unknowns) * problem_->design_effect()};
  // With noise by column too, each side may go half of the way down to the least variance.
  const double least =
      !problem_->groups[kColumns].are_equal() ? std::sqrt(kLeastVariance) : kLeastVariance;
  state_.noise[side] = row_group_prior(groups, state_.row_prior, unknowns, least);
  state_.row_prior.strength = state_.noise[side].strength;
}

void Em::update_variance(Side side, Array squares, Array count, bool settling) {
  if (!is_free(side)) return;
  // A row's weight does not change what it shows of its own noise.
  if (side == kRows && problem_->groups[kRows].kind() == NoiseKind::own) {
    squares /= problem_->row_weight.head(size(kRows));
    count /= problem_->row_weight.head(size(kRows));
  }
  // Uneven weights leave a column's noise less sure than its number of rows would.
  if (side == kColumns) {
    squares = problem_->groups[kColumns].averaged(squares) / problem_->design_effect();
    count = problem_->groups[kColumns].averaged(count) / problem_->design_effect();
  }
  if (settling && !is_equal(side)) estimate_prior_of(side, squares, count);
  if (side == kColumns) {
    state_.variance[side].head(size(side)) = state_.noise[side].mode(squares, count);
    return;
  }
  const NoiseGroups& groups = problem_->groups[kRows];
  groups.spread(state_.noise[side].mode(groups.pool(squares), groups.pool(count)),
                state_.variance[side]);
}

// EM's update is (RSS + v df) / count. While settling, take its fixed point, RSS / (count - df).
void Em::update_noise(Side side, bool settling) {
  const Posterior& own = state_.posterior[side];
  if (settling) {
    update_variance(side, weighted(side, own.residual),
                    counts_[side] - weighted(side, own.absorbed), true);
  } else {
    update_variance(side, expected_rss_, counts_[side], false);
  }
}

// The columns' step gives E[RSS] / v. So the new v is v times their sum, divided by the cells.
void Em::update_shared_noise() {
  const double before = state_.variance[kRows][0];
  const Array& count = counts_[kRows];
  update_variance(kRows, count * (before * expected_rss_.sum() / count.sum()), count, false);
  expected_rss_ *= before / state_.variance[kRows][0];
}

// -2 times it is the cells' sum of log(2 pi v psi) + E[r^2] / (v psi), plus 2 KL(posteriors |
// priors), plus the deviance of the variances' priors.
double Em::objective() const {
  const Problem& problem = *problem_;
  const Side last = problem.cells.shorter();
  const auto k = static_cast<double>(state_.rank());
  double deviance = problem.cells.pattern().observed() * kLogTwoPi +
                    (expected_rss_ / state_.variance[last].head(size(last))).sum() +
                    state_.factors.deviance(state_.moment);
  for (const Side side : kSides) {
    deviance += state_.posterior[side].penalty - k * static_cast<double>(size(side));
  }
  const Array by_group = problem.groups[kRows].of(state_.variance[kRows]);
  deviance += (group_counts_ * logs(by_group)).sum();
  const Array by_prior = state_.noise[kRows].deviance(
      (problem.groups[kRows].sizes() > 0).select(by_group, state_.noise[kRows].centre));
  deviance +=
      (problem.groups[kRows].kind() == NoiseKind::own ? weighted(kRows, by_prior) : by_prior).sum();
  // The constant in the entropy of the coefficients.
  deviance -= static_cast<double>(problem.design.cols() * size(kColumns)) * (1 + kLogTwoPi);
  if (!problem.groups[kColumns].are_equal()) {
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
  const double floor = weakest_component(problem_->cells.pattern(), step_variance(),
                                         state_.factors.side[kColumns].weight);
  state_.factors.floor = only_lower ? std::min(floor, state_.factors.floor) : floor;
}

}  // namespace hetpca
