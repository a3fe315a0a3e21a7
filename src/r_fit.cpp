#include "core/data/overlap.h"
#include "core/family/spreads.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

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
    const Standardised columns = standardise(data, found, spec.scaling, spec.cells);
    const auto pattern =
        columns.is_known_complete
            ? std::make_shared<const Pattern>(full_counts(
                  {data.source->size(kRows), static_cast<Index>(columns.columns.size())}))
            : data.source->pattern(columns.columns, team);
    return std::tuple(found, columns, pattern->counts(kRows),
                      disjoint_blocks(*data.source, columns, *pattern, team));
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
  const FitReport found = with_team(run, [&](Team& team) {
    const Spec spec = to_spec(job);
    return to_engine(job, team)->report(spec.rank, spec.stopping);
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
  const FittedAxes fit = with_team(run, [&](Team& team) {
    const Spec spec = to_spec(job);
    return to_engine(job, team)->fit_axes(spec.rank, spec.stopping);
  });
  Rcpp::List out = to_r(fit);
  if (fit.model) out["model"] = to_r(*fit.model);
  return out;
}

// a'b. A threaded BLAS would leave its threads spinning, and so slow the next call of the core.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_cross_product(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b) {
  return to_r_matrix(cross_product(view(a), view(b)));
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
