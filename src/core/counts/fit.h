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

/// Steps the rows and the columns in turn, until the scores rest. The first sweep takes
/// `first_steps` for the rows, and finds their depths if they have none.
Trace ascend_counts(const CountTable& table, CountState& state, const Stopping& stopping,
                    int first_steps);

/// The loadings have the prior N(0, S), so column j's have the covariance (S^-1 + information_j
/// I)^-1. This estimates S from the loadings, and sets their covariances by it. Gives the inverse
/// of S.
Matrix settle_loading_prior(CountState& state);

/// The prior would switch off a component that is weaker than the noise, and leave it no axis and
/// no scores. This keeps its loadings at `share` of the variance that those of a barely visible one
/// have. Gives the number of components that needed it.
Index keep_weak_components(CountState& state, double share);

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
