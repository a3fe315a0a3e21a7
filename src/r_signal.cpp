#include "core/counts/scores.h"
#include "core/judge/signal.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_signal(const Rcpp::List& job, const Rcpp::List& run) {
  const auto of_counts = [&](Team& team) {
    const Model model = to_model(job);
    const PlacingRequest request{Matrix::Identity(model.rank(), model.rank()), false};
    const Placing found = place_counts(*to_count_table(job, team), model, request, true);
    return Signal{found.scores, found.errors.cwiseAbs2()};
  };
  const Signal signal = to_spec(job).cells.is_all_counts()
                            ? with_team(run, of_counts)
                            : with_scores(job, run, signal_along_axes);
  return Rcpp::List::create(Named("mean") = to_r_matrix(signal.mean),
                            Named("variance") = to_r_matrix(signal.variance));
}
