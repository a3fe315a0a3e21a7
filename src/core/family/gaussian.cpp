#include "core/family/gaussian.h"

#include "core/family/spreads.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// In a robust fit, a value counts towards its column's scale within this many spreads.
constexpr double kTrim = 4.5;

/// A plain cell has weight 1, and a gap 0. Fitting takes mean_variance / noise of its degree of
/// freedom.
HETPCA_INLINE void read_gaussian(WorkingRun& cells) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const Double4 x = *lanes(cells.run.values + i);
    const Double4 mean = *lanes(cells.mean + i);
    const auto seen = x >= -kInfinity;
    const Double4 residual = seen ? x - mean : zero;
    const Double4 precision = 1 / *lanes(cells.noise + i);
    const Double4 kept = 1 - *lanes(cells.mean_variance + i) * precision;
    *lanes(cells.weight + i) = seen ? zero + 1 : zero;
    *lanes(cells.value + i) = seen ? x : zero;
    *lanes(cells.squares + i) = residual * residual;
    *lanes(cells.dof + i) = (seen & (kept > 0)) ? kept : zero;
    *lanes(cells.expected + i) = mean;
    if (cells.log_density == nullptr) continue;
    Double4 log = precision;
    take_log(log);
    log -= kLogTwoPi + (residual * residual + *lanes(cells.mean_variance + i)) * precision;
    *lanes(cells.log_density + i) = seen ? 0.5 * log : zero;
  }
}

class Gaussian : public CellModel {
 public:
  void read(WorkingRun& cells, Terms /*terms*/) const override {
    vectorised([&] { read_gaussian(cells); });
  }

  void bound(const WorkingRun& cells, const Bounds& out) const override {
    for (Index t = 0; t < cells.run.count; ++t) {
      if (cells.sound[t] >= 0.5) out.low[t] = out.high[t] = cells.run.values[t];
    }
  }
};

bool is_standardised(const Family& family) {
  return is_gaussian(family) || family.rescaled.scale != nullptr;
}

CellModels make_gaussian(const FamilyInput& input) {
  CellModels out = plain_gaussian(input);
  if (!input.data.error.empty()) out.push_back(known_errors(input));
  if (input.setting.robust) out.push_back(wild_cells(input));
  if (!input.data.limit.empty()) out.push_back(below_limits(input));
  if (input.setting.low_gaps) out.push_back(low_gaps(input));
  return out;
}

}  // namespace

const Family kGaussian("gaussian", make_gaussian, Walk::none);

CellModels plain_gaussian(const FamilyInput& /*input*/) {
  CellModels out;
  out.push_back(std::make_unique<Gaussian>());
  return out;
}

Walk walk_needed(const Dataset& data, const CellSetting& setting) {
  if (setting.low_gaps || !data.limit.empty()) return Walk::cells;
  Walk needed = setting.robust || !data.error.empty() ? Walk::values : Walk::none;
  for (const Family* family : setting.family) needed = std::max(needed, family->walk);
  return needed;
}

ColumnSummary summarise(const Dataset& data, const CellSetting& setting, Team& team) {
  ColumnSummary summary = data.source->summarise(team);
  Array reach = Array::Constant(summary.count.size(), kInfinity);
  for (Index j = 0; j < reach.size() && setting.robust; ++j) {
    if (is_gaussian(setting.family_of(j))) reach[j] = kTrim;
  }
  if (setting.robust) summary = trimmed_summary(*data.source, reach, summary, team);
  if (!data.weight.empty()) summary = weighted_summary(data, reach, summary, team);
  return data.limit.empty() ? summary : censored_summary(data, summary, team);
}

Standardised standardise(const Dataset& data, const ColumnSummary& summary, const Scaling& scaling,
                         const CellSetting& setting) {
  Standardised out{{}, scaling.fit_mean ? summary.mean : scaling.centre, scaling.scale, 1};
  Array size = Array::Zero(summary.count.size());
  for (Index j = 0; j < size.size(); ++j) {
    const double count = summary.count[j];
    if (count < 2) continue;
    // The root mean square about the centre, as base::scale() takes it.
    const double offset = summary.mean[j] - out.centre[j];
    double spread = offset == 0
                        ? summary.spread[j]
                        : std::hypot(summary.spread[j], offset * std::sqrt(count / (count - 1)));
    if (spread == 0) continue;
    const Family& family = setting.family_of(j);
    if (family.rescaled.scale != nullptr)
      out.scale[j] = family.rescaled.scale(summary.mean[j], spread);
    if (!is_standardised(family)) {
      out.centre[j] = 0;
      out.scale[j] = spread = 1;
    }
    if (std::isnan(out.scale[j])) out.scale[j] = spread;
    size[j] = spread / out.scale[j];
    out.columns.push_back(j);
  }
  // A constant column has nothing to be scaled by.
  out.scale = (out.scale.isNaN() && summary.count >= 2).select(1, out.scale);
  if (out.columns.empty()) return out;
  const auto is_full = [&](Index j) {
    return summary.count[j] == static_cast<double>(data.source->size(kRows));
  };
  out.is_known_complete = std::all_of(out.columns.begin(), out.columns.end(), is_full);
  const double largest = size.maxCoeff();
  out.unit = largest *
             std::sqrt((size / largest).square().sum() / static_cast<double>(out.columns.size()));
  return out;
}

}  // namespace hetpca
