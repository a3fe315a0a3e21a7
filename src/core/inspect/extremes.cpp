#include "core/inspect/extremes.h"

#include <cmath>

#include "core/data/cells.h"
#include "core/numeric/products.h"

namespace hetpca {
namespace {

/// A cell is far out beyond this many robust standard deviations, and further when these rest on
/// few values.
constexpr double kFar = 5;
constexpr double kFewValues = 8;
/// Among the logarithms, this far will do.
constexpr double kFarInLogs = 4;

/// A row that has over this share of its cells this far out is odd as a whole, and not wild.
constexpr double kUnusual = 3;
constexpr double kMostUnusualShare = 0.25;

/// How far out a column's sound values reach, in robust standard deviations.
struct Reach {
  explicit Reach(std::vector<double> values) : scale(robust_scale(values)) {
    const auto count = static_cast<double>(values.size());
    const double widening = 1 + kFewValues / count;
    far = skewed = kFar * widening;
    const double highest = *std::max_element(values.begin(), values.end());
    if (!(highest > scale.median + far * scale.spread)) return;
    std::vector<double> logs;
    double negative = 0;
    for (const double value : values) {
      if (value > 0) logs.push_back(std::log(value));
      negative += value < 0 ? 1 : 0;
    }
    // A column that is negative in its body has no logarithms to be normal in.
    if (logs.empty() || negative > count / 10) return;
    const RobustScale logged = robust_scale(logs);
    const double top = std::exp(logged.median + kFarInLogs * widening * logged.spread);
    skewed = std::max(far, (top - scale.median) / scale.spread);
  }

  /// 0 in the gaps.
  Array z(const double* cells, Index count) const {
    const Eigen::Map<const Array> values(cells, count);
    return values.isNaN().select(0, (values - scale.median) / std::max(scale.spread, 1e-300));
  }
  Array wild_squares(const Array& z) const {
    return (z < -far || z > skewed).select(z.square(), 0);
  }

  RobustScale scale;
  /// In either direction, and upwards if skew is allowed for.
  double far, skewed;
};

}  // namespace

FarCells far_cells(const Source& source, const std::vector<Index>& columns, Team& team) {
  const Array zero = Array::Zero(static_cast<Index>(columns.size()));
  FarCells out{zero, zero, zero, zero};
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    const std::vector<double> values = source.values(columns[c]);
    const Reach reach(values);
    const Array z = reach.z(values.data(), static_cast<Index>(values.size()));
    Index farthest = 0;
    z.abs().maxCoeff(&farthest);
    out.count[c] = static_cast<double>((z.abs() > reach.far).count());
    out.share[c] = (z.abs() > reach.far).select(z.square(), 0).sum() / z.square().sum();
    out.wild_share[c] = reach.wild_squares(z).sum() / z.square().sum();
    out.farthest[c] = values[farthest];
  });
  return out;
}

double wild_burden(const DataView& x) {
  Matrix shares(x.rows(), x.cols());
  Array unusual = Array::Zero(x.rows());
  const auto source = dense_source(Table(x));
  for (Index j = 0; j < x.cols(); ++j) {
    const Reach reach(source->values(j));
    const Array z = reach.z(x.col(j).data(), x.rows());
    shares.col(j) = reach.wild_squares(z) / z.square().sum();
    unusual += (z.abs() > kUnusual).cast<double>();
  }
  const double most = std::max(1.0, kMostUnusualShare * static_cast<double>(x.cols()));
  return (unusual <= most).select(shares.rowwise().mean().array(), 0).sum();
}

Isolation isolation_of(double value, const Source& source, const std::vector<Index>& columns,
                       Team& team) {
  const Array zero = Array::Zero(static_cast<Index>(columns.size()));
  Isolation out{zero, zero + kInfinity, zero + kInfinity, zero};
  team.for_each(zero.size(), [&](Index c, int /*worker*/) {
    double count = 0;
    double nearest = kInfinity;
    double second = kInfinity;
    double farthest = 0;
    for (const double cell : source.values(columns[c])) {
      const double distance = std::abs(cell - value);
      count += distance == 0 ? 1 : 0;
      if (distance == 0 || distance == nearest) continue;
      second = std::min(second, std::max(nearest, distance));
      nearest = std::min(nearest, distance);
      farthest = std::max(farthest, distance);
    }
    out.count[c] = count;
    out.nearest[c] = nearest;
    out.second[c] = second;
    out.farthest[c] = farthest;
  });
  return out;
}

// The prediction is the sum of the other columns, each times its correlation with this one. Cells
// that hold the value count as gaps throughout, since codes often share their rows.
Array placed_at_end(double value, const DataView& x, const std::vector<Index>& columns) {
  Matrix z = (x.array() == value).select(kNaN, x);
  Array side(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    const Description rest = describe(z.col(j).data(), x.rows());
    const Array scaled = (z.col(j).array() - rest.mean) / rest.spread;
    z.col(j) = scaled.isFinite().select(scaled, 0);
    side[j] = value > rest.mean ? 1 : -1;
  }
  return Array::NullaryExpr(static_cast<Index>(columns.size()), [&](Index c) {
    const Index j = columns[c];
    Matrix correlation = cross_product(z, z.col(j));
    correlation(j, 0) = 0;
    const Array predicted = product(z, correlation);
    const auto holds = x.col(j).array() == value;
    const auto count = static_cast<double>(holds.count());
    const Array rest = holds.select(kNaN, predicted);
    const Description others = describe(rest.data(), x.rows());
    const double shift = holds.select(predicted, 0).sum() / count - others.mean;
    return count > 0 && others.spread > 0 ? side[j] * shift / others.spread : 0.0;
  });
}

Matrix level_counts(const Source& source, const std::vector<Index>& columns,
                    const std::vector<int>& level, Team& team) {
  Standardised picked = unchanged_columns(source.size(kColumns));
  picked.columns = columns;
  Cells cells(source.lay_out(picked, Walk::none, team), team);
  Matrix member =
      Matrix::Zero(cells.size(kRows), *std::max_element(level.begin(), level.end()) + 1);
  for (Index i = 0; i < member.rows(); ++i) member(i, level[i]) = 1;
  return cells.times(kColumns, member, kMarks);
}

double tied_above(double floor, const DataView& x) {
  Array least = Array::Constant(x.rows(), kInfinity);
  Array ties = Array::Zero(x.rows());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double cell = x(i, j);
      if (cell == least[i]) {
        ++ties[i];
      } else if (cell > floor && cell < least[i]) {
        least[i] = cell;
        ties[i] = 0;
      }
    }
  }
  return static_cast<double>((ties > 0).count()) / static_cast<double>(x.rows());
}

Array whole_levels(const DataView& x, const std::vector<Index>& columns, std::size_t most) {
  return Array::NullaryExpr(static_cast<Index>(columns.size()), [&](Index c) {
    std::vector<double> levels;
    for (Index i = 0; i < x.rows() && levels.size() < most; ++i) {
      const double value = x(i, columns[c]);
      if (std::isnan(value) || std::count(levels.begin(), levels.end(), value) > 0) continue;
      if (value != std::round(value)) return 0.0;
      levels.push_back(value);
    }
    return static_cast<double>(levels.size());
  });
}

}  // namespace hetpca
