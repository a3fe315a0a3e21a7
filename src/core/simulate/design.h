#ifndef HETPCA_CORE_SIMULATE_DESIGN_H
#define HETPCA_CORE_SIMULATE_DESIGN_H

#include "core/simulate/scenario.h"

namespace hetpca {

/// The papers' PCA, zero-filled and not centred, or the fit with one noise level or one per group.
enum class Analysis { zero_fill, pooled_fit, grouped_fit };

/// A study that is yet to be run, whose groups are shares of its rows.
struct Design {
  /// A fraction of a row is in that share of the studies.
  double n = 0, d = 0;
  /// One per component.
  Array theta;
  /// One per group.
  Array share, sigma, missing;
  /// Groups x components. A fit takes the first column as survey weights.
  Matrix weight;
  Analysis analysis = Analysis::zero_fill;
  Autocorrelation autocorrelation = {};
};

/// One study of the design. Shares become rows by largest remainder, unless that leaves a group
/// out: then each is rounded at random, so that a rare group is in its share of the studies.
Scenario draw_study(const Design& design, Stream& stream);

/// Complete data whose weighted PCA recovers what `analysis` does from `study`. It is exact without
/// gaps, for zero-filling or for a fit of one group, and otherwise as the lines grow long.
Scenario stand_in(Scenario study, Analysis analysis, Stream& stream);

}  // namespace hetpca

#endif
