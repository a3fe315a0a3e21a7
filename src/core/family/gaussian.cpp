#include "core/family/gaussian.h"

#include "core/family/spreads.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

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

CellModels make_gaussian(const FamilyInput& input) {
  CellModels out;
  out.push_back(std::make_unique<Gaussian>());
  if (!input.data.error.empty()) out.push_back(known_errors(input));
  if (input.setting.robust) out.push_back(wild_cells(input));
  if (!input.data.limit.empty()) out.push_back(below_limits(input));
  if (input.setting.low_gaps) out.push_back(low_gaps(input));
  return out;
}

}  // namespace

const Family kGaussian("gaussian", make_gaussian);

bool has_plain_cells(const Dataset& data, const CellSetting& setting) {
  return !setting.robust && !setting.low_gaps && data.error.empty() && data.limit.empty() &&
         std::all_of(setting.family.begin(), setting.family.end(),
                     [](const Family* family) { return is_gaussian(*family); });
}

ColumnSummary summarise(const Dataset& data, const CellSetting& setting, Team& team) {
  ColumnSummary summary = data.source->summarise(team);
  if (setting.robust) summary = trimmed_summary(*data.source, summary, team);
  return data.limit.empty() ? summary : censored_summary(*data.source, data.limit, summary, team);
}

Standardised standardise(const ColumnSummary& summary, const Scaling& scaling,
                         const CellSetting& setting) {
  Standardised out{{}, scaling.fit_mean ? summary.mean : scaling.centre, scaling.scale, 1};
  Array size = Array::Zero(summary.count.size());
  for (Index j = 0; j < size.size(); ++j) {
    const double count = summary.count[j];
    if (count < 2) continue;
    if (!is_gaussian(setting.family_of(j))) {
      if (summary.spread[j] > 0) out.columns.push_back(j);
      continue;
    }
    // The root mean square about the centre, as base::scale() takes it.
    const double offset = summary.mean[j] - out.centre[j];
    const double spread =
        offset == 0 ? summary.spread[j]
                    : std::hypot(summary.spread[j], offset * std::sqrt(count / (count - 1)));
    if (spread == 0) continue;
    if (std::isnan(out.scale[j])) out.scale[j] = spread;
    size[j] = spread / out.scale[j];
    out.columns.push_back(j);
  }
  if (const double largest = size.maxCoeff(); largest > 0) {
    const auto gaussian = static_cast<double>((size > 0).count());
    out.unit = largest * std::sqrt((size / largest).square().sum() / gaussian);
  }
  for (Index j = 0; j < size.size(); ++j) {
    if (is_gaussian(setting.family_of(j))) continue;
    out.centre[j] = 0;
    out.scale[j] = 1 / out.unit;
  }
  return out;
}

}  // namespace hetpca
