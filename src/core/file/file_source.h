#ifndef HETPCA_CORE_FILE_FILE_SOURCE_H
#define HETPCA_CORE_FILE_FILE_SOURCE_H

#include "core/data/source.h"
#include "core/file/scanner.h"

namespace hetpca {

/// One pass, over all of a file of this size.
Answer survey_file(Scanner& scanner, const std::array<Index, 2>& size);

/// A file with that survey. Its cells can only be plain ones.
std::shared_ptr<const Source> file_source(std::shared_ptr<Scanner> scanner, Answer survey);

}  // namespace hetpca

#endif
