#include "core/fit/scores.h"

#include <cmath>

#include "core/fit/predictor.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// Steps for an unknown variance. A fixed number makes a row's result independent of the others.
constexpr int kVarianceSteps = 25;
/// Rows are weighed and solved in turn, until no score moves by more than this.
constexpr double kWeighingTolerance = 1e-5;
constexpr int kMostWeighings = 100;

void solve_rows(Problem& problem, const Model& model, const Posterior& columns,
                const Matrix& precision, Scores& scores, const OwnVariances& own = {}) {
  const Array weight = pad(model.column_variance.inverse(), 1);
  solve_lines(problem.cells, {kRows, columns, weight, scores.rows.mean, model.rank(), {}},
              {precision, Array::Ones(scores.rows.mean.rows())}, scores.row_variance, scores.rows,
              own);
}

// It starts from the prior, so that a cell is first judged against its column's whole spread.
void infer_with_weights(Problem& problem, const Model& model, const Array& given,
                        const VariancePrior& prior, Scores& scores) {
  const Index n = problem.size(kRows);
  const RowLevels& levels = problem.levels;
  Likelihood& likelihood = *problem.likelihood;
  likelihood.restore(model.cells);
  scores.rows.covariance = {Matrix::Ones(padded(n), model.rank()),
                            lower_inverse(cholesky(model.score_precision)).transpose()};
  for (int step = 1;; ++step) {
    const Matrix before = scores.rows.mean;
    const std::array<Array, 2> variance = noise_factors(model, scores);
    const Tally tally =
        likelihood.weigh(predictions(scores.rows, model.columns, variance), variance);
    solve_rows(problem, model, model.columns, model.score_precision, scores);
    const double moved =
        before.size() == 0 ? 0 : (scores.rows.mean - before).topRows(n).cwiseAbs().maxCoeff();
    if (step == kMostWeighings || (step > 2 && moved < kWeighingTolerance)) return;
    // The first tally's residuals hold the signal too.
    if (step == 1) continue;
    likelihood.learn(tally, true);
    const Array least = kLeastKeptVariance * variance[kRows].head(n) * tally.dof[kRows];
    levels.spread(
        prior.mode(levels.pool(tally.squares[kRows].max(least)), levels.pool(tally.dof[kRows])),
        scores.row_variance);
    scores.row_variance.head(n) = given.isNaN().select(scores.row_variance.head(n), given);
  }
}

Scores infer(Problem& problem, const Model& model, const Array& given) {
  const Index n = problem.size(kRows);
  const RowLevels& levels = problem.levels;
  const auto unknown = given.isNaN();
  Scores scores{{problem.with_design(Matrix::Zero(n, model.rank())), {}},
                pad(unknown.select(model.row_prior.centre, given), 1)};
  const auto solve = [&](const OwnVariances& own) {
    solve_rows(problem, model, model.columns, model.score_precision, scores, own);
  };
  const VariancePrior prior =
      level_prior(levels, model.row_prior, model.columns.mean.cols(), square(kLeastVariance));
  if (problem.likelihood) {
    infer_with_weights(problem, model, given, prior, scores);
    return scores;
  }
  const Array counts = levels.pool(problem.counts(kRows));
  if (levels.kind() == RowNoise::row && unknown.all()) {
    solve({kVarianceSteps, prior.squares[0], pad(counts + prior.strength, 1), pad(prior.floor, 1)});
    return scores;
  }
  solve({});
  for (int step = 0; unknown.any() && step < kVarianceSteps; ++step) {
    const Array expected = scores.rows.residual + scores.row_variance * scores.rows.absorbed;
    levels.spread(prior.mode(levels.pool(expected), counts), scores.row_variance);
    scores.row_variance.head(n) = unknown.select(scores.row_variance.head(n), given);
    solve({});
  }
  return scores;
}

HETPCA_INLINE Pack entry_of(Packs triangles, Index i, Index j) {
  return triangles[j < i ? triangle(i, j) : triangle(j, i)];
}

// With B = U'U over a row's observed columns and F = U T, the gaps add E z to its score, for
// E = (I - B) T. `unseen` gets the diagonal of E Cov(z) E'.
HETPCA_INLINE void complete_scores(const Systems& in, const Matrix& turn, ConstPacks mean,
                                   ConstPacks covariance, Packs gaps, Packs projected,
                                   Packs unseen) {
  const Index k = turn.rows();
  for (Index c = 0; c < k; ++c) {
    Pack score = in.right[c];
    Pack variance = pack_of(0);
    for (Index a = 0; a < k; ++a) {
      Pack entry = pack_of(turn(c, a));
      for (Index l = 0; l < k; ++l) entry = entry - turn(l, a) * entry_of(in.gram, c, l);
      gaps.set(a, entry);
      score = score + entry * mean[a];
      Pack along = 0.5 * entry * covariance[triangle(a, a)];
      for (Index b = 0; b < a; ++b) along = along + gaps[b] * covariance[triangle(a, b)];
      variance = variance + entry * along;
    }
    projected.set(c, score);
    unseen.set(c, 2 * variance);
  }
}

