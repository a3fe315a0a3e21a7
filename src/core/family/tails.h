#ifndef HETPCA_CORE_FAMILY_TAILS_H
#define HETPCA_CORE_FAMILY_TAILS_H

#include "core/family/cell_model.h"
#include "core/numeric/normal_tail.h"

// A gap whose chance is Phi(t), with t falling by `steepness` per unit of the prediction, says what
// a value of precision lambda (lambda + t) steepness^2 would say, 1 / (steepness (lambda + t))
// below the prediction.
namespace hetpca {

/// A run's tails.
struct Tails {
  alignas(64) double t[kRun], steepness[kRun], chance[kRun], lambda[kRun];

  /// Rewrites those of four cells that are `low`.
  template <class Flags>
  HETPCA_INLINE void rewrite(WorkingRun& cells, Index i, const Flags& low) const {
    const auto set = [&](double* field, const Double4& value) {
      *lanes(field + i) = low ? value : *lanes(field + i);
    };
    const Double4 noise = *lanes(cells.noise + i);
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 slope = *lanes(lambda + i) * *lanes(steepness + i);
    const Double4 reach = *lanes(steepness + i) * (*lanes(lambda + i) + *lanes(t + i));
    const Double4 weight = slope * reach * noise;
    set(cells.weight, weight);
    set(cells.value, mean - 1 / reach);
    set(cells.expected, mean - (noise + *lanes(cells.mean_variance + i)) * slope);
    set(cells.squares,
        noise * (weight * weight - slope * *lanes(steepness + i) * noise * *lanes(t + i)));
    set(cells.dof, weight * weight);
  }

  /// log Phi bends by less than 1, which bounds what a prediction's variance can cost. A gap
  /// with no steepness is a random one.
  void add_log_chances(WorkingRun& cells, const NormalTail& normal, bool seen_too) {
    normal.at(t, cells.run.padded(), chance, lambda);
    for (Index i = 0; i < cells.run.count; ++i) {
      const bool seen = !std::isnan(cells.run.values[i]);
      if (seen ? !seen_too : steepness[i] == 0) continue;
      cells.log_density[i] +=
          std::log(chance[i]) - (seen ? 0 : cells.mean_variance[i] * square(steepness[i]) / 2);
    }
  }
};

}  // namespace hetpca

#endif
