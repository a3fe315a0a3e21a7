#ifndef HETPCA_CORE_COUNTS_FIT_H
#define HETPCA_CORE_COUNTS_FIT_H

#include "core/counts/table.h"
#include "core/fit/solution.h"

// The fit of a table whose columns are all counts. It is the model of family/count.cpp, with
// covariances that the lines share but for one number each, which makes it linear in the rank.
namespace hetpca {

/// The fit with no component, from which any other starts.
CountState fit_margins(const CountTable& table);

struct CountFit {
  CountState state;
  Trace trace;
  /// The components that the data support.
  Index live;
};

CountFit fit_counts(const CountTable& table, const CountState& margins, Index rank,
                    const Stopping& stopping);

/// The principal axes of the logarithms of the expected counts, with the variances along them.
Eigenpairs count_axes(const CountTable& table, const CountState& state);

/// By side, the factors of the noise that a normal cell of the same weight would have.
std::array<Array, 2> count_noise(const CountState& state);

Solution solve_counts(const CountTable& table, Index rank, const Stopping& stopping);

}  // namespace hetpca

#endif
