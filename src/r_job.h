#ifndef HETPCA_R_JOB_H
#define HETPCA_R_JOB_H

#include "core/engine/engine.h"
#include "r_convert.h"

// The parts of a job that R/fit-spec.R and R/data-set.R build, and a model as a fit stores it.
namespace hetpca {

Timeline to_timeline(const Rcpp::List& from);
Dataset to_dataset(const Rcpp::List& job, Team& team);
Spec to_spec(const Rcpp::List& job);
Standardised to_standardised(const Rcpp::List& job);
Problem to_problem(const Rcpp::List& job, Team& team);
std::unique_ptr<Engine> to_engine(const Rcpp::List& job, Team& team, const Model* model = nullptr);

Model to_model(const Rcpp::List& job);
Rcpp::List to_r(const Model& model);
Rcpp::List to_r(const FittedAxes& fit);

/// Scores the job's rows under its model, and calls work(problem, model, scores).
template <class Work>
auto with_scores(const Rcpp::List& job, const Rcpp::List& run, const Work& work) {
  return with_team(run, [&](Team& team) {
    Problem problem = to_problem(job, team);
    const Model model = to_model(job);
    return work(problem, model, score_rows(problem, model, to_array(job["row_variance"])));
  });
}

}  // namespace hetpca

#endif
