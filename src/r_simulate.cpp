#include "core/judge/em_estimator.h"
#include "core/numeric/simd.h"
#include "core/simulate/planted.h"
#include "core/simulate/trials.h"
#include "r_convert.h"

using namespace hetpca;

namespace {

std::vector<Scenario> to_scenarios(const Rcpp::List& from) {
  const Array d = to_array(from["d"]);
  const Matrix weight = view(from["weight"]);
  const Index k = weight.rows() / d.size();
  std::vector<Scenario> out;
  out.reserve(d.size());
  for (Index s = 0; s < d.size(); ++s) {
    out.push_back({d[s], row_of(from, "theta", s), row_of(from, "rows", s),
                   row_of(from, "sigma", s), row_of(from, "missing", s),
                   weight.middleRows(s * k, k).transpose()});
  }
  return out;
}

Distributions to_distributions(const std::vector<std::string>& names) {
  const auto at = [&](int i) {
    return to_enum<Distribution>(names[i], {"gaussian", "rademacher", "uniform", "laplace"});
  };
  return {at(0), at(1), at(2)};
}

Estimator to_estimator(const std::string& name) {
  return name == "em" ? Estimator(estimate_by_em) : Estimator();
}

Trials to_trials(double key, const Rcpp::List& run) {
  return {to_key(key), Rcpp::as<int>(run["first"]), Rcpp::as<int>(run["count"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_simulate(const Rcpp::List& job, const Rcpp::List& run) {
  const TrialResults results = with_team(run, [&](Team& team) {
    return simulate(to_scenarios(job["scenarios"]), job["reduced"],
                    to_distributions(job["distribution"]), to_estimator(job["estimator"]),
                    to_trials(job["key"], run), team);
  });
  return Rcpp::List::create(Rcpp::Named("recovery") = to_r_matrix(results.recovery),
                            Rcpp::Named("eigenvalue") = to_r_matrix(results.eigenvalue));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_degrade(const Rcpp::List& job, const Rcpp::List& run) {
  const Matrix agreement = with_team(run, [&](Team& team) {
    return degrade(view_in_place(job["x"]), to_array(job["truth"]), to_array(job["noise"]),
                   to_array(job["rates"]), to_estimator(job["estimator"]),
                   to_trials(job["key"], run), team);
  });
  return Rcpp::List::create(Rcpp::Named("agreement") = to_r_matrix(agreement));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_data(const Rcpp::List& job, const Rcpp::List& run) {
  const Scenario scenario = to_scenarios(job["scenarios"]).front();
  // An allocation that fails in R is turned into an exception, so that the scenario is freed.
  Rcpp::NumericMatrix x = Rcpp::unwindProtect([&] {
    return Rf_allocMatrix(REALSXP, static_cast<int>(scenario.rows.sum()),
                          static_cast<int>(scenario.d));
  });
  Eigen::Map<Matrix> cells(x.begin(), x.nrow(), x.ncol());
  Stream stream(to_key(job["key"]));
  const Planted truth = with_team(run, [&](Team& team) {
    return draw_double(scenario, to_distributions(job["distribution"]), stream, cells,
                       team.monitor());
  });
  std::replace_if(
      x.begin(), x.end(), [](double value) { return std::isnan(value); }, NA_REAL);
  return Rcpp::List::create(Rcpp::Named("x") = x,
                            Rcpp::Named("rotation") = to_r_matrix(truth.rotation),
                            Rcpp::Named("scores") = to_r_matrix(truth.scores));
}

// Lets tests take the plain path. Returns whether AVX2 is now in use.
// [[Rcpp::export(rng = false)]]
bool cpp_allow_avx2(bool allowed) {
  avx2_allowed = allowed;
  return avx2_in_use();
}
