#ifndef HETPCA_CORE_JUDGE_REFITS_H
#define HETPCA_CORE_JUDGE_REFITS_H

#include <cstdint>

#include "core/engine/engine.h"
#include "core/judge/splits.h"
#include "core/numeric/float_matrix.h"
#include "core/numeric/rotation.h"

namespace hetpca {

/// A fit of raw data for its axes alone, with `rank` columns and one row per column of the data.
/// Axes that the data cannot give are zero. The values are the variances along them.
Eigenpairs axes_of_data(const Dataset& data, const Spec& spec, Team& team);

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
/// principal coordinates, and the fit's axes by theirs, which keeps all cosines. Gives the
/// coordinates' axes, or nothing if the job stays as it is.
Matrix reduce_wide(Refitting& job, Team& team);

/// One row per replicate. It holds a k x k matrix of squared cosines, column by column, between
/// axes that were made orthogonal in their order; and then the k between the axes as they are.
struct Agreements {
  /// Between the fit's axes (rows) and those of half its rows.
  Matrix whole;
  /// Between the axes of two halves of the rows.
  Matrix halves;
  /// Between the axes of two quarters.
  Matrix quarters;
};

Agreements collect_agreements(Refitting job, Range replicates, Team& team);

/// One column per share of the replicates, so that memory does not grow with their number.
struct LoadingSums {
  /// Of the halves' loadings, and of their squares, with those of one variable together.
  Matrix first, second;
};

LoadingSums collect_loadings(Refitting job, Index replicates, Index shares, Range wanted,
                             Team& team);

/// The fit, as an Estimator for the simulators. Members have one entry per row, or none.
struct EmEstimator {
  /// What each row of the data is to be multiplied by.
  Array unit = {};
  /// With labels the noise is fitted by group, and otherwise it is equal.
  std::vector<int> group = {};
  std::vector<double> weight = {};

  Eigenpairs operator()(const FloatMatrix& x, Index rank, Monitor& monitor) const;
};

}  // namespace hetpca

#endif
