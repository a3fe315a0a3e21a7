#ifndef HETPCA_CORE_DATA_MARKS_H
#define HETPCA_CORE_DATA_MARKS_H

#include "core/data/mask.h"
#include "core/data/records.h"

namespace hetpca {

/// As Layout::add(), for the records' part that observed cells only count.
void add_marks(const Mask& mask, Side side, Range lines, Range across, const Records& table,
               const Records& sums);

}  // namespace hetpca

#endif
