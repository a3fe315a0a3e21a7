#ifndef HETPCA_CORE_DATA_LISTED_LAYOUT_H
#define HETPCA_CORE_DATA_LISTED_LAYOUT_H

#include "core/data/layout.h"

namespace hetpca {

/// The cells of one strip, line by line. Positions count from the start of the strip.
struct CellList {
  std::vector<Index> start;
  std::vector<int> position;
  std::vector<double> value;
};

/// Lists a strip's standardised cells, column by column.
using ListStrip = std::function<CellList(Range rows, Range columns)>;

/// Holds the observed cells alone, so that work is in proportion to their number.
std::shared_ptr<const Layout> listed_layout(std::shared_ptr<const Pattern> pattern,
                                            const ListStrip& list, Team& team);

}  // namespace hetpca

#endif
