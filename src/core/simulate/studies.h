#ifndef HETPCA_CORE_SIMULATE_STUDIES_H
#define HETPCA_CORE_SIMULATE_STUDIES_H

#include <optional>
#include <vector>

#include "core/parallel/team.h"
#include "core/simulate/design.h"
#include "core/simulate/sweep.h"

namespace hetpca {

/// Makes the fit for rows in these units. `group` labels the rows, if each group's noise is to be
/// fitted, and `weight` holds survey weights. Either may be empty.
using FitMaker =
    std::function<Estimator(Array unit, std::vector<int> group, std::vector<double> weight)>;

struct StudyRequest {
  Design design;
  /// Whether to draw and analyse whole data sets, rather than their stand-ins.
  bool direct;
  Trials trials;
  /// The one component of interest, if the others may be left at 0.
  std::optional<Index> only = {};
};

struct Studies {
  /// Trials x components.
  Matrix recovery;
  /// What the stand-ins cost, as ReducedSampler counts it.
  double work = 0;
};

/// The recoveries of single studies. A trial makes the same draws in every design, so that curves
/// are smooth and comparisons sharp. Progress counts trials.
std::vector<Studies> sample_studies(const std::vector<StudyRequest>& requests,
                                    const FitMaker& make_fit, Team& team);

}  // namespace hetpca

#endif
