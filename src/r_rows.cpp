#include "core/impute/draws.h"
#include "core/impute/fill.h"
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
  const Model model = to_model(job);
  const Placing found = with_team(run, [&](Team& team) {
    return to_engine(job, team, &model)
        ->place(model, to_array(job["row_variance"]),
                {view(job["turn"]), job["least_squares"], job["errors"]});
  });
  return Rcpp::List::create(Named("fit") = to_r_matrix(found.scores),
                            Named("se.fit") = to_r_matrix(found.errors));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_signal(const Rcpp::List& job, const Rcpp::List& run) {
  const Model model = to_model(job);
  const Signal signal = with_team(run, [&](Team& team) {
    return to_engine(job, team, &model)->signal(model, to_array(job["row_variance"]));
  });
  return Rcpp::List::create(Named("mean") = to_r_matrix(signal.mean),
                            Named("variance") = to_r_matrix(signal.variance));
}

// Of the cells whose places in the fitted columns are `gaps`. A factor's levels get their log odds.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_fill(const Rcpp::List& job, const Rcpp::List& run) {
  const Rcpp::NumericVector gaps = job["gaps"];
  const std::vector<Index> places(gaps.begin(), gaps.end());
  return to_r_vector(
      with_scores(job, run, [&](Problem& problem, const Model& model, const Scores& scores) {
        Array values = expected_values(problem, model, scores, places);
        set_level_odds(problem, model, scores, places, values);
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
    const Imputer imputer(*data.source, problem, model, scores,
                          {job["absent_rows"], to_array(job["is_shared"])});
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
