#include "core/impute/draws.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/fit/predictor.h"
#include "core/numeric/normal_tail.h"

namespace hetpca {
namespace {

/// A full covariance is drawn for up to the first number of columns, and for up to the second if
/// there are two rows for each.
constexpr Index kAlwaysFull = 50;
constexpr Index kMostFull = 200;
/// Unrelated columns share a chain in batches of this many.
constexpr std::size_t kBatch = 16;
/// For how many rows the fit's noise counts in a wide table. Fewer would give a column with two
/// values tails that reach far beyond the data.
constexpr double kWideStrength = 10;
/// The same for columns that correlate beyond chance, which the fit's noise does not.
constexpr double kRelatedStrength = 2;
/// For how many rows the fit's means and covariates' effects count.
constexpr double kDesignRidge = 0.25;
/// A column of whole numbers is a scale if it has no more than the steps from 0 to 10, with this
/// many values for each.
constexpr std::size_t kMostLevels = 11;
constexpr std::size_t kValuesPerLevel = 2;
/// Keeps the covariance of noiseless data invertible.
constexpr double kLeastNoiseShare = 1e-6;
/// A chain runs until its start is this far forgotten, within these bounds.
constexpr double kForgotten = 0.01;
constexpr double kFewestSweeps = 10;
constexpr double kMostSweeps = 200;
/// About what a yes or a no says of the value behind it.
constexpr double kLatentShare = 0.6;

/// In the fit's units. `blur` holds the variance of each cell's known error, and `vagueness` gets
/// that which a detection curve adds. A wild cell says nothing.
Evidence gather_evidence(const Problem& problem, const Model& model, const Scores& scores,
                         Matrix& vagueness) {
  const Index n = problem.size(kRows);
  const Index d = problem.size(kColumns);
  Evidence out{product(scores.rows.mean.topRows(n), model.columns.mean.topRows(d).transpose()),
               Matrix::Constant(n, d, -kInfinity), Matrix::Constant(n, d, kInfinity),
               Matrix::Zero(n, d)};
  vagueness = Matrix::Zero(n, d);
  if (problem.likelihood) {
    const Predict predict = predictions(scores.rows, model.columns, noise_factors(model, scores));
    problem.likelihood->read(
        predict, problem.seen.pieces(0), false, [&](Index, const WorkingRun& cells) {
          const Index first = cells.run.first + cells.run.column * n;
          problem.likelihood->bound(cells, {&out.low(first), &out.high(first), &vagueness(first)});
          std::copy_n(cells.error, cells.run.count, &out.blur(first));
        });
  } else {
    problem.seen.walk(problem.seen.pieces(0), [&](Index /*piece*/, const Run& run) {
      for (Index t = 0; t < run.count; ++t) {
        const Index at = run.row(t) + run.column * n;
        if (!std::isnan(run.values[t])) out.low(at) = out.high(at) = run.values[t];
      }
    });
  }
  out.start = out.start.cwiseMax(out.low).cwiseMin(out.high);
  return out;
}

/// A column's least known error is drawn as part of its noise. Returns it, and leaves the rest in
/// `blur`. A gap with no known error, or with an endless one, gets that of a usual value.
double split_errors(Evidence& evidence, Index j) {
  std::vector<double> errors;
  for (Index i = 0; i < evidence.low.rows(); ++i) {
    if (evidence.low(i, j) > -kInfinity) errors.push_back(evidence.blur(i, j));
  }
  if (errors.empty()) errors.push_back(0);
  std::sort(errors.begin(), errors.end());
  for (Index i = 0; i < evidence.low.rows(); ++i) {
    double& error = evidence.blur(i, j);
    if (evidence.low(i, j) == -kInfinity && (error == 0 || error > errors.back()))
      error = errors[errors.size() / 2];
    error = std::max(error - errors.front(), 0.0);
  }
  return errors.front();
}

Matrix picked_columns(const Matrix& x, const std::vector<Index>& columns) {
  Matrix out(columns.size(), x.rows());
  for (Index c = 0; c < out.rows(); ++c) out.row(c) = x.col(columns[c]).transpose();
  return out;
}

// A chain forgets its start by the share of the information that is missing, in each sweep. That
// share is guessed from the emptiest column, with room for gaps that follow another one.
int sweeps_for(double seen_share) {
  const double sweeps = std::log(kForgotten) / std::log1p(-square(seen_share) / 2 - 1e-9);
  return static_cast<int>(std::clamp(sweeps, kFewestSweeps, kMostSweeps));
}

bool is_level(const Problem& problem, Index column) { return problem.dimensions[column] < 1; }

/// The sets, with each factor's levels moved into one of their own.
std::vector<std::vector<Index>> with_whole_factors(std::vector<std::vector<Index>> sets,
                                                   const Problem& problem) {
  for (std::vector<Index>& set : sets) {
    set.erase(std::remove_if(set.begin(), set.end(), [&](Index j) { return is_level(problem, j); }),
              set.end());
  }
  for (const Range& levels : problem.factors) {
    sets.emplace_back(levels.count);
    std::iota(sets.back().begin(), sets.back().end(), levels.first);
  }
  return sets;
}

/// Each set of neighbours, and then batches of the columns that have none and have gaps.
std::vector<std::vector<Index>> wide_blocks(std::vector<std::vector<Index>> sets,
                                            const Array& seen_share, std::size_t& related) {
  std::vector<std::vector<Index>> out;
  std::vector<std::vector<Index>> batches;
  for (std::vector<Index>& set : sets) {
    if (std::all_of(set.begin(), set.end(), [&](Index j) { return seen_share[j] == 1; })) continue;
    if (set.size() > 1) {
      out.push_back(std::move(set));
      continue;
    }
    if (batches.empty() || batches.back().size() == kBatch) batches.emplace_back();
    batches.back().push_back(set[0]);
  }
  related = out.size();
  out.insert(out.end(), batches.begin(), batches.end());
  return out;
}

}  // namespace

// Columns are drawn in units of their own spread under the model.
Imputer::Imputer(const Source& source, const Problem& problem, const Model& model,
                 const Scores& scores, const Request& request)
    : problem_(problem) {
  const Index n = problem.size(kRows);
  const Index d = problem.size(kColumns);
  const Index k = model.rank();
  const bool is_wide = d > kAlwaysFull && d > std::min(n / 2, kMostFull);
  const Array seen_share = problem.seen.pattern().counts(kColumns) / static_cast<double>(n);
  const Array row_variance = scores.row_variance.head(n);
  Matrix vagueness;
  Evidence evidence = gather_evidence(problem, model, scores, vagueness);
  Array noise = row_variance.mean() * model.column_variance;
  for (Index j = 0; j < d; ++j) {
    if (problem.likelihood) noise[j] = problem.likelihood->family_of(j).latent_variance(noise[j]);
    noise[j] += split_errors(evidence, j);
  }

  Matrix signal = model.signal_loadings();
  const Array spread = (signal.rowwise().squaredNorm().array() + noise).sqrt();
  const auto to_units = [&](auto&& by_column) {
    for (Index j = 0; j < d; ++j) by_column.col(j) /= spread[j];
  };
  if (evidence.blur.maxCoeff() > 0) to_units(extra_error_ = evidence.blur.cwiseSqrt());
  evidence.blur = (evidence.blur + vagueness).cwiseSqrt();
  for (Matrix* part : {&evidence.start, &evidence.low, &evidence.high, &evidence.blur})
    to_units(*part);
  to_units(signal.transpose());
  noise /= spread.square();
  Matrix coefficients = model.columns.mean.topRows(d).transpose();
  to_units(coefficients);
  Matrix residual;
  if (is_wide) residual = evidence.start - product(scores.rows.mean.topRows(n), coefficients);
  for (Index j = 0; j < d; ++j) {
    columns_.push_back({spread[j], {}, {}});
    if (seen_share[j] < 1 && !is_level(problem, j))
      cut_into_levels(j, source.values(problem.standardised.columns[j]), evidence);
  }

  const auto rows = static_cast<double>(n);
  const auto width = static_cast<double>(d);
  const double strength = is_wide ? kWideStrength + request.absent_rows
                                  : std::clamp(square(width) / (rows * seen_share.mean() + 1), 1.0,
                                               std::max(width, request.absent_rows));
  rank_ = is_wide ? k : 0;
  const Index p = problem.design.cols() + rank_;
  predictors_ = {scores.rows.mean.topRightCorner(n, p),
                 Array::Constant(p, request.absent_rows > 0 ? strength : kDesignRidge),
                 (row_variance / row_variance.mean()).sqrt(), problem.dependence.labels(kRows)};
  // Weights stand for what set the rows' chances of being sampled, which may bear on any column.
  const Index extra = problem.is_weighted ? 1 : 0;
  if (problem.is_weighted) {
    predictors_.values.conservativeResize(Eigen::NoChange, p + 1);
    predictors_.values.col(p) = problem.row_weight.head(n) - 1;
    predictors_.ridge = joined({predictors_.ridge, Array::Constant(1, kDesignRidge)});
  }
  std::size_t related = 1;
  if (is_wide) {
    scores_ = scores.rows;
    members_ = wide_blocks(
        with_whole_factors(neighbour_sets(std::move(residual), rows - static_cast<double>(p),
                                          problem.cells.team()),
                           problem),
        seen_share, related);
    // The loadings are learnt again from each column's values, under the prior that all share.
    if (request.absent_rows == 0) {
      coefficients.topRows(k).setZero();
      const Moments sums =
          moments(model.columns, spread.square().inverse(), k, problem.cells.team());
      predictors_.ridge.head(k) = noise.sum() / sums.total().diagonal().array().max(1e-12);
    }
  } else {
    members_.emplace_back(d);
    std::iota(members_[0].begin(), members_[0].end(), 0);
  }

  // A level leaves part of its latent value unknown.
  const Array information =
      problem.traits.latent_values ? Array(kLatentShare * seen_share) : seen_share;
  for (const std::vector<Index>& members : members_) {
    const auto of = [&](const Matrix& x) { return picked_columns(x, members); };
    const auto size = static_cast<Index>(members.size());
    Block block{{of(evidence.start), of(evidence.low), of(evidence.high), of(evidence.blur)},
                is_wide ? Matrix::Zero(size, size) : product(signal, signal.transpose()),
                strength,
                blocks_.size() >= related,
                of(coefficients).rightCols(p),
                {},
                0};
    for (Index c = 0; c < size; ++c) {
      block.covariance(c, c) += std::max(noise[members[c]], kLeastNoiseShare);
      block.sweeps = std::max(block.sweeps, sweeps_for(information[members[c]]));
      if (request.is_shared[members[c]] == 0) block.varying.push_back(c);
    }
    block.coefficients.conservativeResizeLike(Matrix::Zero(size, p + extra));
    if (is_wide && !block.diagonal) block.strength = kRelatedStrength;
    block.factors = factors_among(members, seen_share);
    blocks_.push_back(std::move(block));
  }
}

std::vector<Factor> Imputer::factors_among(const std::vector<Index>& members,
                                           const Array& seen_share) const {
  std::vector<Factor> out;
  for (std::size_t c = 0; c < members.size(); ++c) {
    const Index j = members[c];
    if (!is_level(problem_, j) || seen_share[j] == 1) continue;
    const auto starts_here = [j](const Range& levels) { return levels.first == j; };
    if (std::any_of(problem_.factors.begin(), problem_.factors.end(), starts_here))
      out.emplace_back();
    const Standardised& standardised = problem_.standardised;
    const double step = standardised.multiplier(j) / columns_[j].spread;
    out.back().columns.push_back(static_cast<Index>(c));
    out.back().absent.push_back(-standardised.to_data(j, 0) * step);
    out.back().present.push_back(out.back().absent.back() + step);
  }
  return out;
}

// Such a column is a normal value that was cut at the quantiles of its margins.
void Imputer::cut_into_levels(Index j, std::vector<double> values, Evidence& evidence) {
  Column& column = columns_[j];
  const bool is_plain = evidence.blur.col(j).maxCoeff() == 0 &&
                        (evidence.low.col(j).array() == evidence.high.col(j).array() ||
                         evidence.high.col(j).array() == kInfinity)
                            .all();
  std::sort(values.begin(), values.end());
  std::vector<double> levels;
  std::vector<double> thresholds{-kInfinity};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!is_plain || values[i] != std::round(values[i]) || levels.size() > kMostLevels) return;
    if (i > 0 && values[i] == values[i - 1]) continue;
    levels.push_back(values[i]);
    const double below = static_cast<double>(i) / static_cast<double>(values.size());
    if (i > 0) thresholds.push_back(normal_quantile(below));
  }
  if (levels.size() < 2 || levels.size() > std::min(kMostLevels, values.size() / kValuesPerLevel))
    return;
  thresholds.push_back(kInfinity);
  for (Index i = 0; i < evidence.low.rows(); ++i) {
    if (evidence.low(i, j) == -kInfinity) continue;
    const double value = problem_.standardised.to_data(j, column.spread * evidence.low(i, j));
    const auto level = std::lower_bound(levels.begin(), levels.end(), value - 0.5) - levels.begin();
    evidence.low(i, j) = thresholds[level];
    evidence.high(i, j) = thresholds[level + 1];
    evidence.start(i, j) =
        std::clamp(evidence.start(i, j), thresholds[level], thresholds[level + 1]);
  }
  column.levels = std::move(levels);
  column.thresholds = std::move(thresholds);
}

