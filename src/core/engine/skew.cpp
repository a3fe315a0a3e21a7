#include <cmath>

#include "core/engine/flipping.h"
#include "core/engine/null_copies.h"
#include "core/fit/start.h"

namespace hetpca {
namespace {

/// The false component is held to this share of the least that can be detected, sqrt(d / n).
constexpr double kSkewAllowed = 0.05;

}  // namespace

// A row's fitted variance rises with its own cells. With skewed noise that correlates the weighted
// cells, by an eigenvalue of sum(skew^2) q / (cells + strength)^2, and flipped copies lack it.
double strength_against_skew(const Problem& problem, const EmState& state) {
  const Cells residual = flippable(problem.evened(residual_of(problem.cells, state)));
  const Index pieces = residual.pieces(4);
  LineSums powers(residual, kColumns, pieces, 4);
  residual.walk(pieces, [&](Index piece, const Run& run) {
    Eigen::Array4d sums = Eigen::Array4d::Zero();
    for (Index t = 0; t < run.count; ++t) {
      const double r = run.values[t] >= -kInfinity ? run.values[t] : 0;
      sums += Eigen::Array4d(r, r * r, r * r * r, square(r * r * r));
    }
    powers.of(piece).row(run.column) += sums.matrix().transpose();
  });
  const Matrix total = powers.total();
  const Array& count = residual.pattern().counts(kColumns);
  const Array mean = total.col(0).array() / count;
  const Array second = (total.col(1).array() - count * mean.square()).max(1e-100);
  const Array third = total.col(2).array() - 3 * mean * second - count * mean.cube();
  const double skew = (count * (third.square() - total.col(3).array()) / second.cube()).sum();
  const auto n = static_cast<double>(problem.size(kRows));
  const auto d = static_cast<double>(problem.size(kColumns));
  const double q = residual.pattern().density();
  return std::sqrt(std::max(skew, 0.0) * q * std::sqrt(n / d) / kSkewAllowed) - q * d;
}

}  // namespace hetpca
