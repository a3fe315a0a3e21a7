#include "core/theory/plan.h"
#include "core/theory/recovery.h"
#include "r_convert.h"

using namespace hetpca;

namespace {

/// The groups of every scenario, one a row.
class GroupTable {
 public:
  explicit GroupTable(const Rcpp::List& scenarios)
      : share_(view(scenarios["prop"])),
        sigma_(view(scenarios["sigma"])),
        missing_(view(scenarios["missing"])),
        given_(view(scenarios["given"])),
        autocorrelation_(view(scenarios["autocorrelation"])),
        weighting_(
            to_enum<Weighting>(scenarios["weights"], {"uniform", "inverse", "optimal", "given"})) {}

  Index groups() const { return share_.cols(); }
  Groups operator[](Index s) const {
    const Autocorrelation phi{autocorrelation_(s, 0), autocorrelation_(s, 1)};
    return {share_.row(s),   sigma_.row(s),
            missing_.row(s), weighting_,
            given_.row(s),   phi.is_zero() ? Bands() : frequency_bands(phi, kTheoryBands)};
  }

 private:
  Matrix share_, sigma_, missing_, given_, autocorrelation_;
  Weighting weighting_;
};

Sources to_sources(const Rcpp::List& sources) {
  return {to_array(sources["cost"]), to_array(sources["available"]), to_array(sources["sigma"]),
          to_array(sources["missing"])};
}

}  // namespace

// One row per scenario and component: eight results, then the weights.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_predict(const Rcpp::List& scenarios, const Rcpp::NumericVector& ratio) {
  const GroupTable table(scenarios);
  const Matrix theta = view(scenarios["theta"]);
  Matrix out(theta.size(), 8 + table.groups());
  for (Index s = 0; s < theta.rows(); ++s) {
    if (s % 4096 == 4095) Rcpp::checkUserInterrupt();
    const Groups groups = table[s];
    for (Index c = 0; c < theta.cols(); ++c) {
      const Prediction p = predict_recovery(ratio[s], theta(s, c), groups);
      out.row(s * theta.cols() + c) << p.recovery, p.score_recovery, p.eigenvalue, p.bulk_edge,
          p.recoverable ? 1.0 : 0.0, p.critical_theta, p.beta, p.alpha,
          p.weight.matrix().transpose();
    }
  }
  return to_r_matrix(out);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_solve_for(const Rcpp::List& scenarios, const Rcpp::NumericVector& ratio,
                                  const Rcpp::NumericVector& target, const std::string& unknown) {
  const GroupTable table(scenarios);
  const Matrix theta = view(scenarios["theta"]);
  const auto sought = to_enum<Unknown>(unknown, {"n", "theta", "missing"});
  Array out(theta.size());
  for (Index s = 0; s < theta.rows(); ++s) {
    if (s % 256 == 255) Rcpp::checkUserInterrupt();
    for (Index c = 0; c < theta.cols(); ++c) {
      out[s * theta.cols() + c] = solve_for(sought, target[s], ratio[s], theta(s, c), table[s]);
    }
  }
  return to_r_vector(out);
}

// For one scenario and component.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_secular(const Rcpp::List& scenario, double ratio, const Rcpp::NumericVector& x) {
  const SecularValues values =
      secular_values(ratio, view(scenario["theta"])(0, 0), GroupTable(scenario)[0], to_array(x));
  return Rcpp::List::create(Rcpp::Named("a") = to_r_vector(values.a),
                            Rcpp::Named("b") = to_r_vector(values.b),
                            Rcpp::Named("poles") = to_r_vector(values.poles));
}

// For one scenario.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_deflate(const Rcpp::List& scenario, double ratio) {
  const Groups groups = GroupTable(scenario)[0];
  return to_r_vector(to_array(scenario["theta"]).unaryExpr([&](double fitted) {
    return deflated_theta(fitted, ratio, groups);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_best_purchase(const Rcpp::List& sources, double budget, double d,
                                      double theta) {
  return to_r_vector(best_purchase(to_sources(sources), budget, d, theta));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_candidate_purchases(const Rcpp::List& sources, double budget,
                                            const Rcpp::NumericVector& theta) {
  return to_r_matrix(candidate_purchases(to_sources(sources), budget, to_array(theta)));
}
