#include <cmath>

#include "core/engine/null_copies.h"

namespace hetpca {
namespace {

/// The false component is held to this share of the least that can be detected, sqrt(d / n).
constexpr double kSkewAllowed = 0.05;
/// A sample of n values shows about 1 / (1 + this / n) of its population's skew.
constexpr double kSkewShortfall = 10;

/// By column: the count, and the sums of the second and third powers about the mean, and of the
/// sixth.
struct Powers {
  Array count, second, third, sixth;
};

Powers column_powers(const Cells& cells) {
  const Index pieces = cells.pieces(4);
  LineSums powers(cells, kColumns, pieces, 4);
  cells.walk(pieces, [&](Index piece, const Run& run) {
    Eigen::Array4d sums = Eigen::Array4d::Zero();
    for (Index t = 0; t < run.count; ++t) {
      const double r = run.values[t] >= -kInfinity ? run.values[t] : 0;
      sums += Eigen::Array4d(r, r * r, r * r * r, square(r * r * r));
    }
    powers.of(piece).row(run.column) += sums.matrix().transpose();
  });
  const Matrix total = powers.total();
  const Array& count = cells.pattern().counts(kColumns);
  const Array mean = total.col(0).array() / count;
  const Array second = (total.col(1).array() - count * mean.square()).max(1e-100);
  return {count, second, total.col(2).array() - 3 * mean * second - count * mean.cube(),
          total.col(3)};
}

}  // namespace

// A line's fitted variance rises with its own cells. With skewed noise that correlates the weighted
// cells, and flipped copies lack it. The rows' variances make an eigenvalue of
// sum(skew^2) q / (cells + strength)^2. The columns' make 2 skew^2 q |a|^2 / (cells + strength)^2,
// where a is what centring leaves of a constant, in rows that were divided by their unequal noise.
std::array<double, 2> strengths_against_skew(const Cells& residual, const Array& row_variance) {
  const auto [count, second, third, sixth] = column_powers(residual);
  const auto n = static_cast<double>(row_variance.size());
  const auto d = static_cast<double>(count.size());
  const double q = residual.pattern().density();
  const double squares = (count * (third.square() - sixth) / second.cube()).sum();
  const double skew =
      (third * (count / second.cube()).sqrt() * (1 + kSkewShortfall / count)).mean();
  const double left = n - square(row_variance.rsqrt().sum()) / row_variance.inverse().sum();
  const auto strength = [&](double size, double lines, double cells) {
    return std::sqrt(std::max(size, 0.0) * q * std::sqrt(lines / cells) / kSkewAllowed) - q * cells;
  };
  return {strength(squares, n, d), strength(2 * square(skew) * left, d, n)};
}

}  // namespace hetpca
