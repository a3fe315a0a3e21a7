#ifndef HETPCA_CORE_SIMULATE_REDUCED_H
#define HETPCA_CORE_SIMULATE_REDUCED_H

#include <vector>

#include "core/numeric/tridiagonal.h"
#include "core/parallel/monitor.h"
#include "core/simulate/scenario.h"

namespace hetpca {

/// Trials for one component, Gaussian scores and noise and no gaps, without the data matrix.
/// Lanczos runs from the planted direction and draws only the noise that it touches: each step
/// reaches one new dimension of each group, so a vector of n rows is t coordinates per group.
class ReducedSampler {
 public:
  Outcome run(const Scenario& scenario, Stream& stream, Monitor& monitor);

 private:
  void begin(const Scenario& scenario, Stream& stream);
  void reserve(Index steps);
  double next_direction(Index step);
  double next_image(Index step, double radius, Stream& stream);

  Index groups_ = 0, stride_ = 0;
  double unit_ = 1;
  std::vector<double> rows_;
  /// Coordinate t of group l is entry t * groups + l of each of these.
  std::vector<double> level_, image_, work_, basis_;
  std::vector<float> draws_;
  Tridiagonal projected_;
};

}  // namespace hetpca

#endif
