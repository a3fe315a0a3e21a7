#ifndef HETPCA_CORE_DATA_DENSE_LAYOUT_H
#define HETPCA_CORE_DATA_DENSE_LAYOUT_H

#include "core/data/columns.h"
#include "core/data/layout.h"
#include "core/data/mask.h"

namespace hetpca {

/// Reads a table in place, and standardises it on the way.
/// With a Mask for its pattern it counts cells faster, at two bits for each.
std::shared_ptr<const Layout> dense_layout(const Table& table, const Standardised& standardised,
                                           std::shared_ptr<const Pattern> pattern);

}  // namespace hetpca

#endif
