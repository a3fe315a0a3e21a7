#ifndef HETPCA_CORE_DATA_CELLS_H
#define HETPCA_CORE_DATA_CELLS_H

#include <functional>

#include "core/data/columns.h"
#include "core/data/layout.h"
#include "core/numeric/dense.h"

namespace hetpca {

/// The observed cells of standardised data. Every pass that the fit makes over them is a sum, for
/// each line, of x^p times a record of the line that crosses it.
class Cells {
 public:
  /// Writes, or reads, the records of at most kStrip lines. It may run on any thread.
  using Visit = std::function<void(Range lines, const Records& records)>;

  Cells(const DataView& x, const Standardised& standardised, Team& team);
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;

  Index size(Side side) const { return mask_.size(side); }
  Side shorter() const { return other(longer_); }
  const Mask& mask() const { return mask_; }
  Team& team() const { return team_; }
  const Column& column(Index j) const { return columns_[j]; }

  /// `produce` fills zeroed records for the other side, and `consume` gets the sums for `side`.
  /// The longer side's records exist one strip at a time.
  void sum(Side side, Widths widths, const Visit& produce, const Visit& consume);

  /// The data, zero-filled and raised to `power`, times `vectors`: one row per line of `side`.
  Matrix times(Side side, const MatrixRef& vectors, Power power = kValues);

  /// Y' diag(weight) Y times `vectors`, for Y the zero-filled data with its longer side as rows.
  Matrix gram_times(const MatrixRef& vectors, const Array& weight);

 private:
  Range strip(Side side, Index index) const;
  void visit_shorter(const Records& records, const Visit& visit);
  void sum_longer(Widths widths, const Visit& produce, const Visit& consume);
  void sum_shorter(Widths widths, const Visit& produce, const Visit& consume);

  Team& team_;
  std::vector<Column> columns_;
  Mask mask_;
  Side longer_;
  std::unique_ptr<Layout> layout_;
  /// One per thread, and one per run of strips.
  std::vector<Buffer> strip_buffers_, run_buffers_;
};

}  // namespace hetpca

#endif
