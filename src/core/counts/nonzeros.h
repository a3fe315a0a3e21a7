#ifndef HETPCA_CORE_COUNTS_NONZEROS_H
#define HETPCA_CORE_COUNTS_NONZEROS_H

#include "core/data/cells.h"

namespace hetpca {

/// A batch is this many rows, which are worked on together, side by side in the vector registers.
constexpr Index kBatchRows = 32;

/// The cells of a table that are not 0, gaps included, listed batch by batch.
class Nonzeros {
 public:
  /// A walk over the `cells` must hand out every one.
  explicit Nonzeros(const Cells& cells);

  Index rows() const { return rows_; }
  Index columns() const { return columns_; }
  Index count() const { return static_cast<Index>(batches_.size()); }
  Range rows_of(Index batch) const {
    return {batch * kBatchRows, std::min(kBatchRows, rows_ - batch * kBatchRows)};
  }
  /// Writes kBatchRows floats for each column, with gaps for the rows beyond the last.
  void unpack(Index batch, float* out) const;

 private:
  struct Cell {
    std::uint32_t place;
    float value;
  };

  Index rows_, columns_;
  std::vector<std::vector<Cell>> batches_;
};

}  // namespace hetpca

#endif
