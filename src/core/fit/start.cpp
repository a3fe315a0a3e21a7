#include "core/fit/start.h"

#include <cmath>

#include "core/data/overlap.h"
#include "core/data/spectrum.h"
#include "core/fit/em.h"

namespace hetpca {
namespace {

/// The iteration finishes the work, so the start need only be in the right basin.
constexpr LanczosLimits kRough{0.02, 8};
constexpr int kMostSettlingSteps = 30;
/// Nearly empty lines are weighted as if they had this share of a typical one's cells, and no
/// higher: their few cells are mostly noise.
constexpr double kLeastShare = 0.25;
/// The start's noise is at least this share of the data's variance.
constexpr double kLeastStartingNoise = 1e-6;
/// Components beyond the rank that planned gaps are first fitted with, and how closely.
constexpr Index kSpareComponents = 2;
constexpr Stopping kSpareStopping{1e-3, 200};
/// A fit with no component only prepares the start.
constexpr Stopping kDesignStopping{1e-3, 4};

/// The plain mean's error is 1 / n of the typical variance. A group within this factor of that
/// would take it for a component.
constexpr double kMeanErrorFactor = 30;

/// Mean squares over `typical`, each shrunk by two cells' worth. Groups are shrunk in logarithms,
/// so that a precise one keeps its weight.
Array shrunk_mean(const Array& squares, const Array& count, double typical, NoiseKind kind) {
  if (kind != NoiseKind::group) return (squares / typical + 2) / (count + 2);
  return (squares / typical / count.max(1)).max(kLeastStartingNoise).pow(count / (count + 2));
}

/// Relative variances of rows and of columns.
std::array<Array, 2> line_variances(Cells& cells, const std::array<NoiseGroups, 2>& by_side) {
  const NoiseGroups& groups = by_side[kRows];
  const Pattern& pattern = cells.pattern();
  std::array<Array, 2> variance{Array::Ones(cells.size(kRows)), Array::Ones(cells.size(kColumns))};
  const auto squares = [&](Side side) {
    return Array(cells.times(side, variance[other(side)].inverse().matrix(), kSquares));
  };
  const auto update_columns = [&] {
    if (!by_side[kColumns].are_equal())
      variance[kColumns] = (squares(kColumns) / pattern.counts(kColumns)).max(1e-200);
  };
  update_columns();
  if (groups.are_equal()) return variance;
  const Array by_row = squares(kRows);
  const double typical = std::max(by_row.sum() / pattern.observed(), 1e-200);
  const Array pooled =
      shrunk_mean(groups.pool(by_row), groups.pool(pattern.counts(kRows)), typical, groups.kind());
  groups.spread(pooled.max(groups.flat), variance[kRows]);
  update_columns();
  return variance;
}

Cells for_start(const Cells& cells, const Problem& problem) {
  if (!problem.likelihood) return cells;
  return cells.mapped([&](const Run& run) { problem.likelihood->prepare_start(run); });
}

Start sketched_start(Problem& problem, Index rank) {
  Cells cells = for_start(problem.seen, problem);
  Sketch sketch = sketch_components(cells, problem, rank);
  // Codes say nothing of the noise, and the average variance is 1.
  for (Array& variance : sketch.variance) {
    if (problem.traits.latent_values) variance.setOnes();
  }
  Start start{Matrix::Zero(problem.size(kColumns), rank + problem.design.cols()),
              std::move(sketch.variance)};
  start.columns.leftCols(rank) = sketch.loadings;
  return start;
}

bool has_precise_group(Problem& problem) {
  if (problem.groups[kRows].kind() != NoiseKind::group) return false;
  const Array variance = line_variances(problem.seen, problem.groups)[kRows];
  return variance.minCoeff() * static_cast<double>(variance.size()) < kMeanErrorFactor;
}

/// Where the columns' means need fitting, they come first. So neither a covariate's effect nor a
/// wild cell is taken for a component, and low gaps count from the outset.
Start plain_start(Problem& problem, Index rank, int iterations) {
  if (rank == 0 ||
      !(problem.has_covariates() || problem.likelihood || has_precise_group(problem))) {
    return sketched_start(problem, rank);
  }
  const Index p = problem.design.cols();
  const Index d = problem.size(kColumns);
  Start start{Matrix::Zero(d, rank + p), {}};
  const EmState flat = fit_design(problem, iterations);
  start.columns.rightCols(p) = flat.posterior[kColumns].mean.topRows(d);
  Cells residual = for_start(residual_of(problem.cells, flat), problem);
  Sketch sketch = sketch_components(residual, problem, rank);
  start.columns.leftCols(rank) = sketch.loadings;
  start.variance = problem.likelihood ? leading_part(problem, flat, 0).variance : sketch.variance;
  return start;
}

}  // namespace

Sketch sketch_components(Cells& cells, const Problem& problem, Index rank) {
  const Pattern& pattern = cells.pattern();
  Sketch out{Matrix(cells.size(kColumns), rank), line_variances(cells, problem.groups)};
  std::array<Array, 2> share;
  LineWeights weight;
  for (const Side side : kSides) {
    const Array& count = pattern.counts(side);
    share[side] = (count / count.mean()).max(kLeastShare);
    weight[side] = (out.variance[side] * share[side]).inverse();
  }
  weight[kRows] *= problem.row_weight.head(cells.size(kRows));
  double total = 0;
  Eigenpairs pairs;
  const auto find_pairs = [&] {
    if (rank > 0) pairs = leading_spectrum(cells, weight, {rank, round_up(rank + 1, 4), kRough});
  };
  cells.share_passes({[&] { total = std::max(energy(cells, weight), 1e-200); }, find_pairs});
  double left = total;
  if (rank > 0) {
    left -= pairs.values.sum();
    // The spectrum is that of w x, and the total is the sum of w x^2.
    Cells scaled = problem.likelihood ? cells.root_weighted() : cells;
    out.prominence = pairs.values[0] / (problem.likelihood ? energy(scaled, weight) : total) /
                     square(1 / std::sqrt(cells.size(kRows)) + 1 / std::sqrt(cells.size(kColumns)));
    // Zero-filling scales a line's signal by its share of the cells.
    const double reach = pattern.density() * std::sqrt((share[kRows] / out.variance[kRows]).sum());
    out.loadings = scaled_axes(cells, weight, pairs).array().colwise() /
                   (reach * weight[kColumns].sqrt() * share[kColumns]);
  }
  out.variance[problem.groups[kColumns].are_equal() ? kRows : kColumns] *=
      std::max(left, kLeastStartingNoise * total) / pattern.observed();
  return out;
}

Em settled_em(Problem& problem, const Start& start, int iterations) {
  Em em(problem, start);
  settle_priors(em, std::min(kMostSettlingSteps, iterations));
  return em;
}

// When blocks of columns are seldom seen together, the SVD joins them with the wrong signs, and no
// small step undoes that. Spare components give one block room to turn round. Few rows' latent
// values follow whichever of two close components the fit starts on, so both must be there.
Em start_em(Problem& problem, Index rank, int iterations) {
  const Index roomy = std::min(rank + kSpareComponents, problem.largest_rank());
  const bool needs_room = has_planned_gaps(problem.seen) ||
                          (problem.traits.latent_values && problem.cells.shorter() == kRows);
  if (rank == 0 || roomy <= rank || !needs_room)
    return settled_em(problem, plain_start(problem, rank, iterations), iterations);
  Em spare = settled_em(problem, plain_start(problem, roomy, iterations), iterations);
  climb(spare, kSpareStopping);
  return settled_em(problem, leading_part(problem, spare.state(), rank), iterations);
}

EmState fit_design(Problem& problem, int iterations) {
  Em em = settled_em(problem, sketched_start(problem, 0), iterations);
  climb(em, kDesignStopping);
  return std::move(em.state());
}

Cells residual_of(const Cells& cells, const EmState& state) {
  return cells.less({state.posterior[kRows].mean, state.posterior[kColumns].mean});
}

Start leading_part(const Problem& problem, const EmState& state, Index rank) {
  const Index n = problem.size(kRows);
  const Index d = problem.size(kColumns);
  const Index p = problem.design.cols();
  const Matrix& columns = state.posterior[kColumns].mean;
  Start start{Matrix(d, rank + p),
              {state.variance[kRows].head(n), state.variance[kColumns].head(d)}};
  const Matrix loadings = product(columns.topLeftCorner(d, state.rank()),
                                  cholesky(state.moment[kRows].total() / static_cast<double>(n)));
  const Matrix evened = loadings.array().colwise() * start.variance[kColumns].rsqrt();
  start.columns.leftCols(rank) =
      product(loadings, symmetric_eigen(cross_product(evened, evened)).vectors.leftCols(rank));
  start.columns.rightCols(p) = columns.topRightCorner(d, p);
  return start;
}

}  // namespace hetpca
