#ifndef HETPCA_CORE_COUNTS_SCORES_H
#define HETPCA_CORE_COUNTS_SCORES_H

#include "core/counts/table.h"
#include "core/fit/model.h"
#include "core/judge/placing.h"

namespace hetpca {

/// Moves each row until it rests under the state's columns. Gives about each one's log likelihood.
Array rest_rows(const CountTable& table, CountState& state, const RowCurvature& rows);

/// As place_rows(). The errors are left out unless they are wanted.
Placing place_counts(const CountTable& table, const Model& model, const PlacingRequest& request,
                     bool wants_errors);

}  // namespace hetpca

#endif
