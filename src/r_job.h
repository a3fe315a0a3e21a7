#ifndef HETPCA_R_JOB_H
#define HETPCA_R_JOB_H

#include "core/fit/model.h"
#include "core/fit/problem.h"
#include "r_convert.h"

// The parts of a job that R/spec.R and R/dataset.R build, and a model as a fit stores it.
namespace hetpca {

Dataset to_dataset(const Rcpp::List& job);
Spec to_spec(const Rcpp::List& job);
Standardised to_standardised(const Rcpp::List& job);
Problem to_problem(const Rcpp::List& job, Team& team);

Model to_model(const Rcpp::List& job);
Rcpp::List to_r(const Model& model);

}  // namespace hetpca

#endif