Matrix Imputer::draw(Stream stream, Monitor& monitor) const {
  Predictors predictors = predictors_;
  const Index n = predictors.values.rows();
  for (Index i = 0; i < n && rank_ > 0; ++i) {
    Matrix covariance = scores_.covariance.matrix_of(scores_.covariance.entries.row(i));
    covariance.diagonal() *= 1 + 1e-9;
    Vector normal(rank_);
    for (Index c = 0; c < rank_; ++c) normal[c] = stream.normal();
    predictors.values.row(i).head(rank_) += product(cholesky(covariance), normal).transpose();
  }
  Matrix out = Matrix::Zero(n, static_cast<Index>(columns_.size()));
  for (std::size_t b = 0; b < blocks_.size(); ++b) {
    const Matrix drawn = augment(blocks_[b], predictors, stream, monitor);
    for (Index at = 0; at < drawn.size(); ++at) {
      const Index i = at / drawn.rows();
      const Index j = members_[b][at % drawn.rows()];
      const Column& column = columns_[j];
      const std::vector<double>& cuts = column.thresholds;
      const double error = extra_error_.size() > 0 ? extra_error_(i, j) * stream.normal() : 0;
      double value = column.spread * (drawn(at) + error);
      if (problem_.likelihood) value = problem_.likelihood->family_of(j).draw(i, j, value, stream);
      out(i, j) = cuts.empty()
                      ? problem_.standardised.to_data(j, value)
                      : column.levels[std::lower_bound(cuts.begin() + 1, cuts.end(), drawn(at)) -
                                      cuts.begin() - 1];
    }
  }
  return out;
}

}  // namespace hetpca
