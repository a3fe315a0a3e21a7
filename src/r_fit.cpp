#include "core/fit/scores.h"
#include "core/judge/rank.h"
#include "core/judge/resample.h"
#include "r_convert.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

Scaling to_scaling(const Rcpp::List& job) {
  return {job["fit_mean"], to_array(job["center"]), to_array(job["scale"])};
}

NoiseSetting to_noise(const Rcpp::List& job) {
  return {to_enum<RowNoise>(job["row_noise"], {"equal", "group", "row"}), job["column_noise"],
          job["group"]};
}

FitOptions to_options(const Rcpp::List& job, const Stopping& stopping) {
  return {Rcpp::as<int>(job["rank"]), to_scaling(job), to_noise(job), stopping};
}

/// The data of a job, standardised as its `columns` say.
struct Problem {
  Problem(const Rcpp::List& job, Team& team)
      : x(Rcpp::as<Rcpp::NumericMatrix>(job["x"])),
        standardised(to_standardised(job["columns"])),
        cells(view(x), standardised, team),
        levels(view(x), standardised, to_noise(job)) {}

  static Standardised to_standardised(const Rcpp::List& from) {
    Standardised out{{}, to_array(from["center"]), to_array(from["scale"]), from["unit"]};
    for (const int j : Rcpp::IntegerVector(from["active"])) out.columns.push_back(j - 1);
    return out;
  }

  Rcpp::NumericMatrix x;
  Standardised standardised;
  Cells cells;
  RowLevels levels;
};

Rcpp::List to_r(const Components& found) {
  return Rcpp::List::create(
      Named("rotation") = to_r_matrix(found.rotation), Named("theta") = to_r_vector(found.theta),
      Named("mean") = to_r_vector(found.mean),
      Named("row_variance") = to_r_vector(found.row_variance),
      Named("column_variance") = to_r_vector(found.column_variance),
      Named("row_center") = found.row_centre, Named("row_strength") = found.row_strength);
}

Components to_components(const Rcpp::List& from) {
  return {view(from["rotation"]),
          to_array(from["theta"]),
          to_array(from["mean"]),
          to_array(from["row_variance"]),
          to_array(from["column_variance"]),
          from["row_center"],
          from["row_strength"]};
}

Rcpp::List to_r(const Scores& scores) {
  return Rcpp::List::create(Named("projected") = to_r_matrix(scores.projected),
                            Named("signal") = to_r_matrix(scores.signal),
                            Named("error") = to_r_matrix(scores.error),
                            Named("row_variance") = to_r_vector(scores.row_variance),
                            Named("log_likelihood") = scores.log_likelihood);
}

}  // namespace

// What R needs to check the data, and their standardisation, without a pass of its own.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survey(const Rcpp::List& job, const Rcpp::List& run) {
  Call call(run);
  const Rcpp::NumericMatrix x = job["x"];
  const ColumnSummary summary = summarise_columns(view(x), call.team);
  const Standardised standardised = standardise(summary, to_scaling(job));
  const Mask mask(view(x), standardised.columns, call.team);
  Rcpp::IntegerVector active(standardised.columns.begin(), standardised.columns.end());
  for (int& j : active) ++j;
  return Rcpp::List::create(
      Named("count") = to_r_vector(summary.count),
      Named("infinite") = (summary.low == -kInfinity || summary.high == kInfinity).any(),
      Named("active") = active, Named("center") = to_r_vector(standardised.centre),
      Named("scale") = to_r_vector(standardised.scale), Named("unit") = standardised.unit,
      Named("row_count") = to_r_vector(mask.counts(kRows)),
      Named("blocks") = static_cast<double>(mask.blocks()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& job, const Rcpp::List& run) {
  Call call(run);
  Problem problem(job, call.team);
  const Fit fit = fit_cells(problem.cells, problem.levels,
                            to_options(job, {job["converge_tol"], job["max_iter"], true}));
  return Rcpp::List::create(
      Named("components") = to_r(fit.components),
      Named("scores") = to_r(score_training_rows(problem.cells, problem.levels, fit)),
      Named("objective") = fit.trace.objective, Named("converged") = fit.trace.converged,
      Named("closed_form") = fit.closed_form,
      Named("empty_components") = static_cast<int>(fit.empty_components));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_score(const Rcpp::List& job, const Rcpp::List& run) {
  Call call(run);
  Problem problem(job, call.team);
  return to_r(score_rows(problem.cells, problem.levels, to_components(job["components"]),
                         job["want_error"]));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_choose_rank(const Rcpp::List& job, const Rcpp::List& run) {
  Call call(run);
  Problem problem(job, call.team);
  const RankResult result =
      choose_rank(problem.cells, problem.levels, to_options(job, kRankStopping), job["level"],
                  to_key(job["key"]));
  Rcpp::List steps;
  for (const RankStep& step : result.steps) {
    steps.push_back(
        Rcpp::List::create(Named("statistic") = step.statistic, Named("copies") = step.copies,
                           Named("p_value") = step.p_value, Named("accepted") = step.accepted));
  }
  return Rcpp::List::create(Named("steps") = steps, Named("components") = to_r(result.components));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_resample(const Rcpp::List& job, const Rcpp::List& run) {
  Call call(run);
  const Rcpp::NumericMatrix x = job["x"];
  const Agreements found =
      resample(view(x), view(job["rotation"]), to_options(job, kRefitStopping), to_key(job["key"]),
               {Rcpp::as<int>(run["first"]), Rcpp::as<int>(run["count"])}, call.team);
  return Rcpp::List::create(Named("whole") = to_r_matrix(found.whole),
                            Named("halves") = to_r_matrix(found.halves),
                            Named("quarters") = to_r_matrix(found.quarters));
}
