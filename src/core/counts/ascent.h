#ifndef HETPCA_CORE_COUNTS_ASCENT_H
#define HETPCA_CORE_COUNTS_ASCENT_H

#include "core/counts/table.h"
#include "core/fit/climb.h"

namespace hetpca {

/// The rows' curvature under the state's own weights.
RowCurvature training_curvature(const CountTable& table, const CountState& state);

/// Steps the rows and the columns in turn, until the scores rest. The first sweep takes
/// `first_steps` for the rows, and finds their depths if they have none.
Trace ascend_counts(const CountTable& table, CountState& state, const Stopping& stopping,
                    int first_steps);

}  // namespace hetpca

#endif
