#include "core/family/spreads.h"

#include <cmath>

#include "core/data/cells.h"
#include "core/numeric/normal_tail.h"

namespace hetpca {
namespace {

/// An error of this many times its column's spread, and usual error, leaves 1% of the weight.
constexpr double kUselessError = 10;
constexpr int kMostCensoredSteps = 200;
/// The scale only sets the units of the fit.
constexpr double kCensoredTolerance = 1e-6;

/// Maximum likelihood for a normal column, by EM. `limits` are those of its gaps, in units of the
/// first guess about the seen values' mean, with `times` gaps at each. `squares` is those values'
/// sum of squares.
std::array<double, 2> censored_moments(const Array& limits, const Array& times, double seen,
                                       double squares, const NormalTail& normal) {
  const Index count = limits.size();
  const double all = seen + times.sum();
  Array t = Array::Zero(round_up(count, 8));
  Array chance = t;
  Array lambda = t;
  double mean = 0;
  double spread = 1;
  for (int step = 0; step < kMostCensoredSteps; ++step) {
    t.head(count) = (limits - mean) / spread;
    normal.at(t.data(), t.size(), chance.data(), lambda.data());
    const double first = -(times * lambda.head(count)).sum();
    const double second = (times * (1 - t * lambda).head(count)).sum();
    const double shift = (spread * first - seen * mean) / all;
    const double variance = (squares + seen * square(mean) + square(spread) * second) / all;
    const double next = std::sqrt((variance - square(shift)) * all / (all - 1));
    const double moved = std::abs(shift) + std::abs(next - spread);
    mean += shift;
    spread = next;
    if (moved < kCensoredTolerance) break;
  }
  return {mean, spread};
}

/// The finite columns that pass `is_wanted`.
template <class Test>
std::vector<Index> finite_columns(const ColumnSummary& summary, const Test& is_wanted) {
  std::vector<Index> out;
  for (Index j = 0; j < summary.count.size(); ++j) {
    if (is_wanted(j) && summary.high[j] - summary.low[j] < kInfinity) out.push_back(j);
  }
  return out;
}

}  // namespace

ColumnSummary trimmed_summary(const Source& source, const Array& reach, ColumnSummary summary,
                              Team& team) {
  const std::vector<Index> columns = finite_columns(
      summary, [&](Index j) { return reach[j] < kInfinity && summary.spread[j] > 0; });
  source.visit_values(columns, team, [&](Index c, std::vector<double>& values) {
    const Index j = columns[c];
    const RobustScale scale = robust_scale(values);
    for (double& value : values) {
      if (std::abs(value - scale.median) > reach[j] * scale.spread) value = kNaN;
    }
    const Description trimmed = describe(values.data(), static_cast<Index>(values.size()));
    if (trimmed.spread == 0) return;
    summary.mean[j] = trimmed.mean;
    summary.spread[j] = trimmed.spread;
  });
  return summary;
}

// The divisor is that of cov.wt(): sum w - sum w^2 / sum w.
ColumnSummary weighted_summary(const Dataset& data, const Array& reach, ColumnSummary summary,
                               Team& team) {
  const Standardised units{finite_columns(summary, [&](Index j) { return summary.spread[j] > 0; }),
                           summary.mean, summary.spread, 1};
  if (units.columns.empty()) return summary;
  const bool trims = (reach < kInfinity).any();
  Cells all(data.source->lay_out(units, trims ? Walk::values : Walk::none, team), team);
  // Each value within reach is raised to this power, and the others become 0.
  const auto within_reach = [&](int power) {
    return all.mapped([&, power](const Run& run) {
      Eigen::Map<Array> z(run.values, run.count);
      z = (z.abs() <= reach[units.columns[run.column]]).select(power * z + (1 - power), 0 * z);
    });
  };
  Matrix weight(all.size(kRows), 2);
  weight.col(0) = Eigen::Map<const Vector>(data.weight.data(), weight.rows());
  weight.col(1) = weight.col(0).cwiseAbs2();
  const Matrix counted =
      trims ? within_reach(0).times(kColumns, weight) : all.times(kColumns, weight, kMarks);
  Cells cells = trims ? within_reach(1) : all;
  const Vector first = cells.times(kColumns, weight.col(0));
  const Vector second = cells.times(kColumns, weight.col(0), kSquares);
  for (Index c = 0; c < first.size(); ++c) {
    const Index j = units.columns[c];
    const double mean = first[c] / counted(c, 0);
    const double variance =
        (second[c] - mean * first[c]) / (counted(c, 0) - counted(c, 1) / counted(c, 0));
    if (!(variance > 0 && variance < kInfinity)) continue;
    summary.mean[j] += summary.spread[j] * mean;
    summary.spread[j] *= std::sqrt(variance);
  }
  return summary;
}

ColumnSummary censored_summary(const Dataset& data, ColumnSummary summary, Team& team) {
  Standardised units = unchanged_columns(summary.count.size());
  const auto n = static_cast<double>(data.source->size(kRows));
  units.columns = finite_columns(
      summary, [&](Index j) { return summary.count[j] >= 2 && summary.count[j] < n; });
  if (units.columns.empty()) return summary;
  // By column: each limit of a gap, and then how many gaps in a row have it.
  std::vector<std::vector<double>> tallies(units.columns.size());
  Cells(data.source->lay_out(units, Walk::cells, team), team).walk(1, [&](Index, const Run& run) {
    double limits[kRun];
    data.limit.read_beside(run, units.columns[run.column], kNaN, limits);
    std::vector<double>& tally = tallies[run.column];
    for (Index t = 0; t < run.count; ++t) {
      if (!(std::isnan(run.values[t]) && limits[t] < kInfinity)) continue;
      if (tally.empty() || tally.end()[-2] != limits[t]) tally.insert(tally.end(), {limits[t], 0});
      ++tally.back();
    }
  });
  const NormalTail normal;
  team.for_each(static_cast<Index>(tallies.size()), [&](Index c, int /*worker*/) {
    const Index j = units.columns[c];
    if (tallies[c].empty()) return;
    const DataView tally(tallies[c].data(), 2, static_cast<Index>(tallies[c].size()) / 2);
    const Array below = tally.row(0).array() - summary.mean[j];
    const Array times = tally.row(1);
    const double guess = std::max(summary.spread[j], -(times * below).sum() / times.sum());
    if (!(guess > 0)) return;
    const double squares = square(summary.spread[j] / guess) * (summary.count[j] - 1);
    const auto [mean, spread] =
        censored_moments(below / guess, times, summary.count[j], squares, normal);
    summary.mean[j] += guess * mean;
    summary.spread[j] = guess * spread;
  });
  return summary;
}

std::vector<Index> useless_values(const PairedColumns& with_errors) {
  const auto& [x, errors, start] = with_errors;
  std::vector<Index> out;
  for (std::size_t j = 0; j + 1 < start.size(); ++j) {
    std::vector<double> values;
    std::vector<double> theirs;
    for (Index i = start[j]; i < start[j + 1]; ++i) {
      if (std::isnan(x[i])) continue;
      values.push_back(x[i]);
      theirs.push_back(errors[i]);
    }
    if (values.empty()) continue;
    const double usual = robust_scale(theirs).median;
    if (*std::max_element(theirs.begin(), theirs.end()) <= kUselessError * usual) continue;
    const double most = kUselessError * std::max(robust_scale(values).spread, usual);
    for (Index i = start[j]; i < start[j + 1] && most > 0; ++i) {
      if (errors[i] > most && !std::isnan(x[i])) out.push_back(i);
    }
  }
  return out;
}

std::vector<Index> mostly_below(const PairedColumns& with_limits) {
  const std::vector<Index>& start = with_limits.start;
  std::vector<Index> out;
  for (Index j = 0; j + 1 < static_cast<Index>(start.size()); ++j) {
    const Eigen::Map<const Array> values(with_limits.values + start[j], start[j + 1] - start[j]);
    const Eigen::Map<const Array> limits(with_limits.beside + start[j], values.size());
    if ((values < limits && limits < kInfinity).count() > (values >= limits).count())
      out.push_back(j);
  }
  return out;
}

}  // namespace hetpca
