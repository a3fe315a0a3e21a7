#ifndef HETPCA_CORE_DATA_COMPRESSED_PATTERN_H
#define HETPCA_CORE_DATA_COMPRESSED_PATTERN_H

#include "core/data/compressed.h"
#include "core/data/pattern.h"

namespace hetpca {

std::shared_ptr<const Pattern> compressed_pattern(const Compressed& x, Unlisted unlisted,
                                                  const std::vector<Index>& columns);

}  // namespace hetpca

#endif
