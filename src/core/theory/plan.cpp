#include "core/theory/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/numeric/elementary.h"
#include "core/theory/recovery.h"

namespace hetpca {
namespace {

/// Ratios and amplitudes are searched over this many powers of e on either side of their unit.
constexpr double kLogRange = 100;

double solve_on_log_scale(const std::function<double(double)>& shortfall, double unit) {
  const auto f = [&](double x) { return shortfall(unit * std::exp(x)); };
  if (f(kLogRange) < 0) return kNaN;
  if (f(-kLogRange) >= 0) return 0;
  return unit * std::exp(increasing_root(f, -kLogRange, kLogRange));
}

/// With optimal weights, recovery x is reached when sum n worth(x) >= d, for
/// worth = S (1 - x) / (1 / S + x) and S = theta^2 q / sigma^2.
Array worth(const Sources& sources, double theta, double x) {
  const Array snr = (theta / sources.sigma).square().min(1e100) * (1 - sources.missing);
  return (sources.missing < 1 && snr > 0).select(snr * (1 - x) / (1 / snr + x), 0.0);
}

/// Buys sources in order of worth per cost, which is best when samples can be divided.
Array buy_greedily(const Sources& sources, const Array& worths, const Array& limit, double budget,
                   bool whole) {
  std::vector<Index> order(worths.size());
  std::iota(order.begin(), order.end(), 0);
  const Array value = worths / sources.cost;
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return value[a] > value[b]; });
  Array rows = Array::Zero(worths.size());
  const double slack = 1e-12 * budget;  // so that 0.3 buys three samples at 0.1
  for (const Index l : order) {
    if (worths[l] == 0) continue;
    rows[l] = std::max(0.0, std::min(limit[l], (budget + slack) / sources.cost[l]));
    if (whole) rows[l] = std::floor(rows[l]);
    budget -= rows[l] * sources.cost[l];
  }
  return rows;
}

/// Rounding down leaves money over, so also try a few samples fewer from each source in turn.
Array buy_whole_samples(const Sources& sources, const Array& worths, double budget) {
  constexpr int kMostGivenUp = 50;
  const Array rounded = buy_greedily(sources, worths, sources.available, budget, true);
  Array best = rounded;
  for (Index l = 0; l < rounded.size(); ++l) {
    Array limit = sources.available;
    for (int fewer = 1; fewer <= kMostGivenUp && fewer <= rounded[l]; ++fewer) {
      limit[l] = rounded[l] - fewer;
      const Array rows = buy_greedily(sources, worths, limit, budget, true);
      if ((rows * worths).sum() > (best * worths).sum()) best = rows;
    }
  }
  return best;
}

}  // namespace

double solve_for(Unknown unknown, double target, double ratio, double theta, Groups groups) {
  const auto shortfall = [&](double c, double amplitude) {
    return predict_recovery(c, amplitude, groups).recovery - target;
  };
  if (unknown == Unknown::ratio) {
    return solve_on_log_scale([&](double c) { return shortfall(c, theta); }, 1);
  }
  if (unknown == Unknown::theta) {
    const double unit = groups.sigma.maxCoeff();
    return solve_on_log_scale([&](double x) { return shortfall(ratio, x); }, unit > 0 ? unit : 1);
  }
  const auto at_observed = [&](double observed) {
    groups.missing.setConstant(1 - observed);
    return shortfall(ratio, theta);
  };
  return at_observed(1) < 0 ? kNaN : 1 - increasing_root(at_observed, 0, 1);
}

// fitted^2 = theta^2 (1 + 1 / (c sum p S^2 / (1 + S))), for S = theta^2 q / sigma^2. Iterating from
// above falls to the largest root.
double deflated_theta(double fitted, double ratio, const Groups& groups) {
  const Array fitted_snr = (fitted / groups.sigma).square().min(1e100) * (1 - groups.missing);
  double kept = 1;
  for (int step = 0; step < 1000 && kept > 0; ++step) {
    const Array snr = kept * fitted_snr;
    kept = 1 - kept / (ratio * (groups.share * snr.square() / (1 + snr)).sum());
  }
  return kept > 0 ? fitted * std::sqrt(kept) : 0;
}

double purchase_recovery(const Sources& sources, const Array& rows, double d, double theta) {
  const double n = rows.sum();
  if (n == 0) return 0;
  const Groups groups{rows / n, sources.sigma, sources.missing, Weighting::optimal, {}};
  return predict_recovery(n / d, theta, groups).recovery;
}

Array best_purchase(const Sources& sources, double budget, double d, double theta) {
  // For a fixed recovery the choice is a knapsack, so search for the highest one within reach.
  const auto purchase = [&](const Array& worths, bool whole) {
    return whole ? buy_whole_samples(sources, worths, budget)
                 : buy_greedily(sources, worths, sources.available, budget, false);
  };
  const double reachable = increasing_root(
      [&](double x) {
        const Array worths = worth(sources, theta, x);
        return d - (purchase(worths, false) * worths).sum();
      },
      0, 1 - 1e-12);
  const Array first = purchase(worth(sources, theta, reachable), true);
  const double reached = purchase_recovery(sources, first, d, theta);
  const Array second = purchase(worth(sources, theta, std::min(reached, reachable)), true);
  return purchase_recovery(sources, second, d, theta) > reached ? second : first;
}

// A sample is worth S^2 / (1 + S x)^power: a power of 1 against the noise, at recovery x, and of 2
// against mixing, where a clean sample's score is as good as known.
Matrix candidate_purchases(const Sources& sources, double budget, const Array& theta) {
  constexpr std::array<std::array<double, 2>, 7> kShapes{
      {{0, 1}, {0.3, 1}, {0.6, 1}, {1, 1}, {1, 1.5}, {1, 2}, {1e3, 2}}};
  Matrix purchases(sources.cost.size(), theta.size() * static_cast<Index>(kShapes.size()));
  Index column = 0;
  for (Index c = 0; c < theta.size(); ++c) {
    const Array snr = (theta[c] / sources.sigma).square().min(1e100) * (1 - sources.missing);
    for (const auto& [x, power] : kShapes) {
      const Array worths = (snr > 0).select(snr.square() / (1 + snr * x).pow(power), 0.0);
      purchases.col(column++) = buy_whole_samples(sources, worths, budget);
    }
  }
  return purchases;
}

}  // namespace hetpca
