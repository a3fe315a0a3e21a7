#ifndef HETPCA_R_SOURCE_H
#define HETPCA_R_SOURCE_H

#include "core/data/source.h"
#include "core/genome/genotypes.h"
#include "r_convert.h"

namespace hetpca {

struct CellSources {
  std::shared_ptr<const Source> cells;
  Table error, limit;
};

/// A data set's cells, errors and limits: each a matrix, or a source of R/data-source.R.
CellSources to_sources(const Rcpp::List& data, Team& team);

Bed to_bed(const Rcpp::List& from);

}  // namespace hetpca

#endif
