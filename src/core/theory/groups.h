#ifndef HETPCA_CORE_THEORY_GROUPS_H
#define HETPCA_CORE_THEORY_GROUPS_H

#include "core/autocorrelation.h"

namespace hetpca {

/// This many bands stand for all frequencies, to three decimals of a recovery.
constexpr Index kTheoryBands = 200;

enum class Weighting { uniform, inverse, optimal, given };

/// One entry per group of rows.
struct Groups {
  Array share, sigma, missing;
  Weighting weighting = Weighting::uniform;
  /// Read only under Weighting::given.
  Array given;
  /// Empty for independent rows.
  Bands bands = {};
};

/// The weights for a component of amplitude theta, scaled so that sum p w = 1.
Array group_weights(const Groups& groups, double theta);

}  // namespace hetpca

#endif
