#include "core/impute/fill.h"

#include <cmath>

#include "core/fit/predictor.h"

namespace hetpca {
namespace {

/// A column that hardly varies is constant within subjects by chance. So the subjects that were
/// measured twice must differ from each other this many times.
constexpr Index kFewestDifferences = 3;

/// Each subject's value, or nothing if the column is not constant within them.
Array constant_values(const double* cells, const std::vector<int>& subject, Index subjects) {
  Array value = Array::Constant(subjects, kNaN);
  Array count = Array::Zero(subjects);
  for (std::size_t i = 0; i < subject.size(); ++i) {
    if (std::isnan(cells[i]) || subject[i] < 0) continue;
    if (count[subject[i]]++ > 0 && value[subject[i]] != cells[i]) return {};
    value[subject[i]] = cells[i];
  }
  std::vector<double> repeated;
  for (Index s = 0; s < subjects; ++s) {
    if (count[s] > 1) repeated.push_back(value[s]);
  }
  if (repeated.empty()) return {};
  const auto middle = repeated.begin() + static_cast<Index>(repeated.size() / 2);
  std::nth_element(repeated.begin(), middle, repeated.end());
  const Index others = std::count_if(repeated.begin(), repeated.end(),
                                     [&](double other) { return other != *middle; });
  return others >= kFewestDifferences ? value : Array();
}

}  // namespace

Array expected_values(const Problem& problem, const Model& model, const Scores& scores,
                      const std::vector<Index>& places) {
  const Index n = problem.size(kRows);
  Array out(places.size());
  if (problem.likelihood) {
    const Predict predict = predictions(scores.rows, model.columns, noise_factors(model, scores));
    problem.likelihood->read(
        predict, problem.seen.pieces(0), false, [&](Index, const WorkingRun& cells) {
          const Index first = cells.run.first + cells.run.column * n;
          auto place = std::lower_bound(places.begin(), places.end(), first);
          for (; place != places.end() && *place < first + cells.run.count; ++place) {
            out[place - places.begin()] = cells.expected[*place - first];
          }
        });
  }
  for (Index at = 0; at < out.size(); ++at) {
    const Index j = places[at] / n;
    if (!problem.likelihood)
      out[at] = scores.rows.mean.row(places[at] % n).dot(model.columns.mean.row(j));
    out[at] = problem.standardised.to_data(j, out[at]);
  }
  return out;
}

SubjectValues subject_values(const DataView& x, const std::vector<int>& subject) {
  const Index subjects = *std::max_element(subject.begin(), subject.end()) + 1;
  SubjectValues out{{}, Matrix(subjects, x.cols())};
  for (int j = 0; j < x.cols(); ++j) {
    const Array value = constant_values(x.col(j).data(), subject, subjects);
    if (value.size() == 0) continue;
    out.values.col(static_cast<Index>(out.columns.size())) = value;
    out.columns.push_back(j);
  }
  out.values.conservativeResize(Eigen::NoChange, static_cast<Index>(out.columns.size()));
  return out;
}

}  // namespace hetpca
