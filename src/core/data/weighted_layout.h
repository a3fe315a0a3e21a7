#ifndef HETPCA_CORE_DATA_WEIGHTED_LAYOUT_H
#define HETPCA_CORE_DATA_WEIGHTED_LAYOUT_H

#include "core/data/working_cells.h"

namespace hetpca {

/// Reads the working cells of the data in `seen`, as they are at the time of each pass.
std::shared_ptr<const Layout> weighted_layout(std::shared_ptr<const WorkingCells> cells,
                                              const Layout& seen);

/// The same, for data that have a listing.
std::shared_ptr<const Layout> weighted_list(std::shared_ptr<const WorkingCells> cells,
                                            const Layout& seen);

}  // namespace hetpca

#endif
