#ifndef HETPCA_CORE_DATA_LAYOUTS_H
#define HETPCA_CORE_DATA_LAYOUTS_H

#include <optional>

#include "core/data/columns.h"
#include "core/data/layout.h"
#include "core/data/listing.h"
#include "core/data/mask.h"
#include "core/data/working_cells.h"

// The ways to hold cells in memory.
namespace hetpca {

/// Reads a table in place, and standardises it on the way.
/// With a Mask for its pattern it counts cells faster, at two bits for each.
std::shared_ptr<const Layout> dense_layout(const Table& table, const Standardised& standardised,
                                           std::shared_ptr<const Pattern> pattern);

/// A listed cell takes about this many times as long as one in a tile.
constexpr double kCostOfListing = 2;

/// Holds the observed cells alone, so that work is in proportion to their number.
std::shared_ptr<const Layout> listed_layout(std::shared_ptr<const Pattern> pattern, Listing cells);

/// A table whose cells are the `listed` numbers, or else 0, less `background`. The cells in `gaps`,
/// if there are any, are missing.
std::shared_ptr<const Layout> sparse_layout(std::shared_ptr<const Pattern> pattern, Listing listed,
                                            std::optional<Listing> gaps, LowRank background,
                                            Team& team);

/// Reads the working cells of the data in `seen`, as they are at the time of each pass.
std::shared_ptr<const Layout> weighted_layout(std::shared_ptr<const WorkingCells> cells,
                                              const Layout& seen);

/// The same, for data that have a listing.
std::shared_ptr<const Layout> weighted_list(std::shared_ptr<const WorkingCells> cells,
                                            const Layout& seen);

}  // namespace hetpca

#endif
