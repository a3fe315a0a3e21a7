#include "core/judge/rank.h"
#include "core/judge/refits.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

Rotation to_rotation(const std::string& name) {
  return to_enum<Rotation>(name, {"none", "varimax", "promax", "oblimin", "tables"});
}

Refitting to_refitting(const Rcpp::List& job, Team& team) {
  Spec spec = to_spec(job);
  spec.stopping = {std::max(kRefitStopping.tolerance, spec.stopping.tolerance),
                   kRefitStopping.iterations};
  return {
      to_dataset(job, team), spec, view(job["axes"]), job["order"], to_rotation(job["rotation"]),
      to_key(job["key"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_choose_rank(const Rcpp::List& job, const Rcpp::List& run) {
  const RankResult result = with_team(run, [&](Team& team) {
    const RankRequest request{Rcpp::as<int>(job["least"]), to_spec(job).rank, job["level"],
                              to_key(job["key"])};
    return choose_rank(*to_engine(job, team), request, team.monitor());
  });
  Rcpp::List steps;
  for (const RankStep& step : result.steps) {
    steps.push_back(Rcpp::List::create(
        Named("statistic") = step.statistic, Named("copies") = to_r_vector(step.copies),
        Named("p_value") = step.p_value, Named("accepted") = step.accepted));
  }
  Rcpp::List out = to_r(result.fit);
  out["steps"] = steps;
  out["exhausted"] = result.exhausted;
  return out;
}

// [[Rcpp::export(rng = false)]]
double cpp_count_major(const Rcpp::List& job, const Rcpp::List& run) {
  return static_cast<double>(with_team(run, [&](Team& team) {
    return count_major(*to_engine(job, team), to_spec(job).rank, to_key(job["key"]));
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_resample(const Rcpp::List& job, const Rcpp::List& run) {
  const Agreements found = with_team(run, [&](Team& team) {
    return collect_agreements(to_refitting(job, team), to_range(run), team);
  });
  return Rcpp::List::create(Named("whole") = to_r_matrix(found.whole),
                            Named("halves") = to_r_matrix(found.halves),
                            Named("quarters") = to_r_matrix(found.quarters));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_loadings(const Rcpp::List& job, const Rcpp::List& run) {
  const LoadingSums found = with_team(run, [&](Team& team) {
    return collect_loadings(to_refitting(job, team), Rcpp::as<int>(job["replicates"]),
                            Rcpp::as<int>(job["shares"]), to_range(run), team);
  });
  return Rcpp::List::create(Named("first") = to_r_matrix(found.first.transpose()),
                            Named("second") = to_r_matrix(found.second.transpose()));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_rotate(const Rcpp::NumericMatrix& loadings, const std::string& method) {
  return to_r_matrix(simple_structure(view(loadings), to_rotation(method)));
}
