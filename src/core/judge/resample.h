#ifndef HETPCA_CORE_JUDGE_RESAMPLE_H
#define HETPCA_CORE_JUDGE_RESAMPLE_H

#include <cstdint>

#include "core/fit/fit.h"

namespace hetpca {

/// What is to be fitted again on parts of the rows.
struct Refitting {
  Dataset data;
  Spec spec;
  /// The whole fit's axes, with one row per column of the data.
  Matrix axes;
  /// For each of those, its place among the axes by strength of signal.
  std::vector<int> order;
  std::uint64_t key;
};

/// One row per replicate, holding a k x k matrix of squared cosines column by column.
struct Agreements {
  /// Between the fit's axes (rows) and those of half its rows.
  Matrix whole;
  /// Between the axes of two halves of the rows.
  Matrix halves;
  /// Between the axes of two quarters.
  Matrix quarters;
};

/// Refits from scratch on rows split at random. Progress counts replicates.
Agreements resample(Refitting job, Range replicates, Team& team);

}  // namespace hetpca

#endif
