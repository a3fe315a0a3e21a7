#include "core/simulate/reduced.h"

#include <algorithm>
#include <cmath>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Only near or below the threshold, with more than about 1e5 columns, does Lanczos need more.
constexpr Index kMostSteps = 400;

/// Direction b has (b + 1) * groups coordinates and zeros after them.
HETPCA_INLINE void remove_directions(const double* basis, Index stride, Index vectors, Index groups,
                                     double* x) {
  for (Index b = round_up(vectors, 4); b > 0; b -= 4) {
    remove_four(basis + (b - 4) * stride, stride, x, round_up(b * groups, 4));
  }
}

/// out = a * b, entry by entry; returns |out|^2.
HETPCA_INLINE double multiply(const double* a, const double* b, double* out, Index count) {
  Double4 sum{};
  for (Index i = 0; i < count; i += 4) {
    const Double4 value = *lanes(a + i) * *lanes(b + i);
    *lanes(out + i) = value;
    sum += value * value;
  }
  return total(sum);
}

}  // namespace

void ReducedSampler::reserve(Index steps) {
  const Index stride = round_up(steps + 1, 4) * groups_;
  if (stride > stride_) {
    const Index wider = round_up(2 * steps + 2, 4) * groups_;
    std::vector<double> basis(wider * wider / groups_);
    for (Index b = 0; b * groups_ < stride_; ++b) {
      std::copy_n(&basis_[b * stride_], stride_, &basis[b * wider]);
    }
    basis_.swap(basis);
    stride_ = wider;
    level_.resize(wider);
    image_.resize(wider);
    draws_.resize(wider);
    work_.resize(wider);
  }
  std::copy_n(level_.begin(), groups_, &level_[steps * groups_]);
  // Directions are removed four at a time, so those not yet found must be zero.
  if (steps % 4 == 1) {
    for (Index b = steps - 1; b < steps + 3; ++b) {
      std::fill_n(&basis_[b * stride_], (steps + 3) * groups_, 0.0);
    }
  }
}

void ReducedSampler::begin(const Scenario& scenario, Stream& stream) {
  const double theta = scenario.theta[0];
  std::vector<double> levels;
  std::vector<double> spreads;
  rows_.clear();
  unit_ = 0;
  for (Index l = 0; l < scenario.rows.size(); ++l) {
    const double root_weight = std::sqrt(scenario.weight(l, 0));
    if (scenario.rows[l] == 0 || root_weight == 0) continue;
    rows_.push_back(scenario.rows[l]);
    levels.push_back(root_weight * scenario.sigma[l]);
    spreads.push_back(root_weight * std::hypot(scenario.sigma[l], theta));
    unit_ = std::max(unit_, spreads.back());
  }
  if (unit_ == 0) return;
  if (groups_ != static_cast<Index>(rows_.size())) stride_ = 0;
  groups_ = static_cast<Index>(rows_.size());
  reserve(1);
  std::fill(image_.begin(), image_.end(), 0.0);
  for (Index l = 0; l < groups_; ++l) {
    level_[l] = levels[l] / unit_;
    image_[l] = spreads[l] / unit_ * stream.chi(rows_[l]);
  }
  projected_.clear();
}

// a = H y less its projection on the earlier directions, and q = a / |a|. Returns |a|, or 0 once
// the Krylov space is exhausted.
double ReducedSampler::next_direction(Index step) {
  const Index length = round_up(step, 4) * groups_;
  double* a = work_.data();
  double before = 0;
  double left = 0;
  vectorised([&] {
    before = multiply(level_.data(), image_.data(), a, length);
    double previous = before;
    if (step > 1) {
      const double* newest = &basis_[(step - 2) * stride_];
      const Index span = round_up(step - 1, 4) * groups_;
      const double along = dot(newest, a, span);
      add_scaled(-along, newest, a, span);
      previous -= along * along;
    }
    for (int pass = 0; pass < 3; ++pass) {
      remove_directions(basis_.data(), stride_, step - 1, groups_, a);
      left = dot(a, a, length);
      if (left > 0.5 * previous) break;
      previous = left;
    }
  });
  if (left <= 1e-20 * before) return 0;
  const double norm = std::sqrt(left);
  vectorised([&] { add_scaled(1 / norm, a, &basis_[(step - 1) * stride_], length); });
  return norm;
}

// y = H (r q + xi less its projection on all directions), where xi is standard normal in R^n.
double ReducedSampler::next_image(Index step, double radius, Stream& stream) {
  const Index known = step * groups_;
  stream.fill(Distribution::gaussian, draws_.data(), known);
  std::copy_n(draws_.begin(), known, image_.begin());
  for (Index l = 0; l < groups_; ++l) {
    const double unseen = rows_[l] - static_cast<double>(step);
    image_[known + l] = stream.chi(unseen);
    if (unseen >= 0) continue;
    for (auto t = static_cast<Index>(rows_[l]); t < step; ++t) image_[t * groups_ + l] = 0;
  }
  double* y = image_.data();
  double squared_length = 0;
  vectorised([&] {
    remove_directions(basis_.data(), stride_, step, groups_, y);
    add_scaled(radius, &basis_[(step - 1) * stride_], y, known);
    squared_length = multiply(level_.data(), y, y, round_up(known + groups_, 4));
  });
  return squared_length;
}

Outcome ReducedSampler::run(const Scenario& scenario, Stream& stream, Monitor& monitor) {
  begin(scenario, stream);
  if (unit_ == 0) return {0, 0};
  // A larger eigenvalue that is still hidden overlaps the start by about 1 / sqrt(d), and keeps the
  // residual above that share of its lead. The tolerance is far smaller.
  const double tolerance = 1e-4 / std::sqrt(scenario.d);
  double diagonal = dot(image_.data(), image_.data(), groups_);
  for (Index step = 1;; ++step) {
    reserve(step);
    const double radius = stream.chi(scenario.d - static_cast<double>(step));
    const double coupling = radius * next_direction(step);
    projected_.append(diagonal, coupling);
    const bool last = coupling == 0 || step == kMostSteps;
    if (last || step % 6 == 0) {
      if (step * groups_ > 256) monitor.check();
      projected_.solve();
      if (last || projected_.residual() <= tolerance * projected_.value()) break;
    }
    diagonal = next_image(step, radius, stream);
  }
  return {std::min(1.0, square(projected_.vector()[0])),
          projected_.value() / scenario.rows.sum() * unit_ * unit_};
}

}  // namespace hetpca
