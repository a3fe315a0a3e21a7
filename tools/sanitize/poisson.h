#ifndef HETPCA_TOOLS_POISSON_H
#define HETPCA_TOOLS_POISSON_H

#include <cmath>

#include "core/family/family.h"

// A whole family, outside the core, to test that one file is enough: counts whose logarithmic mean
// is the prediction plus the row's offset. It takes the unit to be 1, as it is beside scaled
// numbers.
namespace hetpca {

class Poisson : public CellModel {
 public:
  explicit Poisson(const Dataset& data) : offset_(data.offset) {}

  void read(WorkingRun& cells, Terms /*terms*/) const override {
    for (Index t = 0; t < cells.run.padded(); ++t) {
      const double count = cells.run.values[t];
      const bool seen = !std::isnan(count);
      const double log_mean = t < cells.run.count ? offset_[cells.run.row(t)] + cells.mean[t] : 0;
      const double mean = std::exp(log_mean + std::min(cells.mean_variance[t], 1.0) / 2);
      // Newton's step overshoots from below, where the larger curvature is that at the count.
      const double precision = seen ? std::max(mean, count) : 0;
      cells.weight[t] = precision * cells.noise[t];
      cells.value[t] = seen ? cells.mean[t] + (count - mean) / precision : 0;
      cells.squares[t] = cells.dof[t] = 0;
      cells.expected[t] = mean;
      if (cells.log_density != nullptr) cells.log_density[t] = seen ? count * log_mean - mean : 0;
    }
  }

  void bound(const WorkingRun& cells, const Bounds& out) const override {
    for (Index t = 0; t < cells.run.count; ++t) {
      if (cells.weight[t] == 0) continue;
      out.low[t] = out.high[t] = cells.value[t];
      out.variance[t] = cells.noise[t] / cells.weight[t];
    }
  }

  // The arrivals of a unit Poisson process before the mean.
  double draw(Index row, Index /*column*/, double latent, Stream& stream) const override {
    double count = -1;
    double left = std::exp(offset_[row] + latent);
    while (left > 0) {
      left += std::log(stream.uniform());
      ++count;
    }
    return count;
  }

 private:
  std::vector<double> offset_;
};

inline const Family kPoisson("poisson", [](const FamilyInput& input) {
  CellModels out;
  out.push_back(std::make_unique<Poisson>(input.data));
  return out;
});

}  // namespace hetpca

#endif
