#ifndef HETPCA_CORE_DATA_CONDENSED_H
#define HETPCA_CORE_DATA_CONDENSED_H

#include "core/data/cells.h"

// Most rows of a survey have the same few patterns of gaps. With one level of noise, a fit depends
// on a pattern's rows only through their number and their Gram matrix. So the rows of that matrix's
// Cholesky factor can stand in for them, each with an equal share of their weight.
namespace hetpca {

struct WeightedRows {
  Cells cells;
  Matrix design;
  Array weight;
};

/// Null unless that leaves far fewer rows. The cells must be plain.
std::shared_ptr<WeightedRows> condensed_rows(const Cells& cells, const Matrix& design,
                                             const Array& weight);

}  // namespace hetpca

#endif
