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
                const Matrix& precision, Scores& scores, const OwnVariances& own = {},
                Keep keep = Keep::covariances) {
  solve_lines(problem.cells, row_regression(model, columns, scores),
              {precision, Array::Ones(scores.rows.mean.rows())}, scores.row_variance, scores.rows,
              own, keep);
}

// It starts from the prior, so that a cell is first judged against its column's whole spread.
void infer_with_weights(Problem& problem, const Model& model, const Array& given,
                        const VariancePrior& prior, Scores& scores) {
  const Index n = problem.size(kRows);
  const NoiseGroups& groups = problem.groups[kRows];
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
    groups.spread(
        prior.mode(groups.pool(tally.squares[kRows].max(least)), groups.pool(tally.dof[kRows])),
        scores.row_variance);
    scores.row_variance.head(n) = given.isNaN().select(scores.row_variance.head(n), given);
  }
}

/// Settles the variances that are not `given`, or says how the last step is to.
OwnVariances infer_variances(Problem& problem, const Model& model, const Array& given,
                             Scores& scores) {
  const Index n = problem.size(kRows);
  const NoiseGroups& groups = problem.groups[kRows];
  const auto unknown = given.isNaN();
  const VariancePrior prior =
      row_group_prior(groups, model.row_prior, model.columns.mean.cols(), square(kLeastVariance));
  if (problem.likelihood) {
    infer_with_weights(problem, model, given, prior, scores);
    return {};
  }
  const Array counts = groups.pool(problem.counts(kRows));
  if (groups.kind() == NoiseKind::own && unknown.all()) {
    return {kVarianceSteps, prior.squares[0], pad(counts + prior.strength, 1), pad(prior.floor, 1)};
  }
  for (int step = 0; unknown.any() && step < kVarianceSteps; ++step) {
    solve_rows(problem, model, model.columns, model.score_precision, scores, {}, Keep::means);
    const Array expected = scores.rows.residual + scores.row_variance * scores.rows.absorbed;
    groups.spread(prior.mode(groups.pool(expected), counts), scores.row_variance);
    scores.row_variance.head(n) = unknown.select(scores.row_variance.head(n), given);
  }
  return {};
}

Matrix project_complete(Problem& problem, const Model& model) {
  return problem.cells.times(kRows, model.rotation) -
         product(problem.design, cross_product(model.coefficients(), model.rotation));
}

// A latent value's conditional mean is its prediction plus w r.
Matrix project_latent(Problem& problem, const Model& model, const Posterior& rows) {
  return product(rows.mean.topLeftCorner(problem.size(kRows), model.rank()),
                 cross_product(model.loadings(), model.rotation)) +
         problem.cells.less({rows.mean, model.columns.mean}).times(kRows, model.rotation);
}

}  // namespace

Regression row_regression(const Model& model, const Posterior& columns, const Scores& scores) {
  static const Array kSummedToo;
  return {kRows,        columns,   pad(model.column_variance.inverse(), 1), scores.rows.mean,
          model.rank(), kSummedToo};
}

AxisRegression::AxisRegression(const Model& model, const Scores& scores, const Array& weight)
    : axes_(model.with_loadings(model.rotation)),
      no_squares_(Array::Zero(scores.rows.mean.rows())),
      regression_{kRows, axes_, pad(weight, 1), scores.rows.mean, model.rank(), no_squares_} {}

std::array<Array, 2> noise_factors(const Model& model, const Scores& scores) {
  return {scores.row_variance, pad(model.column_variance, 1)};
}

Scores score_rows(Problem& problem, const Model& model, const Array& row_variance, Keep keep) {
  const Index k = model.rank();
  Scores scores{{problem.with_design(Matrix::Zero(problem.size(kRows), k)), {}},
                pad(row_variance.isNaN().select(model.row_prior.centre, row_variance), 1)};
  scores.unseen = Vector::Zero(k);
  const OwnVariances own = infer_variances(problem, model, row_variance, scores);
  if (problem.cells.complete() || k == 0) {
    solve_rows(problem, model, model.columns, model.score_precision, scores, own);
    scores.projected = project_complete(problem, model);
  } else if (problem.traits.latent_values) {
    scores.projected = project_latent(problem, model, scores.rows);
  } else {
    score_with_gaps(problem.cells, model, {problem.row_weight, own, keep}, scores);
  }
  return scores;
}

Scores score_training_rows(Problem& problem, const Fit& fit) {
  if (fit.closed_form) {
    return {{}, pad(fit.row_variance, 1), project_complete(problem, fit.model)};
  }
  const bool by_row = problem.groups[kRows].kind() == NoiseKind::own;
  return score_rows(problem, fit.model, by_row ? Array(kNaN * fit.row_variance) : fit.row_variance,
                    problem.likelihood ? Keep::covariances : Keep::means);
}

double log_likelihood(Problem& problem, const Model& model, const Scores& scores) {
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  const auto of_plain_cells = [&](double deviance) {
    return -0.5 * (deviance + problem.cells.pattern().observed() * kLogTwoPi +
                   (problem.counts(kRows) * logs(scores.row_variance.head(n))).sum() +
                   (problem.counts(kColumns) * logs(model.column_variance)).sum());
  };
  if (scores.deviance) return of_plain_cells(*scores.deviance);
  Scores exact{{scores.rows.mean, {}}, scores.row_variance};
  const Posterior columns = model.with_loadings(
      problem.traits.latent_values ? model.signal_loadings()
                                   : Matrix(model.rotation * model.theta.asDiagonal()));
  solve_rows(problem, model, columns, Matrix::Identity(k, k), exact, {},
             problem.likelihood ? Keep::covariances : Keep::means);
  const double deviance = exact.rows.penalty + exact.rows.mean.topLeftCorner(n, k).squaredNorm();
  if (!problem.likelihood)
    return of_plain_cells(deviance + (exact.rows.residual / scores.row_variance).head(n).sum());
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
