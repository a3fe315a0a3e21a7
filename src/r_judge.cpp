#include "core/judge/major.h"
#include "core/judge/rank.h"
#include "core/judge/resample.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_choose_rank(const Rcpp::List& job, const Rcpp::List& run) {
  const RankResult result = with_team(run, [&](Team& team) {
    Problem problem = to_problem(job, team);
    return choose_rank(
        problem, {to_spec(job).rank, job["level"], to_key(job["key"]), to_dataset(job).subject});
  });
  Rcpp::List steps;
  for (const RankStep& step : result.steps) {
    steps.push_back(
        Rcpp::List::create(Named("statistic") = step.statistic, Named("copies") = to_r_vector(step.copies),
                           Named("p_value") = step.p_value, Named("accepted") = step.accepted));
  }
  return Rcpp::List::create(Named("steps") = steps, Named("axes") = to_r_matrix(result.rotation),
                            Named("exhausted") = result.exhausted);
}

// [[Rcpp::export(rng = false)]]
double cpp_count_major(const Rcpp::List& job, const Rcpp::List& run) {
  return with_team(run, [&](Team& team) {
    Problem problem = to_problem(job, team);
    return static_cast<double>(count_major(problem, to_spec(job).rank, to_key(job["key"])));
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_resample(const Rcpp::List& job, const Rcpp::List& run) {
  Refitting refitting{to_dataset(job), to_spec(job), view(job["axes"]), job["order"],
                      to_key(job["key"])};
  refitting.spec.stopping = kRefitStopping;
  const Agreements found = with_team(run, [&](Team& team) {
    return resample(refitting, {Rcpp::as<int>(run["first"]), Rcpp::as<int>(run["count"])}, team);
  });
  return Rcpp::List::create(Named("whole") = to_r_matrix(found.whole),
                            Named("halves") = to_r_matrix(found.halves),
                            Named("quarters") = to_r_matrix(found.quarters));
}
