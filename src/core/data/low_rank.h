#ifndef HETPCA_CORE_DATA_LOW_RANK_H
#define HETPCA_CORE_DATA_LOW_RANK_H

#include <memory>

#include "core/data/run.h"

namespace hetpca {

/// A number for each cell: its row's vector times its column's. Copies share their tables.
class LowRank {
 public:
  /// `rows` is padded to a multiple of 8.
  LowRank(Matrix rows, Matrix columns);

  /// One row per line.
  const Matrix& vectors(Side side) const { return (*tables_)[side]; }
  /// Writes run.padded() numbers.
  void at(const Run& run, double* out) const;
  /// A change that takes these numbers off the cells.
  VisitRun subtraction() const;

  LowRank operator-() const { return {vectors(kRows), -vectors(kColumns)}; }
  LowRank operator+(const LowRank& more) const;

 private:
  std::shared_ptr<const std::array<Matrix, 2>> tables_;
};

/// Each cell times its row's and its column's factor. The rows' are padded to a multiple of 8.
VisitRun scaling(const Array& rows, const Array& columns);

}  // namespace hetpca

#endif
