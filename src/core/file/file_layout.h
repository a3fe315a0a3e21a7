#ifndef HETPCA_CORE_FILE_FILE_LAYOUT_H
#define HETPCA_CORE_FILE_FILE_LAYOUT_H

#include "core/data/layout.h"
#include "core/file/scanner.h"

namespace hetpca {

/// The cells that `view` describes. `squares` holds each column's sum of them.
std::shared_ptr<const Layout> file_layout(std::shared_ptr<Scanner> scanner, Query view,
                                          std::shared_ptr<const Pattern> pattern, Array squares);

/// One pass: see Passes::sum(). The widths are multiples of 4.
Matrix sum_over_file(Scanner& scanner, Query view, Side side, Widths widths, Matrix table);

/// As Passes::walk_all().
void walk_file(Scanner& scanner, Query view, const VisitRun& visit);

}  // namespace hetpca

#endif
