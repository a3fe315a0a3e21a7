#include "core/series/persistence.h"
#include "core/series/smoother.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_persistence(const Rcpp::NumericMatrix& x, const Rcpp::List& timeline,
                           bool is_known) {
  const Order order(to_timeline(timeline));
  const Persistence found = measure_persistence(order.sorted(view(x)), order, is_known);
  return Rcpp::List::create(
      Named("is_series") = found.is_series, Named("has_slow_noise") = found.has_slow_noise,
      Named("memory") = found.memory, Named("effective_rows") = found.effective_rows,
      Named("wanders") = found.wanders);
}

// One row for each of the run's draws, or one of conditional means if it has none, with a column
// for each of the job's `gaps`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fill_series(const Rcpp::List& job, const Rcpp::List& run) {
  const Range draws = to_range(run);
  const Array gaps = to_array(job["gaps"]);
  const Matrix values = with_team(run, [&](Team& team) {
    const Order order(to_timeline(job["timeline"]));
    const Matrix x = order.sorted(view(job["x"]));
    const std::uint64_t key = to_key(job["key"]);
    Stream learning(0);
    const Smoother learnt(x, order, Rcpp::as<int>(job["rank"]), learning, team);
    Matrix out(std::max<Index>(draws.count, 1), gaps.size());
    for (Index row = 0; row < out.rows(); ++row) {
      Stream stream(key, draws.first + row, 1);
      const Matrix filled =
          order.unsorted(draws.count == 0 ? learnt.mean() : Smoother(learnt).draw(stream));
      for (Index gap = 0; gap < gaps.size(); ++gap)
        out(row, gap) = filled(static_cast<Index>(gaps[gap]));
      team.monitor().advance();
    }
    return out;
  });
  return Rcpp::List::create(Named("values") = to_r_matrix(values));
}
