#ifndef HETPCA_CORE_SIMULATE_PLANTED_H
#define HETPCA_CORE_SIMULATE_PLANTED_H

#include "core/numeric/float_matrix.h"
#include "core/simulate/scenario.h"

namespace hetpca {

/// The truth behind one data set: orthonormal directions (d x k) and unit-variance scores (n x k).
struct Planted {
  Matrix rotation, scores;
};

/// Repeats each group's value once for each of its rows.
Array per_row(const Scenario& scenario, const Array& per_group);

/// The unit of each group's rows in a FloatMatrix, which keeps any amplitudes in its range.
Array group_units(const Scenario& scenario);

/// Draws complete data into `x`, each row in its group's unit.
Planted draw_single(const Scenario& scenario, const Distributions& distributions, Stream& stream,
                    FloatMatrix& x, Monitor& monitor);

/// Draws data into the n x d matrix `x`, in the scenario's units and with NaN for gaps.
Planted draw_double(const Scenario& scenario, const Distributions& distributions, Stream& stream,
                    Eigen::Map<Matrix>& x, Monitor& monitor);

}  // namespace hetpca

#endif