Matrix project_complete(Problem& problem, const Model& model) {
  return problem.cells.times(kRows, model.rotation) -
         product(problem.design, cross_product(model.coefficients(), model.rotation));
}

void project(Problem& problem, const Model& model, Scores& scores) {
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  scores.unseen = Vector::Zero(k);
  if (problem.cells.complete() || k == 0) {
    scores.projected = project_complete(problem, model);
    return;
  }
  const Matrix turn = cross_product(model.rotation, model.loadings());
  const Posterior& rows = scores.rows;
  if (problem.traits.latent_values) {
    // A value's conditional mean is its prediction plus w r.
    scores.projected =
        product(rows.mean.topLeftCorner(n, k), turn.transpose()) +
        problem.cells.less({rows.mean, model.columns.mean}).times(kRows, model.rotation);
    return;
  }
  Matrix unseen(padded(n), k);
  scores.projected.resize(padded(n), k);
  for_axis_systems(problem, model, scores, Array::Ones(problem.size(kColumns)), [&] {
    return [&, gaps = PackStore(k)](Index first, const Systems& systems) mutable {
      vectorised([&] {
        complete_scores(systems, turn, eight_rows(rows.mean, first),
                        eight_rows(rows.covariance.entries, first), gaps.packs(),
                        eight_rows(scores.projected, first), eight_rows(unseen, first));
      });
    };
  });
  scores.projected.conservativeResize(n, Eigen::NoChange);
  scores.unseen = cross_product(unseen.topRows(n), problem.row_weight.head(n).matrix());
}

}  // namespace

void for_axis_systems(Problem& problem, const Model& model, const Scores& scores,
                      const Array& weight, const std::function<UseSystems()>& make_use) {
  const Array no_squares = Array::Zero(scores.rows.mean.rows());
  for_systems(problem.cells,
              {kRows, model.with_loadings(model.rotation), pad(weight, 1), scores.rows.mean,
               model.rank(), no_squares},
              nullptr, make_use);
}

std::array<Array, 2> noise_factors(const Model& model, const Scores& scores) {
  return {scores.row_variance, pad(model.column_variance, 1)};
}

Scores score_rows(Problem& problem, const Model& model, const Array& row_variance) {
  Scores scores = infer(problem, model, row_variance);
  project(problem, model, scores);
  return scores;
}

Scores score_training_rows(Problem& problem, const Fit& fit) {
  if (fit.closed_form) {
    return {{}, pad(fit.row_variance, 1), project_complete(problem, fit.model)};
  }
  const bool by_row = problem.levels.kind() == RowNoise::row;
  return score_rows(problem, fit.model, by_row ? Array(kNaN * fit.row_variance) : fit.row_variance);
}

double log_likelihood(Problem& problem, const Model& model, const Scores& scores) {
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  Scores exact{{scores.rows.mean, {}}, scores.row_variance};
  const Posterior columns = model.with_loadings(
      problem.traits.latent_values ? model.signal_loadings()
                                   : Matrix(model.rotation * model.theta.asDiagonal()));
  solve_rows(problem, model, columns, Matrix::Identity(k, k), exact);
  const double deviance = exact.rows.penalty + exact.rows.mean.topLeftCorner(n, k).squaredNorm();
  if (!problem.likelihood) {
    const Array variance = scores.row_variance.head(n);
    return -0.5 * (deviance + problem.cells.pattern().observed() * kLogTwoPi +
                   (exact.rows.residual.head(n) / variance).sum() +
                   (problem.counts(kRows) * logs(variance)).sum() +
                   (problem.counts(kColumns) * logs(model.column_variance)).sum());
  }
  // The cells' expected log densities, less the scores' divergence from their prior.
  const std::array<Array, 2> variance = noise_factors(model, scores);
  Array sums = Array::Zero(problem.seen.pieces(1));
  problem.likelihood->read(predictions(exact.rows, columns, variance), sums.size(), true,
                           [&](Index piece, const WorkingRun& cells) {
                             sums[piece] +=
                                 Eigen::Map<const Array>(cells.log_density, cells.run.count).sum();
                           });
  return sums.sum() - 0.5 * (deviance - exact.rows.absorbed.head(n).sum());
}

}  // namespace hetpca
