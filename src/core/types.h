#ifndef HETPCA_CORE_TYPES_H
#define HETPCA_CORE_TYPES_H

#include <Eigen/Core>
#include <limits>

namespace hetpca {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Array = Eigen::ArrayXd;

/// The caller's n x d data, never copied or changed. NaN marks a missing cell.
using DataView = Eigen::Map<const Matrix>;

struct Range {
  Index first, count;

  Index end() const { return first + count; }
};

constexpr double kPi = 3.141592653589793;
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

constexpr Index divide_up(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return divide_up(value, step) * step; }
constexpr double square(double value) { return value * value; }

}  // namespace hetpca

#endif
