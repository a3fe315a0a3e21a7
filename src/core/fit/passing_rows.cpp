#include "core/fit/passing_rows.h"

#include <utility>

#include "core/fit/passing_work.h"

namespace hetpca {
namespace {

/// So many rows show the root-mean-square change in all the scores to about 1%.
constexpr Index kMostWatched = 4096;

/// A column's sums, as if `slope` times the design had been taken off the scores.
void centre_sums(const Matrix& slope, double* gram, double* right) {
  const Index k = slope.cols();
  for (Index a = k; a < k + slope.rows(); ++a) {
    for (Index i = 0; i < k; ++i) {
      const double s = slope(a - k, i);
      const double centred = gram[triangle(a, i)] - s * gram[triangle(a, a)];
      for (Index j = 0; j < i; ++j)
        gram[triangle(i, j)] -= s * gram[triangle(a, j)] + slope(a - k, j) * gram[triangle(a, i)];
      gram[triangle(i, i)] -= s * (gram[triangle(a, i)] + centred);
      for (Index b = k; b < k + slope.rows(); ++b)
        gram[triangle(b, i)] -= s * gram[triangle(std::max(a, b), std::min(a, b))];
      right[i] -= s * right[a];
    }
  }
}

Cells& passing_cells(Problem& problem) {
  return problem.condensed() != nullptr ? problem.condensed()->cells : problem.cells;
}

/// `noise` has what the rule needs of each row beside its variance.
RowWork passing_work(Problem& problem, const Estimate& estimate, PassingRule rule, Index every,
                     const std::vector<Array>& noise = {}) {
  const WeightedRows* condensed = problem.condensed();
  const Posterior& columns = estimate.posterior[kColumns];
  const Matrix& precision = estimate.factors.side[kRows].precision;
  const Index d = problem.size(kColumns);
  const Index k = precision.rows();
  const Index p = problem.design.cols();
  const bool is_shared = rule == PassingRule::shared;
  const bool are_alike =
      is_shared && condensed == nullptr && !problem.has_covariates() && !problem.is_weighted;
  const Index distinct = are_alike ? 1 : passing_cells(problem).size(kRows);
  Matrix scratch;
  const MatrixRef spread = columns.covariance.triangles({0, d}, scratch);
  RowWork work{step_passing_rows, Array(kFirstPrecision + k * k),
               Matrix(padded(d), k + p + spread.cols() + 1),
               Matrix(distinct, p + (is_shared ? 1 : 2) + static_cast<Index>(noise.size()))};
  work.settings << static_cast<double>(rule), static_cast<double>(p), estimate.variance[kRows][0],
      estimate.noise[kRows].squares[0], static_cast<double>(every),
      Eigen::Map<const Array>(precision.data(), k * k);
  work.by_column.leftCols(k + p) = columns.mean;
  if (spread.cols() > 0) work.by_column.middleCols(k + p, spread.cols()) = spread;
  work.by_column.rightCols(1) = estimate.variance[kColumns].inverse();
  work.by_row.leftCols(p) =
      (condensed != nullptr ? condensed->design : problem.design).topRows(distinct);
  work.by_row.col(p) =
      (condensed != nullptr ? condensed->weight : problem.row_weight).head(distinct);
  if (!is_shared) work.by_row.col(p + 1) = estimate.variance[kRows].head(distinct);
  Index next = p + 2;
  for (const Array& values : noise) work.by_row.col(next++) = values.head(distinct);
  return work;
}

RowWork requested_work(Problem& problem, const Estimate& estimate, const RowPass& request) {
  const Index every =
      request.watches_all ? 1 : divide_up(passing_cells(problem).size(kRows), kMostWatched);
  if (problem.levels.kind() == RowNoise::equal)
    return passing_work(problem, estimate, PassingRule::shared, every);
  if (!request.updates_variance) {
    const Array& next = request.next_variance;
    return passing_work(problem, estimate, PassingRule::given, every,
                        {next.size() > 0 ? next : estimate.variance[kRows]});
  }
  const VariancePrior& prior = estimate.noise[kRows];
  return passing_work(problem, estimate, PassingRule::own, every,
                      {problem.dimension * problem.counts(kRows) + prior.strength, prior.floor});
}

/// This one of each row's results.
Array row_results(const PassingFields& at, const Matrix& results, Index n, Index which) {
  return Array::NullaryExpr(n, [&](Index i) { return results(0, at.results_before(i) + which); });
}

}  // namespace

// Complete data have small covariances, and those of a wide table's columns are part of the model.
// Groups take two passes, so they pass only where their rows would otherwise leave a file.
bool rows_can_pass(const Problem& problem) {
  const Cells& cells = problem.cells;
  return (problem.levels.kind() != RowNoise::group || cells.is_streamed()) && !problem.likelihood &&
         !cells.complete() && cells.longer() == kRows && cells.holds_whole_rows();
}

Matrix slope_on_design(Matrix gram, const Matrix& overlap) {
  gram.diagonal().array() += 1e-12 * gram.trace();
  return solve_positive(gram, overlap);
}

Matrix watched_rows(const MatrixRef& scores) {
  const Index every = divide_up(scores.rows(), kMostWatched);
  return Matrix::NullaryExpr(divide_up(scores.rows(), every), scores.cols(),
                             [&](Index w, Index c) { return scores(w * every, c); });
}

PassedRows pass_rows(Problem& problem, const Estimate& estimate, const RowPass& request) {
  Cells& cells = passing_cells(problem);
  const Index n = cells.size(kRows);
  const Index d = problem.size(kColumns);
  const Index p = problem.design.cols();
  RowWork work = requested_work(problem, estimate, request);
  const PassingFields at(work);
  const Index k = at.rank;
  RowWork::Sums found = cells.run(std::move(work));

  Matrix& sums = found[kColumns];
  const Vector totals = Eigen::Map<Vector>(&sums(0, padded(d)), at.totals());
  const Matrix moment = unpack_triangle(totals.head(triangle(at.size)), at.size);
  const Matrix overlap = moment.bottomLeftCorner(p, k);
  const Matrix slope = slope_on_design(moment.bottomRightCorner(p, p), overlap);
  cells.team().for_each(divide_up(d, kStrip), [&](Index s, int /*worker*/) {
    for (Index j = s * kStrip; j < strip_of(d, s).end(); ++j)
      centre_sums(slope, &sums(0, j), &sums(at.marks(), j));
  });
  Matrix vectors(divide_up(n, at.every), at.size);
  for (Index w = 0; w < vectors.rows(); ++w)
    vectors.row(w) =
        found[kRows].middleCols(at.results_before(w * at.every) + at.results(), at.size);
  Matrix watched = vectors.leftCols(k) - product(vectors.rightCols(p), slope);
  if (problem.condensed() != nullptr) {
    const Array weight = watched_rows(problem.condensed()->weight.matrix());
    watched.array().colwise() *= (weight / weight.mean()).sqrt();
  }
  Array squares;
  if (at.squares() > 0) squares = sums.row(at.height() - at.squares()).head(padded(d));
  return {{moment.topLeftCorner(k, k) - cross_product(overlap, slope),
           unpack_triangle(totals.segment(triangle(at.size), triangle(k)), k)},
          totals[at.totals() - 1],
          std::move(watched),
          std::move(sums),
          std::move(squares),
          at.rule == PassingRule::own ? row_results(at, found[kRows], n, 0) : Array()};
}

Posterior row_residuals(Problem& problem, const Estimate& estimate) {
  const Index n = problem.size(kRows);
  RowWork work = passing_work(problem, estimate, PassingRule::residuals, n);
  const PassingFields at(work);
  const Matrix results = problem.cells.run(std::move(work))[kRows];
  return {{}, {}, pad(row_results(at, results, n, 0), 0), pad(row_results(at, results, n, 1), 0)};
}

WeightedRows passed_residual(Problem& problem, const Estimate& estimate) {
  WeightedRows rows = problem.condensed() != nullptr ? *problem.condensed()
                                                     : WeightedRows{problem.cells, problem.design,
                                                                    problem.line_weights()[kRows]};
  const Index n = rows.cells.size(kRows);
  const Posterior& columns = estimate.posterior[kColumns];
  Posterior own{Matrix::Zero(padded(n), columns.mean.cols()), {}};
  own.mean.topRightCorner(n, rows.design.cols()) = rows.design;
  const Array no_squares = Array::Zero(padded(n));
  Array variance = pad(estimate.variance[kRows].head(n), 1);
  solve_lines(rows.cells,
              {kRows, columns, estimate.variance[kColumns].inverse(), own.mean, estimate.rank(),
               no_squares},
              {estimate.factors.side[kRows].precision, Array::Ones(padded(n))}, variance, own, {},
              Keep::means);
  rows.cells = rows.cells.less({std::move(own.mean), columns.mean});
  rows.weight /= variance.head(n);
  return rows;
}

}  // namespace hetpca
