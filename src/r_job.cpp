#include "r_job.h"

#include "r_source.h"

namespace hetpca {
namespace {

Parameters to_parameters(const Rcpp::List& from) {
  Parameters out;
  for (int at = 0; at < from.size(); ++at) {
    out[Rcpp::as<std::string>(Rcpp::CharacterVector(from.names())[at])] = to_array(from[at]);
  }
  return out;
}

Rcpp::List to_r(const Parameters& parameters) {
  Rcpp::List out;
  for (const auto& [name, values] : parameters) out.push_back(to_r_vector(values), name);
  return out;
}

CellSetting to_cell_setting(const Rcpp::List& spec) {
  CellSetting out{spec["low_gaps"], spec["robust"]};
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(spec["family"])) {
    out.family.push_back(&family_named(name));
  }
  return out;
}

}  // namespace

Timeline to_timeline(const Rcpp::List& from) { return {from["time"], from["series"]}; }

Dataset to_dataset(const Rcpp::List& job, Team& team) {
  const Rcpp::List from = job["data"];
  const auto [source, error, limit] = to_sources(from, team);
  const auto labels = [&](const char* name) { return Rcpp::as<std::vector<int>>(from[name]); };
  const Dataset all{source,
                    view(from["covariates"]),
                    {labels("group"), labels("table")},
                    {labels("subject"), labels("column_set"), to_timeline(from["timeline"])},
                    from["stratum"],
                    error,
                    limit,
                    from["offset"],
                    from["weight"]};
  const Rows rows = from["rows"];
  return rows.empty() ? all : all.subset(rows);
}

Spec to_spec(const Rcpp::List& job) {
  const Rcpp::List from = job["spec"];
  return {Rcpp::as<int>(job["rank"]),
          {from["fit_mean"], to_array(from["center"]), to_array(from["scale"])},
          {to_enum<NoiseKind>(from["row_noise"], {"equal", "group", "row"}),
           Rcpp::as<bool>(from["column_noise"]) ? NoiseKind::own : NoiseKind::equal},
          {from["converge_tol"], from["max_iter"], true},
          to_cell_setting(from),
          from["are_genotypes"],
          Rcpp::as<int>(from["most_factors"])};
}

Standardised to_standardised(const Rcpp::List& job) {
  const Rcpp::List from = job["columns"];
  Standardised out{{}, to_array(from["center"]), to_array(from["scale"]), from["unit"]};
  out.is_known_complete = job.containsElementNamed("is_full") && Rcpp::as<bool>(job["is_full"]);
  for (const int j : Rcpp::IntegerVector(from["active"])) out.columns.push_back(j - 1);
  return out;
}

Problem to_problem(const Rcpp::List& job, Team& team) {
  return {to_dataset(job, team), to_standardised(job), to_spec(job), team};
}

std::unique_ptr<Engine> to_engine(const Rcpp::List& job, Team& team, const Model* model) {
  return make_engine(to_dataset(job, team), to_standardised(job), to_spec(job), team, model);
}

Model to_model(const Rcpp::List& job) {
  const Rcpp::List from = job["model"];
  const Array prior = to_array(from["row_prior"]);
  return {{padded_rows(view(from["mean"])),
           {padded_rows(view(from["covariance"])), view(from["covariance_basis"])}},
          view(from["score_precision"]),
          to_array(from["column_variance"]),
          {prior[0], prior[1], prior[2]},
          view(from["rotation"]),
          to_array(from["theta"]),
          to_parameters(from["cells"])};
}

Rcpp::List to_r(const Model& model) {
  using Rcpp::Named;
  const Index d = model.rotation.rows();
  const Covariances& covariance = model.columns.covariance;
  const RowPrior& prior = model.row_prior;
  return Rcpp::List::create(
      Named("mean") = to_r_matrix(model.columns.mean.topRows(d)),
      Named("covariance") =
          to_r_matrix(covariance.entries.topRows(std::min(d, covariance.entries.rows()))),
      Named("covariance_basis") = to_r_matrix(covariance.basis),
      Named("score_precision") = to_r_matrix(model.score_precision),
      Named("column_variance") = to_r_vector(model.column_variance),
      Named("row_prior") = Rcpp::NumericVector{prior.centre, prior.strength, prior.least_share},
      Named("rotation") = to_r_matrix(model.rotation), Named("theta") = to_r_vector(model.theta),
      Named("cells") = to_r(model.cells));
}

Rcpp::List to_r(const FittedAxes& fit) {
  return Rcpp::List::create(Rcpp::Named("axes") = to_r_matrix(fit.axes.vectors),
                            Rcpp::Named("row_variance") = to_r_vector(fit.noise[kRows]),
                            Rcpp::Named("column_variance") = to_r_vector(fit.noise[kColumns]));
}

}  // namespace hetpca
