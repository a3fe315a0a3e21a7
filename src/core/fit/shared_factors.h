#ifndef HETPCA_CORE_FIT_SHARED_FACTORS_H
#define HETPCA_CORE_FIT_SHARED_FACTORS_H

#include "core/fit/fit.h"

namespace hetpca {

/// Group factor analysis (Klami and others, 2015) of plain cells whose columns come from several
/// tables: each table and component has a prior variance of its own for the loadings. `table`
/// labels the fitted columns, of which each table's stand together. The model's loadings are the
/// factors', by their mean share of the tables. Those that the data do not support are next to 0,
/// as are any beyond the `most` that it may start with.
Fit fit_shared_factors(Problem& problem, const std::vector<int>& table, Index rank, Index most,
                       const Stopping& stopping);

}  // namespace hetpca

#endif
