#ifndef HETPCA_CORE_JUDGE_REFITS_H
#define HETPCA_CORE_JUDGE_REFITS_H

#include <cstdint>

#include "core/fit/problem.h"
#include "core/judge/splits.h"
#include "core/numeric/rotation.h"

namespace hetpca {

/// What is to be fitted again on parts of the rows.
struct Refitting {
  Dataset data;
  Spec spec;
  /// The whole fit's axes, of unit length, with one row per column of the data.
  Matrix axes;
  /// If they are not rotated, each one's place among the axes by strength of signal.
  std::vector<int> order;
  Rotation rotation;
  std::uint64_t key;
};

/// One replicate: a random split of the rows into halves.
class Replicate {
 public:
  Replicate(const Refitting& job, const Sample& sample, Index index, Team& alone);

  Index index() const { return index_; }
  /// The axes of a fit from scratch, in the order and with the signs of the whole fit's.
  Matrix half(int which) const { return refit(halves_[which]); }
  /// Those of the first half's own halves.
  std::array<Matrix, 2> quarters();

 private:
  Matrix refit(const Sample& part) const;

  const Refitting& job_;
  Index index_;
  Team& team_;
  Stream stream_;
  std::array<Sample, 2> halves_;
};

/// The one refit loop. `replicates` are dealt into `shares` runs, of which those in `wanted` are
/// made: collect(share, replicate) gets each share's replicates in order, on one thread. Progress
/// counts replicates.
void for_replicates(const Refitting& job, Index replicates, Index shares, Range wanted, Team& team,
                    const std::function<void(Index share, Replicate&)>& collect);

/// Ordinary PCA does not depend on the columns' basis. So wide data are replaced by their n
/// principal coordinates, and the fit's axes by theirs, which keeps all cosines.
void reduce_wide(Refitting& job, Team& team);

}  // namespace hetpca

#endif
