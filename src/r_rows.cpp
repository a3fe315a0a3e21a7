#include "core/counts/scores.h"
#include "core/impute/draws.h"
#include "core/impute/fill.h"
#include "core/judge/placing.h"
#include "r_job.h"

using namespace hetpca;
using Rcpp::Named;

// Each row's values in the fitted columns.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_counts(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_vector(with_team(run, [&](Team& team) -> Array {
    return to_dataset(job, team).source->pattern(to_standardised(job).columns, team)->counts(kRows);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_score(const Rcpp::List& job, const Rcpp::List& run) {
  const PlacingRequest request{view(job["turn"]), job["least_squares"]};
  const bool wants_errors = Rcpp::as<bool>(job["errors"]) || request.least_squares;
  const auto place_cells = [&](Problem& problem, const Model& model, const Scores& scores) {
    return wants_errors ? place_rows(problem, model, scores, request)
                        : Placing{product(scores.projected, request.turn), {}};
  };
  const auto place_only_counts = [&](Team& team) {
    return place_counts(*to_count_table(job, team), to_model(job), request, wants_errors);
  };
  const Placing found = to_spec(job).cells.is_all_counts() ? with_team(run, place_only_counts)
                                                           : with_scores(job, run, place_cells);
  return Rcpp::List::create(Named("fit") = to_r_matrix(found.scores),
                            Named("se.fit") = to_r_matrix(found.errors));
}

// Of the cells whose places in the fitted columns are `gaps`. A factor's levels get their log odds.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_fill(const Rcpp::List& job, const Rcpp::List& run) {
  const Rcpp::NumericVector gaps = job["gaps"];
  const std::vector<Index> places(gaps.begin(), gaps.end());
  return to_r_vector(
      with_scores(job, run, [&](Problem& problem, const Model& model, const Scores& scores) {
        Array values = expected_values(problem, model, scores, places);
        set_level_odds(problem, model, scores, places, job["factor"], values);
        return values;
      }));
}

// One row per draw, of the cells whose places in the fitted columns are `gaps`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_draw_gaps(const Rcpp::List& job, const Rcpp::List& run) {
  const Range draws = to_range(run);
  const Array gaps = to_array(job["gaps"]);
  const std::uint64_t key = to_key(job["key"]);
  Matrix out(draws.count, gaps.size());
  with_scores(job, run, [&](Problem& problem, const Model& model, const Scores& scores) {
    Team& team = problem.cells.team();
    const Dataset data = to_dataset(job, team);
    const Imputer imputer(*data.source, data.subject, problem, model, scores,
                          {job["absent_rows"], to_array(job["is_shared"]), job["factor"]});
    team.for_each(draws.count, [&](Index item, int /*worker*/) {
      const Matrix cells = imputer.draw(Stream(key, draws.first + item), team.monitor());
      for (Index g = 0; g < gaps.size(); ++g) out(item, g) = cells(static_cast<Index>(gaps[g]));
      team.monitor().advance();
    });
  });
  return Rcpp::List::create(Named("values") = to_r_matrix(out));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_subject_values(SEXP x, const std::vector<int>& subject) {
  const SubjectValues found = subject_values(view_in_place(x), subject);
  return Rcpp::List::create(Named("columns") = found.columns,
                            Named("values") = to_r_matrix(found.values));
}
