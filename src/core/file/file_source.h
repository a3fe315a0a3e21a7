#ifndef HETPCA_CORE_FILE_FILE_SOURCE_H
#define HETPCA_CORE_FILE_FILE_SOURCE_H

#include "core/data/source.h"
#include "core/file/scanner.h"

namespace hetpca {

/// By side, the results of kSurvey.
using FileSurvey = std::array<Matrix, 2>;

/// One pass, over all of a file of this size.
FileSurvey survey_file(Scanner& scanner, const std::array<Index, 2>& size);

std::shared_ptr<const Source> file_source(std::shared_ptr<Scanner> scanner, FileSurvey survey);

/// The cells that `view` describes. `squares` holds each column's sum of squares, or is empty.
std::shared_ptr<const Layout> file_layout(std::shared_ptr<Scanner> scanner, Query view,
                                          std::shared_ptr<const Pattern> pattern, Array squares);

/// Hands out every run of the view, one at a time.
void walk_file(Scanner& scanner, Query view, const VisitRun& visit);

}  // namespace hetpca

#endif
