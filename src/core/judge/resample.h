#ifndef HETPCA_CORE_JUDGE_RESAMPLE_H
#define HETPCA_CORE_JUDGE_RESAMPLE_H

#include <cstdint>

#include "core/fit/fit.h"

namespace hetpca {

/// One row per replicate, holding a k x k matrix of squared cosines column by column.
struct Agreements {
  /// Between the fit's axes (rows) and those of half its rows.
  Matrix whole;
  /// Between the axes of two halves of the rows.
  Matrix halves;
  /// Between the axes of two quarters.
  Matrix quarters;
};

/// Refits from scratch on rows split at random within their groups, for replicates `first` onwards.
/// Progress counts replicates.
Agreements resample(const DataView& x, const Matrix& rotation, const FitOptions& options,
                    std::uint64_t key, Range replicates, Team& team);

}  // namespace hetpca

#endif
