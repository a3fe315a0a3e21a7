#include "core/judge/refits.h"
#include "core/numeric/simd.h"
#include "core/simulate/planted.h"
#include "core/simulate/studies.h"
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
    out.push_back({d[s],
                   row_of(from, "theta", s),
                   row_of(from, "rows", s),
                   row_of(from, "sigma", s),
                   row_of(from, "missing", s),
                   weight.middleRows(s * k, k).transpose(),
                   {},
                   to_autocorrelation(from, s)});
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
  return name == "em" ? Estimator(EmEstimator()) : Estimator();
}

Trials to_trials(double key, const Rcpp::List& run) {
  return {to_key(key), Rcpp::as<int>(run["first"]), Rcpp::as<int>(run["count"])};
}

std::vector<StudyRequest> to_requests(const Rcpp::List& job) {
  const Rcpp::List from = job["designs"];
  const Array n = to_array(from["n"]);
  const Array d = to_array(from["d"]);
  const Matrix weight = view(from["weight"]);
  const std::vector<std::string> analysis = from["analysis"];
  const Array only = to_array(job["only"]);
  const std::vector<bool> direct = job["direct"];
  const std::vector<int> first = job["first"];
  const std::vector<int> count = job["count"];
  const Index k = weight.rows() / d.size();
  std::vector<StudyRequest> out;
  out.reserve(d.size());
  for (Index s = 0; s < d.size(); ++s) {
    out.push_back(
        {{n[s], d[s], row_of(from, "theta", s), row_of(from, "prop", s), row_of(from, "sigma", s),
          row_of(from, "missing", s), weight.middleRows(s * k, k).transpose(),
          to_enum<Analysis>(analysis[s], {"zero_fill", "pooled", "grouped"}),
          to_autocorrelation(from, s)},
         direct[s],
         {to_key(job["key"]), first[s], count[s]}});
    if (only.size() > 0) out.back().only = static_cast<Index>(only[s]) - 1;
  }
  return out;
}

Estimator make_fit(Array unit, std::vector<int> group, std::vector<double> weight) {
  return EmEstimator{std::move(unit), std::move(group), std::move(weight)};
}

}  // namespace

// For each design, a matrix of trials by components, and its work.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_sample_studies(const Rcpp::List& job, const Rcpp::List& run) {
  const std::vector<Studies> studies =
      with_team(run, [&](Team& team) { return sample_studies(to_requests(job), make_fit, team); });
  const auto count = static_cast<Index>(studies.size());
  Rcpp::List recovery(count);
  for (Index s = 0; s < count; ++s) recovery[s] = to_r_matrix(studies[s].recovery);
  const Array work = Array::NullaryExpr(count, [&](Index s) { return studies[s].work; });
  return Rcpp::List::create(Rcpp::Named("recovery") = recovery,
                            Rcpp::Named("work") = to_r_vector(work));
}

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

// Lets tests take a narrower path: "plain", "avx2" or "avx512". Gives the one now in use, from 0.
// [[Rcpp::export(rng = false)]]
int cpp_limit_vector_path(const std::string& widest) {
  widest_path_allowed = to_enum<VectorPath>(widest, {"plain", "avx2", "avx512"});
  return static_cast<int>(vector_path());
}
