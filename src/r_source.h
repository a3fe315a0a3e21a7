#ifndef HETPCA_R_SOURCE_H
#define HETPCA_R_SOURCE_H

#include "core/data/source.h"
#include "r_convert.h"

namespace hetpca {

/// From what core_source() gives in R.
std::shared_ptr<const Source> to_source(SEXP from, Team& team);

}  // namespace hetpca

#endif
