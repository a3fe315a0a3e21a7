#ifndef HETPCA_CORE_DATA_PAIR_PRODUCT_H
#define HETPCA_CORE_DATA_PAIR_PRODUCT_H

#include "core/data/cells.h"

namespace hetpca {

/// Y' Y times one or two vectors, for Y the complete data with its longer side as rows. It reads
/// the caller's matrix in place, which beats packing tiles when there is so little to do per cell.
Matrix gram_times_pair(const Cells& cells, const MatrixRef& vectors);

}  // namespace hetpca

#endif
