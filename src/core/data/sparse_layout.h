#ifndef HETPCA_CORE_DATA_SPARSE_LAYOUT_H
#define HETPCA_CORE_DATA_SPARSE_LAYOUT_H

#include <optional>

#include "core/data/layout.h"
#include "core/data/listing.h"

namespace hetpca {

/// A table whose cells are the `listed` numbers, or else 0, less `background`. The cells in `gaps`,
/// if there are any, are missing.
std::shared_ptr<const Layout> sparse_layout(std::shared_ptr<const Pattern> pattern, Listing listed,
                                            std::optional<Listing> gaps, LowRank background,
                                            Team& team);

}  // namespace hetpca

#endif
