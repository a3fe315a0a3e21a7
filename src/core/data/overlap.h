#ifndef HETPCA_CORE_DATA_OVERLAP_H
#define HETPCA_CORE_DATA_OVERLAP_H

#include "core/data/cells.h"
#include "core/data/source.h"

// How the observed cells link the rows and the columns to each other.
namespace hetpca {

/// The number of columns in each of the blocks of rows that share no column with each other.
/// `pattern` is that of the `standardised` columns.
std::vector<Index> disjoint_blocks(const Source& source, const Standardised& standardised,
                                   const Pattern& pattern, Team& team);

/// Whether some rows, or columns, are seen together far less often than gaps at random would have
/// it, as with several forms of a survey.
bool has_planned_gaps(Cells& cells);

}  // namespace hetpca

#endif
