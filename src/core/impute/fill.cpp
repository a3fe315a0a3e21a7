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

// The largest expected indicator seldom picks a level that lies between two others. Instead, a
// level's share is multiplied by its density given the row, over its density given nothing. Scores
// of mean m and precision Q give it the log density (b + Q m)' (A + Q)^-1 (b + Q m) / 2, up to
// terms that cancel, for A = F'F / noise and b = F' level / noise.
Array level_odds(const Problem& problem, const Model& model, const Scores& scores, Index i,
                 Range levels) {
  const Index k = model.rank();
  const Standardised& standardised = problem.standardised;
  const MatrixRef loadings = model.loadings().middleRows(levels.first, levels.count);
  const Matrix weighted = loadings / (scores.row_variance[i] * model.column_variance[levels.first]);
  const Array share = Array::NullaryExpr(
      levels.count, [&](Index l) { return standardised.to_data(levels.first + l, 0); });
  const Array step = Array::NullaryExpr(
      levels.count, [&](Index l) { return standardised.multiplier(levels.first + l); });
  const Vector absent = -(share * step).matrix() -
                        product(model.coefficients().middleRows(levels.first, levels.count),
                                problem.design.row(i).transpose());
  const Matrix right = (step.matrix().asDiagonal() * weighted).transpose().colwise() +
                       cross_product(weighted, absent).col(0);
  const auto log_density = [&](const Matrix& precision, const Vector& mean) -> Array {
    const Matrix sum = right.colwise() + product(precision, mean).col(0);
    return sum.cwiseProduct(solve_positive(cross_product(loadings, weighted) + precision, sum))
               .colwise()
               .sum() /
           2;
  };
  const Covariances& covariance = scores.rows.covariance;
  const Matrix precision =
      solve_positive(covariance.matrix_of(covariance.entries.row(i)), Matrix::Identity(k, k));
  return share.log() + log_density(precision, scores.rows.mean.row(i).head(k)) -
         log_density(model.score_precision, Vector::Zero(k));
}

}  // namespace

void set_level_odds(const Problem& problem, const Model& model, const Scores& scores,
                    const std::vector<Index>& places, Array& values) {
  const Index n = problem.size(kRows);
  const auto first_in = [&](Index j) {
    return std::lower_bound(places.begin(), places.end(), j * n) - places.begin();
  };
  if (model.rank() == 0) return;
  const std::vector<Range>& factors = problem.factors;
  problem.cells.team().for_each(static_cast<Index>(factors.size()), [&](Index f, int /*worker*/) {
    const Index first = first_in(factors[f].first);
    const Index gaps = first_in(factors[f].first + 1) - first;
    for (Index gap = first; gap < first + gaps; ++gap) {
      const Array odds = level_odds(problem, model, scores, places[gap] % n, factors[f]);
      for (Index l = 0; l < odds.size(); ++l) values[gap + l * gaps] = odds[l];
    }
  });
}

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
