#include "core/family/spreads.h"
#include "core/fit/scree.h"
#include "core/inspect/residuals.h"
#include "core/judge/placing.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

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
      Named("row_count") = to_r_vector(row_count), Named("blocks") = static_cast<double>(blocks));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& job, const Rcpp::List& run) {
  const auto [fit, scores, scree, likelihood, heights, shrinkage,
              weight] = with_team(run, [&](Team& team) {
    Problem problem = to_problem(job, team);
    const Spec spec = to_spec(job);
    Fit found = fit_problem(problem, spec.rank, spec.stopping, kNextValues);
    Scores rows = score_training_rows(problem, found);
    Scree shares = measure_scree(problem, found, rows);
    // The likelihood finds covariances of its own, and two sets would double the memory.
    rows.rows.covariance = {};
    const double value =
        found.closed_form ? found.trace.objective[0] : log_likelihood(problem, found.model, rows);
    const Array low = problem.seen.complete() ? Array() : gap_heights(problem, found.model, rows);
    const Array slope = score_shrinkage(problem, found.model, rows);
    return std::tuple(std::move(found), std::move(rows), std::move(shares), value, low, slope,
                      problem.counts(kRows));
  });
  const Index n = scores.projected.rows();
  return Rcpp::List::create(
      Named("model") = to_r(fit.model), Named("scores") = to_r_matrix(scores.projected),
      Named("row_variance") = to_r_vector(scores.row_variance.head(n)),
      Named("along") = to_r_vector(scree.along), Named("beyond") = to_r_vector(scree.next),
      Named("remainder") = scree.remainder, Named("log_likelihood") = likelihood,
      Named("objective") = fit.trace.objective, Named("converged") = fit.trace.converged,
      Named("iterations") = fit.trace.iterations, Named("gap_heights") = to_r_vector(heights),
      Named("shrinkage") = to_r_vector(shrinkage), Named("row_weight") = to_r_vector(weight),
      Named("amplitude") = to_r_vector(fit.amplitude), Named("closed_form") = fit.closed_form,
      Named("noiseless") = fit.noise < kNoiseless,
      Named("empty_components") = static_cast<int>(fit.empty_components));
}

// A fit with no scores, for comparing models.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rough_model(const Rcpp::List& job, const Rcpp::List& run) {
  const Fit fit = with_team(run, [&](Team& team) {
    Problem problem = to_problem(job, team);
    const Spec spec = to_spec(job);
    return fit_problem(problem, spec.rank, spec.stopping);
  });
  return Rcpp::List::create(Named("axes") = to_r_matrix(fit.model.rotation),
                            Named("theta") = to_r_vector(fit.model.theta),
                            Named("row_variance") = to_r_vector(fit.row_variance),
                            Named("column_variance") = to_r_vector(fit.model.column_variance));
}

// From 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_useless_values(SEXP x, SEXP se) {
  return from_one(useless_values(view_in_place(x), Table(view_in_place(se))));
}

// [[Rcpp::export(rng = false)]]
bool cpp_is_listed(double share) { return is_listed(share); }

// The columns, from 1, that have gaps and most of their values below their limits.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_mostly_below(SEXP x, SEXP limit) {
  return from_one(mostly_below(view_in_place(x), Table(view_in_place(limit))));
}
