#include "core/fit/factor_priors.h"

#include <cmath>

#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// A column counts as being in small units below this share of the average variance.
constexpr double kSmallUnits = 0.25;
/// Newton's step for the exponent overshoots when one column outweighs the others.
constexpr double kLongestStep = 0.5;

Matrix from_eigen(const Matrix& vectors, const Array& values) {
  return product(vectors * values.matrix().asDiagonal(), vectors.transpose());
}

}  // namespace

// In the basis where the scores' moment is I and the loadings' is diag(m): P = 1 and S = m. If m
// is below the floor, P S is held there, and d (m / floor) P^2 + (n - d) P - n = 0.
void FactorPriors::update(const std::array<Moments, 2>& moment, const Pattern& pattern) {
  const auto n = static_cast<double>(pattern.size(kRows));
  const auto d = static_cast<double>(pattern.size(kColumns));
  const Matrix root = cholesky(moment[kRows].total() / n);
  const Eigenpairs pairs =
      symmetric_eigen(cross_product(root, product(moment[kColumns].total() / d, root)));
  Array scores = Array::Ones(root.rows());
  Array loadings = pairs.values;
  for (Index c = 0; c < scores.size(); ++c) {
    if (loadings[c] >= floor) continue;
    const double a = d * std::max(loadings[c] / floor, 1e-3);
    scores[c] = (d - n + std::sqrt(square(n - d) + 4 * a * n)) / (2 * a);
    loadings[c] = floor / scores[c];
  }
  side[kRows].precision =
      from_eigen(cross_product(lower_inverse(root), pairs.vectors), scores.inverse());
  side[kColumns].precision = from_eigen(product(root, pairs.vectors), loadings.inverse());
  log_determinant = n * scores.log().sum() + d * loadings.log().sum() +
                    2 * (n - d) * root.diagonal().array().log().sum();
}

double FactorPriors::deviance(const std::array<Moments, 2>& moment) const {
  double sum = log_determinant;
  for (const Side s : kSides) sum += side[s].precision.cwiseProduct(moment[s].total()).sum();
  return sum;
}

// A column's f' S^-1 f / s is a sum of as many squares as its data determine, so this is a gamma
// regression of the one on the log variance, weighted by the other (MacKay, 1992).
void FactorPriors::update_exponent(const Posterior& loadings, const Array& log_variance) {
  const VectorPrior& prior = side[kColumns];
  const Index d = log_variance.size();
  const Index k = prior.precision.rows();
  const auto f = loadings.mean.topLeftCorner(d, k);
  const Array squares =
      product(f, prior.precision).cwiseProduct(f).rowwise().sum().array() * prior.weight.head(d);
  const Array dof =
      (loadings.absorbed.head(d) - static_cast<double>(loadings.mean.cols() - k)).max(0.0);
  if (k == 0 || !(squares.sum() > 0 && dof.sum() > 0)) return;
  const auto mean = [&](const Array& w) { return (w * log_variance).sum() / w.sum(); };
  const auto spread = [&](const Array& w) {
    return (w * (log_variance - mean(w)).square()).sum() / w.sum();
  };
  const double curvature = std::max(spread(squares), spread(dof));
  // Columns of one variance, as after scaling, say nothing of the exponent.
  if (curvature < 1e-6) return;
  const double step = (mean(squares) - mean(dof)) / curvature;
  set_exponent(std::clamp(exponent + std::clamp(step, -kLongestStep, kLongestStep), 0.0, 1.0),
               log_variance);
}

void FactorPriors::set_exponent(double value, const Array& log_variance) {
  exponent = value;
  side[kColumns].weight = pad(exps(-exponent * (log_variance - log_variance.mean())), 1);
}

// The threshold of Baik, Ben Arous and Peche, 1 / sqrt(n d), with each line counted by the square
// of the information in its cells.
double weakest_component(const Pattern& pattern, const std::array<Array, 2>& variance,
                         const Array& loading_weight) {
  const Index n = pattern.size(kRows);
  const Index d = pattern.size(kColumns);
  const Vector rows = pattern.counts(kRows) / variance[kRows].head(n);
  const Vector columns = pattern.counts(kColumns) / (variance[kColumns] * loading_weight).head(d);
  return pattern.observed() / (rows.norm() * columns.norm());
}

Array steady_logs(const Array& variance, const Array& count) {
  const Array value = logs(variance);
  const Array error = 2 / (count - 1) * (1 + 1.5 / (count - 1));
  const double mean = (value / error).sum() / error.inverse().sum();
  const double spread = std::max(((value - mean).square() - error).mean(), 0.0);
  return mean + (value - mean) * spread / (spread + error);
}

Array rarity(const Pattern& pattern, Index unknowns) {
  const Array& count = pattern.counts(kColumns);
  return (2 * static_cast<double>(unknowns) / count).square().min(1.0) *
         (1 - count / static_cast<double>(pattern.size(kRows)));
}

Array shared_noise_weight(const Array& variance, const Array& rarity) {
  return pad(exps(-rarity * logs((variance / (kSmallUnits * variance.mean())).min(1.0))), 1);
}

}  // namespace hetpca
