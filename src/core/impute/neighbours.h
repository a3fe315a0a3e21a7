#ifndef HETPCA_CORE_IMPUTE_NEIGHBOURS_H
#define HETPCA_CORE_IMPUTE_NEIGHBOURS_H

#include "core/numeric/dense.h"
#include "core/parallel/team.h"

namespace hetpca {

/// Small sets of columns whose residuals, which are 0 in the gaps, correlate beyond chance. Every
/// column is in one set. `dof` is the number of rows that the residuals have left.
std::vector<std::vector<Index>> neighbour_sets(Matrix residual, double dof, Team& team);

}  // namespace hetpca

#endif
