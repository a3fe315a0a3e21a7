#include "core/inspect/constraints.h"
#include "core/inspect/depth.h"
#include "core/inspect/extremes.h"
#include "core/inspect/residuals.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

std::vector<Index> to_columns(const Rcpp::IntegerVector& positions) {
  std::vector<Index> columns;
  for (const int j : positions) columns.push_back(j - 1);
  return columns;
}

std::vector<Index> to_picked(const Rcpp::List& job) { return to_columns(job["picked"]); }

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_far_cells(const Rcpp::List& job, const Rcpp::List& run) {
  const FarCells found = with_team(run, [&](Team& team) {
    return far_cells(*to_dataset(job, team).source, to_picked(job), team);
  });
  return Rcpp::List::create(Named("count") = to_r_vector(found.count),
                            Named("share") = to_r_vector(found.share),
                            Named("farthest") = to_r_vector(found.farthest),
                            Named("wild_share") = to_r_vector(found.wild_share));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_isolation(const Rcpp::List& job, const Rcpp::List& run) {
  const Isolation found = with_team(run, [&](Team& team) {
    return isolation_of(job["value"], *to_dataset(job, team).source, to_picked(job), team);
  });
  return Rcpp::List::create(
      Named("count") = to_r_vector(found.count), Named("nearest") = to_r_vector(found.nearest),
      Named("farthest") = to_r_vector(found.farthest), Named("second") = to_r_vector(found.second));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_placed_at_end(const Rcpp::List& job) {
  return to_r_vector(placed_at_end(job["value"], view_in_place(job["x"]), to_picked(job)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_level_counts(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_matrix(with_team(run, [&](Team& team) {
    return level_counts(*to_dataset(job, team).source, to_picked(job), job["level"], team);
  }));
}

// [[Rcpp::export(rng = false)]]
double cpp_wild_burden(SEXP x) { return wild_burden(view_in_place(x)); }

// [[Rcpp::export(rng = false)]]
double cpp_tied_above(double floor, SEXP x) { return tied_above(floor, view_in_place(x)); }

// Each column's set from 1, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_dummy_sets(const Rcpp::List& job) {
  const DataView x = view_in_place(job["x"]);
  Array label = Array::Zero(x.cols());
  double count = 0;
  for (const std::vector<Index>& set : dummy_sets(x, to_picked(job))) {
    ++count;
    for (const Index j : set) label[j] = count;
  }
  return to_r_vector(label);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_contrasts(SEXP x, const Rcpp::List& sets, SEXP weight) {
  std::vector<std::vector<Index>> columns;
  for (SEXP set : sets) columns.push_back(to_columns(set));
  const Contrasts found = to_contrasts(view_in_place(x), columns, to_array(weight));
  Rcpp::List covariances(sets.size());
  for (int s = 0; s < sets.size(); ++s) covariances[s] = to_r_matrix(found.covariances[s]);
  return Rcpp::List::create(Named("x") = to_r_matrix(found.x), Named("covariances") = covariances);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_exact_sums(const Rcpp::List& job) {
  return to_r_matrix(exact_sums(view_in_place(job["x"]), to_picked(job)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_release_sums(SEXP x, const Rcpp::NumericMatrix& sums, double key) {
  return to_r_matrix(release_sums(view_in_place(x), view(sums), to_key(key)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_outliers(const Rcpp::List& job, const Rcpp::List& run) {
  const auto [found, scores] =
      with_scores(job, run, [](Problem& problem, const Model& model, const Scores& rows) {
        return std::pair(find_outliers(problem, model, rows), rows.projected);
      });
  return Rcpp::List::create(Named("mean_square") = to_r_vector(found.mean_square),
                            Named("count") = to_r_vector(found.count),
                            Named("cells") = to_r_matrix(found.cells),
                            Named("scores") = to_r_matrix(scores));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_residuals(const Rcpp::List& job, const Rcpp::List& run) {
  const auto [found, heights] =
      with_scores(job, run, [&](Problem& problem, const Model& model, const Scores& rows) {
        return std::pair(summarise_residuals(problem, model, rows,
                                             to_dataset(job, problem.cells.team()).group[kRows]),
                         gap_heights(problem, model, rows));
      });
  return Rcpp::List::create(Named("row_squares") = to_r_vector(found.squares[kRows]),
                            Named("column_squares") = to_r_vector(found.squares[kColumns]),
                            Named("row_count") = to_r_vector(found.counts[kRows]),
                            Named("column_count") = to_r_vector(found.counts[kColumns]),
                            Named("offsets") = to_r_vector(found.offsets),
                            Named("chance") = to_r_vector(found.chance),
                            Named("twins") = to_r_vector(found.twins),
                            Named("mean_square_cosine") = found.mean_square_cosine,
                            Named("gap_heights") = to_r_vector(heights));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_whole_levels(const Rcpp::List& job, int most) {
  return to_r_vector(whole_levels(view_in_place(job["x"]), to_picked(job), most));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_totals(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_vector(with_team(run, [&](Team& team) {
    return to_dataset(job, team).source->row_totals(to_picked(job), team);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_small_counts(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_matrix(with_team(run, [&](Team& team) {
    return small_counts(*to_dataset(job, team).source, to_picked(job), team);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_row_floors(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_matrix(with_team(
      run, [&](Team& team) { return row_floors(*to_dataset(job, team).source, to_picked(job)); }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_thin_counts(SEXP counts, double share, double key) {
  Array out(Rf_xlength(counts));
  thin_counts(REAL_RO(counts), out.size(), share, to_key(key), out.data());
  return to_r_vector(out);
}
