#include "core/counts/fit.h"
#include "core/family/spreads.h"
#include "core/fit/start.h"
#include "core/inspect/residuals.h"
#include "core/judge/placing.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

/// Fills in all but the fit itself.
void measure_rows(Problem& problem, Index next_count, Solution& out) {
  const Fit& fit = out.fit;
  Scores rows = score_training_rows(problem, fit);
  const auto measure_likelihood = [&] {
    out.log_likelihood =
        fit.closed_form ? fit.trace.objective[0] : log_likelihood(problem, fit.model, rows);
  };
  const auto measure_gaps = [&] {
    if (!problem.seen.complete()) out.gap_heights = gap_heights(problem, fit.model, rows);
  };
  problem.cells.share_passes({[&] { out.scree = measure_scree(problem, fit, rows, next_count); },
                              measure_likelihood, measure_gaps});
  out.shrinkage = score_shrinkage(problem, fit.model, rows);
  out.row_variance = rows.row_variance.head(problem.size(kRows));
  out.row_weight = problem.counts(kRows);
  out.scores = std::move(rows.projected);
}

Solution solve_with_early_scree(Problem& problem, const Spec& spec) {
  Solution out;
  Matrix scores;
  Em em = start_em(problem, spec.rank, spec.stopping.iterations, &scores);
  EarlyScree early(problem, std::exchange(scores, {}), em.estimate().posterior[kColumns].mean);
  Vector next;
  const auto finish = [&] {
    out.fit = finish_fit(std::move(em), spec.stopping);
    if (early.holds_for(out.fit)) measure_rows(problem, 0, out);
  };
  problem.cells.share_passes({finish, [&] { next = early.next(); }});
  if (early.holds_for(out.fit)) {
    out.scree.next = out.scree.scale * next;
  } else {
    measure_rows(problem, kNextValues, out);
  }
  return out;
}

Solution solve_cells(Problem& problem, const Spec& spec) {
  if (EarlyScree::pays(problem, spec.rank)) return solve_with_early_scree(problem, spec);
  Solution out;
  out.fit = fit_problem(problem, spec.rank, spec.stopping, kNextValues);
  measure_rows(problem, kNextValues, out);
  return out;
}

PairedColumns to_paired_columns(const Rcpp::List& slab) {
  const Rcpp::NumericVector start = slab["start"];
  return {REAL_RO(slab["values"]), REAL_RO(slab["beside"]), {start.begin(), start.end()}};
}

}  // namespace

// What R needs to check the data, and their standardisation, without a pass of its own.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survey(const Rcpp::List& job, const Rcpp::List& run) {
  const auto [summary, standardised, row_count, blocks] = with_team(run, [&](Team& team) {
    const Dataset data = to_dataset(job, team);
    const Spec spec = to_spec(job);
    const ColumnSummary found = summarise(data, spec.cells, team);
    const Standardised columns = standardise(found, spec.scaling, spec.cells);
    const auto pattern = data.source->pattern(columns.columns, team);
    return std::tuple(found, columns, pattern->counts(kRows), pattern->blocks());
  });
  Rcpp::IntegerVector active(standardised.columns.begin(), standardised.columns.end());
  for (int& j : active) ++j;
  return Rcpp::List::create(
      Named("count") = to_r_vector(summary.count), Named("low") = to_r_vector(summary.low),
      Named("high") = to_r_vector(summary.high), Named("spread") = to_r_vector(summary.spread),
      Named("mean") = to_r_vector(summary.mean), Named("kurtosis") = to_r_vector(summary.kurtosis),
      Named("active") = active, Named("center") = to_r_vector(standardised.centre),
      Named("scale") = to_r_vector(standardised.scale), Named("unit") = standardised.unit,
      Named("row_count") = to_r_vector(row_count),
      Named("blocks") = Rcpp::NumericVector(blocks.begin(), blocks.end()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& job, const Rcpp::List& run) {
  const Solution found = with_team(run, [&](Team& team) {
    const Spec spec = to_spec(job);
    if (const auto counts = to_count_table(job, team))
      return solve_counts(*counts, spec.rank, spec.stopping);
    Problem problem = to_problem(job, team);
    return solve_cells(problem, spec);
  });
  const Fit& fit = found.fit;
  return Rcpp::List::create(
      Named("model") = to_r(fit.model), Named("scores") = to_r_matrix(found.scores),
      Named("row_variance") = to_r_vector(found.row_variance),
      Named("along") = to_r_vector(found.scree.along),
      Named("beyond") = to_r_vector(found.scree.next), Named("remainder") = found.scree.remainder,
      Named("log_likelihood") = found.log_likelihood, Named("objective") = fit.trace.objective,
      Named("converged") = fit.trace.converged, Named("iterations") = fit.trace.iterations,
      Named("gap_heights") = to_r_vector(found.gap_heights),
      Named("shrinkage") = to_r_vector(found.shrinkage),
      Named("row_weight") = to_r_vector(found.row_weight),
      Named("amplitude") = to_r_vector(fit.amplitude), Named("closed_form") = fit.closed_form,
      Named("noiseless") = fit.noise < kNoiseless,
      Named("empty_components") = static_cast<int>(fit.empty_components));
}

// A fit with no scores, for comparing models.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rough_model(const Rcpp::List& job, const Rcpp::List& run) {
  const Fit fit = with_team(run, [&](Team& team) {
    const Spec spec = to_spec(job);
    if (const auto counts = to_count_table(job, team))
      return solve_counts(*counts, spec.rank, spec.stopping).fit;
    Problem problem = to_problem(job, team);
    return fit_problem(problem, spec.rank, spec.stopping);
  });
  return Rcpp::List::create(Named("axes") = to_r_matrix(fit.model.rotation),
                            Named("theta") = to_r_vector(fit.model.theta),
                            Named("row_variance") = to_r_vector(fit.row_variance),
                            Named("column_variance") = to_r_vector(fit.model.column_variance));
}

// From 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_useless_values(const Rcpp::List& slab) {
  return from_one(useless_values(to_paired_columns(slab)));
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_listed(double share) { return is_listed(share); }

// The columns, from 1, that have most of their values below their limits.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_mostly_below(const Rcpp::List& slab) {
  return from_one(mostly_below(to_paired_columns(slab)));
}
