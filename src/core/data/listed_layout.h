#ifndef HETPCA_CORE_DATA_LISTED_LAYOUT_H
#define HETPCA_CORE_DATA_LISTED_LAYOUT_H

#include "core/data/layout.h"
#include "core/data/listing.h"

namespace hetpca {

/// A listed cell takes about this many times as long as one in a tile.
constexpr double kCostOfListing = 2;

/// Holds the observed cells alone, so that work is in proportion to their number.
std::shared_ptr<const Layout> listed_layout(std::shared_ptr<const Pattern> pattern, Listing cells);

}  // namespace hetpca

#endif
