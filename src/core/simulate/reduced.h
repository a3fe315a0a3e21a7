#ifndef HETPCA_CORE_SIMULATE_REDUCED_H
#define HETPCA_CORE_SIMULATE_REDUCED_H

#include <optional>
#include <vector>

#include "core/parallel/monitor.h"
#include "core/simulate/band.h"
#include "core/simulate/scenario.h"

namespace hetpca {

/// Reduced trials take microseconds, so a thread takes this many at a time.
constexpr Index kReducedBatch = 16;

/// When the reduced sampler stops. The defaults leave no error that a test of distributions sees.
struct Resolution {
  /// On the residual over the eigenvalue, times sqrt(d). A larger eigenvalue that is still hidden
  /// overlaps the start by about 1 / sqrt(d), and keeps the residual above that share of its lead.
  double tolerance = 1e-4;
  /// For each component. Only near or below the threshold, with more than about 1e5 columns, does
  /// Lanczos need more.
  Index steps = 400;
  /// Further steps only lower a recovery, so one below this needs none.
  double negligible = 0;
};

/// Trials for Gaussian scores and noise and no gaps, without the data matrix. Block Lanczos runs
/// from the planted directions, a column at a time, and draws only the noise that it touches: each
/// column reaches one new dimension of each group, so a vector of n rows is t coordinates per
/// group.
class ReducedSampler {
 public:
  explicit ReducedSampler(Resolution resolution = {}) : resolution_(resolution) {}

  /// One outcome per component, valid until the next call. Components with weights of their own
  /// come from separate PCAs, so each is exact alone, but not jointly with the others. Naming
  /// the `only` component of interest saves time, and may leave the others at 0.
  const std::vector<Outcome>& run(const Scenario& scenario, Stream& stream, Monitor& monitor,
                                  std::optional<Index> only = {});
  /// The cost of all trials so far, in rough counts of instructions.
  double work() const { return work_; }

 private:
  bool begin(const Scenario& scenario, Index weighting, Stream& stream);
  void iterate(double d, Index first, Index wanted, Stream& stream, Monitor& monitor);
  double excess(double d, Index first, Index wanted) const;
  void reserve();
  double* image(Index column) { return &images_[column % (width_ + 1) * stride_]; }
  double* draw_noise(Index from, Stream& stream);
  bool add_direction(Index column);
  void add_image(double radius, Stream& stream);
  void record_image(Index oldest, Index from);

  Resolution resolution_;
  /// The numbers of components, of columns reached, and of directions found among the rows.
  Index width_ = 0, columns_ = 0, directions_ = 0;
  Index groups_ = 0, stride_ = 0;
  double unit_ = 1, work_ = 0;
  std::vector<Index> order_, entering_;
  std::vector<double> rows_;
  /// Coordinate t of group l is entry t * groups + l of each vector in these. Only the latest
  /// width + 1 images are kept.
  std::vector<double> level_, images_, remainder_, basis_;
  Band projected_;
  std::vector<Outcome> outcomes_;
};

}  // namespace hetpca

#endif
