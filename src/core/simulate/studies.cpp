#include "core/simulate/studies.h"

#include <algorithm>

#include "core/simulate/planted.h"
#include "core/simulate/reduced.h"
#include "core/simulate/trials.h"

namespace hetpca {
namespace {

/// Enough for a mean to two decimals. At the threshold itself, past 1e6 columns, the steps leave up
/// to 0.02.
constexpr Resolution kStudyResolution{3e-3, 150, 0.003};

/// What tilting the axes costs for each of their entries, in the sampler's units.
constexpr double kTiltWork = 500;

struct Batch {
  Index request, first, count;
  double work = 0;
};

Estimator fit_for(const Scenario& study, Analysis analysis, const FitMaker& make_fit) {
  if (analysis == Analysis::zero_fill) return {};
  std::vector<int> group;
  std::vector<double> weight;
  for (Index l = 0; l < study.rows.size(); ++l) {
    const auto rows = static_cast<std::size_t>(study.rows[l]);
    group.insert(group.end(), rows, group.empty() ? 0 : group.back() + 1);
    weight.insert(weight.end(), rows, study.weight(l, 0));
  }
  if (analysis == Analysis::pooled_fit) group.clear();
  if (std::equal(weight.begin() + 1, weight.end(), weight.begin())) weight.clear();
  const Array unit = per_row(study, group_units(study));
  return make_fit(unit / unit.maxCoeff(), group, weight);
}

std::vector<Outcome> run_directly(const Scenario& study, Analysis analysis,
                                  const FitMaker& make_fit, Stream& stream, FloatMatrix& data,
                                  Monitor& monitor) {
  const double weighed = (study.weight.col(0).array() > 0).select(study.rows, 0.0).sum();
  if (weighed < (analysis == Analysis::zero_fill ? 1 : 2)) {
    return std::vector<Outcome>(study.theta.size(), {0, 0});
  }
  const Distributions gaussian{};
  const Matrix truth = draw_single(study, gaussian, stream, data, monitor).rotation;
  const Estimator estimator = fit_for(study, analysis, make_fit);
  MissingSweep sweep(data, truth, stream, estimator, monitor);
  sweep.hide(per_row(study, study.missing));
  return measure(study, truth, sweep);
}

}  // namespace

std::vector<Studies> sample_studies(const std::vector<StudyRequest>& requests,
                                    const FitMaker& make_fit, Team& team) {
  std::vector<Studies> studies;
  std::vector<Batch> batches;
  for (const StudyRequest& request : requests) {
    const Index count = request.trials.count;
    const Index size = request.direct ? 1 : kReducedBatch;
    for (Index first = 0; first < count; first += size) {
      batches.push_back({static_cast<Index>(studies.size()), first, std::min(size, count - first)});
    }
    studies.push_back({Matrix(count, request.design.theta.size())});
  }
  std::vector<FloatMatrix> data(team.size());
  Monitor& monitor = team.monitor();
  team.for_each(static_cast<Index>(batches.size()), [&](Index item, int worker) {
    Batch& batch = batches[item];
    const auto& [design, direct, trials, only] = requests[batch.request];
    ReducedSampler sampler(kStudyResolution);
    for (Index trial = batch.first; trial < batch.first + batch.count; ++trial) {
      // Two streams, so that the sampler's draws do not shift with what the setting-up takes.
      Stream setting_up(trials.key, 0, trials.first + trial);
      Stream stream(trials.key, 1, trials.first + trial);
      Scenario study = draw_study(design, setting_up);
      if (!direct) study = stand_in(std::move(study), design.analysis, setting_up);
      const std::vector<Outcome> outcomes =
          direct ? run_directly(study, design.analysis, make_fit, stream, data[worker], monitor)
                 : sampler.run(study, stream, monitor, only);
      for (Index c = 0; c < design.theta.size(); ++c) {
        studies[batch.request].recovery(trial, c) = outcomes[c].recovery;
      }
      if ((study.theta != design.theta).any()) {
        batch.work += kTiltWork * design.d * static_cast<double>(design.theta.size());
      }
    }
    batch.work += sampler.work();
    monitor.advance(batch.count);
  });
  for (const Batch& batch : batches) studies[batch.request].work += batch.work;
  return studies;
}

}  // namespace hetpca
