#include "core/judge/signal.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_signal(const Rcpp::List& job, const Rcpp::List& run) {
  const Signal signal = with_scores(job, run, signal_along_axes);
  return Rcpp::List::create(Named("mean") = to_r_matrix(signal.mean),
                            Named("variance") = to_r_matrix(signal.variance));
}
