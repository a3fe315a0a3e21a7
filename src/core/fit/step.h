#ifndef HETPCA_CORE_FIT_STEP_H
#define HETPCA_CORE_FIT_STEP_H

#include "core/fit/systems.h"

namespace hetpca {

/// The normal prior on one side's vectors.
struct VectorPrior {
  /// The precision of the first k entries is `weight` times this, with one weight per line.
  Matrix precision;
  Array weight;
  /// For the entries after those, each line's precision, and that times the prior mean. Empty for
  /// a flat prior, which complete data always get.
  Matrix ridge = {}, shift = {};
  /// How many times each line counts in the objective. Empty for once.
  Array multiplicity = {};
};

/// Has a step estimate each line's variance too, as the mode (squares + residual) / cells.
struct OwnVariances {
  int steps = 0;
  double squares = 0;
  Array cells, floor;
};

/// Solves eight lines with gaps at a time, and holds their results until the next eight.
class LineSolver {
 public:
  /// It keeps both references.
  LineSolver(Index size, const VectorPrior& prior, const OwnVariances& own);

  /// `first` is the lines' place in the prior, and `variance` points to their noise.
  void solve(const Systems& systems, Index first, double* variance);
  /// Writes the results to `out`, but for the covariances if it has no room for them.
  void copy_to(Index first, Posterior& out);

  Packs mean() { return mean_.packs(); }
  Packs covariance() { return covariance_.packs(); }
  /// As in Posterior, but by line.
  std::array<double, kPackSize> residual{}, absorbed{}, penalty{};

 private:
  Index size_;
  const VectorPrior& prior_;
  const OwnVariances& own_;
  PackStore factored_, mean_, covariance_;
};

/// Whether the lines' covariances are wanted. With gaps they are most of a fit's memory.
enum class Keep { means, covariances };

/// Either step of the fit: the posterior of one side's vectors, given that of the other's. `out`
/// holds `regression.own`. `variance` has this side's factor of the noise.
void solve_lines(Cells& cells, const Regression& regression, const VectorPrior& prior,
                 Array& variance, Posterior& out, const OwnVariances& own = {},
                 Keep keep = Keep::covariances);

}  // namespace hetpca

#endif
