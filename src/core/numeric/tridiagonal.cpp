#include "core/numeric/tridiagonal.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hetpca {

void Tridiagonal::clear() {
  diagonal_.clear();
  coupling_.clear();
  bound_ = 0;
}

void Tridiagonal::append(double diagonal, double coupling) {
  const double before = coupling_.empty() ? 0 : coupling_.back();
  bound_ = std::max(bound_, before + diagonal + coupling);  // Gershgorin
  diagonal_.push_back(diagonal);
  coupling_.push_back(coupling);
}

// Factors shift I - T and gives Laguerre's step down towards the top eigenvalue, which it cannot
// pass. Negative when rounding has put the shift below that eigenvalue.
double Tridiagonal::laguerre_step(double shift) {
  double inverse = 0;  // 1 / p, p' / p and p'' / p for the latest pivot p
  double slope = 0;
  double bend = 0;
  double first = 0;  // sums of 1 / (shift - eigenvalue) and of its square
  double second = 0;
  for (std::size_t i = 0; i < diagonal_.size(); ++i) {
    const double eliminated = i == 0 ? 0 : coupling_[i - 1] * coupling_[i - 1] * inverse;
    const double pivot = shift - diagonal_[i] - eliminated;
    if (pivot <= 0) return -1;
    inverse = inverse_pivot_[i] = 1 / pivot;
    bend = eliminated * (bend - 2 * slope * slope) * inverse;
    slope = (1 + eliminated * slope) * inverse;
    first += slope;
    second += slope * slope - bend;
  }
  const auto t = static_cast<double>(diagonal_.size());
  return t / (first + std::sqrt(std::max(0.0, (t - 1) * (t * second - first * first))));
}

// The top eigenvector is positive, so every sum here has terms of one sign.
void Tridiagonal::inverse_iteration() {
  const std::size_t t = vector_.size();
  for (std::size_t i = 1; i < t; ++i) {
    vector_[i] += coupling_[i - 1] * inverse_pivot_[i - 1] * vector_[i - 1];
  }
  double after = 0;
  for (std::size_t i = t; i-- > 0;) {
    after = vector_[i] = (vector_[i] + coupling_[i] * after) * inverse_pivot_[i];
  }
  const double scale =
      1 / std::sqrt(std::inner_product(vector_.begin(), vector_.end(), vector_.begin(), 0.0));
  for (double& entry : vector_) entry *= scale;
}

void Tridiagonal::solve() {
  vector_.assign(diagonal_.size(), 1.0);
  value_ = diagonal_[0];
  if (diagonal_.size() == 1) return;
  inverse_pivot_.resize(diagonal_.size());
  double safe = bound_ * (1 + 1e-9);
  double shift = safe;
  for (int attempt = 0; attempt < 200; ++attempt) {
    const double step = laguerre_step(shift);
    if (step < 0) {
      shift = (shift + safe) / 2;
      continue;
    }
    value_ = shift - step;
    if (step < 1e-9 * shift) break;
    safe = shift;
    shift = value_ * (1 + 1e-13);
  }
  inverse_iteration();
  inverse_iteration();
}

}  // namespace hetpca
