#ifndef HETPCA_CORE_COUNTS_FIT_H
#define HETPCA_CORE_COUNTS_FIT_H

#include "core/counts/table.h"
#include "core/fit/model.h"
#include "core/fit/placing.h"
#include "core/fit/scree.h"

// The fit of a table of counts. It is the model of family/count.cpp, but the rows share one
// posterior covariance up to a number each, and so do the columns. That makes it linear in the
// rank.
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

FitReport report_counts(const CountTable& table, Index rank, const Stopping& stopping);

/// Moves each row until it rests under the state's columns. Gives about each one's log likelihood.
Array rest_rows(const CountTable& table, CountState& state, const RowCurvature& rows);

/// As place_rows().
Placing place_counts(const CountTable& table, const Model& model, const PlacingRequest& request);

}  // namespace hetpca

#endif
