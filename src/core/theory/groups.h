#ifndef HETPCA_CORE_THEORY_GROUPS_H
#define HETPCA_CORE_THEORY_GROUPS_H

#include "core/types.h"

namespace hetpca {

enum class Weighting { uniform, inverse, optimal, given };

/// One entry per group of rows.
struct Groups {
  Array share, sigma, missing;
  Weighting weighting = Weighting::uniform;
  /// Read only under Weighting::given.
  Array given;
};

/// The weights for a component of amplitude theta, scaled so that sum p w = 1.
Array group_weights(const Groups& groups, double theta);

}  // namespace hetpca

#endif
