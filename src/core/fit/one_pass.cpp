#include "core/fit/one_pass.h"

#include <utility>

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

BlockTask one_pass_task(const Problem& problem, const EmState& state) {
  const Index n = problem.size(kRows);
  const Posterior& columns = state.posterior[kColumns];
  Matrix scratch;
  BlockTask task{&kOnePass};
  task.input.shared = {
      {"score_precision", state.factors.side[kRows].precision},
      {"watch_every", number_field(static_cast<double>(divide_up(n, kMostWatched)))},
      {"variance", number_field(state.variance[kRows][0])}};
  auto& [by_row, by_column] = task.input.by_line;
  by_column["mean"] = columns.mean;
  by_column["covariance"] = columns.covariance.triangles({0, problem.size(kColumns)}, scratch);
  by_column["precision"] = state.variance[kColumns].inverse();
  if (problem.has_covariates()) by_row["design"] = problem.design;
  if (problem.is_weighted) by_row["weight"] = problem.row_weight;
  if (!problem.groups[kRows].are_equal()) by_row["variance"] = state.variance[kRows];
  return task;
}

class OnePassCycle : public Cycle {
 public:
  void begin(Em& em) override { step_both(em, one_pass_task(em.problem(), em.state())); }

  void run(Em& em, bool settling) override {
    Problem& problem = em.problem();
    EmState& state = em.state();
    em.update_factor_priors();
    BlockTask task = one_pass_task(problem, state);
    Fields& by_row = task.input.by_line[kRows];
    if (problem.groups[kRows].kind() == NoiseKind::own && !settling) {
      const VariancePrior& prior = state.noise[kRows];
      task.input.shared["prior_squares"] = number_field(prior.squares[0]);
      by_row["variance_divisor"] =
          problem.dimensions.mean() * problem.counts(kRows) + prior.strength;
      by_row["variance_floor"] = prior.floor;
    } else if (!problem.groups[kRows].are_equal()) {
      update_row_noise(em, task, settling);
      by_row["next_variance"] = state.variance[kRows];
    }
    step_both(em, std::move(task));
    problem.has_equal_noise() ? em.update_shared_noise() : em.update_noise(kColumns, settling);
  }

  MatrixRef watched_scores(const Em& /*em*/) const override { return watched_; }

 private:
  /// A variance that rests on other rows too must be found in a pass of its own.
  static void update_row_noise(Em& em, BlockTask task, bool settling) {
    task.input.shared["only_residuals"] = number_field(1);
    const Fields found = em.problem().cells.run(std::move(task)).by_line[kRows];
    Posterior& rows = em.state().posterior[kRows];
    rows.residual = pad(found.at("residual").transpose(), 0);
    rows.absorbed = pad(found.at("absorbed").transpose(), 0);
    em.take_residuals(kRows);
    em.update_noise(kRows, settling);
  }

  // The scores are centred afterwards, in all the sums that they went into.
  void step_both(Em& em, BlockTask task) {
    Problem& problem = em.problem();
    EmState& state = em.state();
    const Index d = problem.size(kColumns);
    const Index p = problem.design.cols();
    const Index size = state.posterior[kColumns].mean.cols();
    const Index k = size - p;
    TaskData found = problem.cells.run(std::move(task));
    const Vector totals = found.shared.at("totals");
    const Matrix moment = unpack_triangle(totals.head(triangle(size)), size);
    const Matrix overlap = moment.bottomLeftCorner(p, k);
    const Matrix slope = slope_on_design(moment.bottomRightCorner(p, p), overlap);
    Matrix& sums = found.by_line[kColumns].at("sums");
    problem.cells.team().for_ranges(d, kStrip, [&](Range columns, int /*worker*/) {
      for (Index j = columns.first; j < columns.end(); ++j)
        centre_sums(slope, &sums(0, j), &sums(round_up(triangle(size), 4), j));
    });
    const Fields& rows = found.by_line[kRows];
    const Matrix vectors = rows.at("watched").transpose();
    watched_ = vectors.leftCols(k) - product(vectors.rightCols(p), slope);
    if (rows.count("variance") > 0) state.variance[kRows] = pad(rows.at("variance").transpose(), 1);
    state.moment[kRows] = {moment.topLeftCorner(k, k) - cross_product(overlap, slope),
                           unpack_triangle(totals.segment(triangle(size), triangle(k)), k)};
    state.posterior[kRows].penalty = totals[totals.size() - 1];
    em.update_factor_priors();
    // With unequal rows, the columns' sums of squares are the last part of their records.
    em.solve(kColumns, &sums, sums.row(sums.rows() - 4));
  }

  Matrix watched_;
};

}  // namespace

// Complete data have small covariances, and those of a wide table's columns are part of the model.
// Groups take two passes, which pays only where their rows would otherwise leave a file.
bool allows_one_pass(const Problem& problem) {
  const Cells& cells = problem.cells;
  return (problem.groups[kRows].kind() != NoiseKind::group || cells.is_streamed()) &&
         !problem.likelihood && !cells.complete() && cells.longer() == kRows &&
         cells.holds_whole_rows();
}

std::unique_ptr<Cycle> one_pass_cycle() { return std::make_unique<OnePassCycle>(); }

Cells one_pass_residual(Problem& problem, const EmState& state) {
  const Index n = problem.size(kRows);
  const Posterior& columns = state.posterior[kColumns];
  Posterior rows{problem.with_design(Matrix::Zero(n, state.rank())), {}};
  const Array no_squares = Array::Zero(padded(n));
  Array variance = state.variance[kRows];
  solve_lines(
      problem.cells,
      {kRows, columns, state.variance[kColumns].inverse(), rows.mean, state.rank(), no_squares},
      {state.factors.side[kRows].precision, Array::Ones(padded(n))}, variance, rows, {},
      Keep::means);
  return problem.cells.less({std::move(rows.mean), columns.mean});
}

}  // namespace hetpca
