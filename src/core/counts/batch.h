#ifndef HETPCA_CORE_COUNTS_BATCH_H
#define HETPCA_CORE_COUNTS_BATCH_H

#include "core/counts/cell_terms.h"
#include "core/counts/sweep.h"

namespace hetpca {

/// A sweep's records of the columns, in single precision.
struct ColumnRecords {
  explicit ColumnRecords(const Sweep& sweep);

  Scalars fields(Range columns, Range wanted) const {
    return {numbers.data() + columns.first * width + wanted.first, columns.count, wanted.count,
            width, 1};
  }

  Index width;
  std::vector<float> numbers, dispersion, is_count, design_variance;
  /// The dispersions that make the counts Poisson's.
  std::vector<float> poisson_dispersion;
  /// For the signs of a copy, or empty.
  std::vector<std::uint32_t> bits;
};

/// A piece's sums for the columns, in parts that each have a whole number of vectors.
class ColumnTotals {
 public:
  ColumnTotals() = default;
  ColumnTotals(const Sweep& sweep, Index columns);

  /// The numbers that each column has.
  static std::vector<Index> parts_of(const Sweep& sweep);
  /// Parts of one or two sums are not padded.
  Index width(Index part) const { return widths_[part]; }
  float* at(Index part, Index column) { return parts_[part].data() + column * widths_[part]; }
  void add_to(Range columns, Matrix& out) const;

 private:
  std::vector<Index> used_, widths_;
  std::vector<SingleStore> parts_;
};

/// One thread's work on one batch of rows at a time.
class RowBatch {
 public:
  RowBatch(const Sweep& sweep, const ColumnRecords& columns, const Nonzeros& cells);

  void sweep(Index batch, ColumnTotals& totals, Matrix& row_results);

 private:
  /// One row for each of the batch's.
  using ByRow = Eigen::Array<float, kBatchRows, Eigen::Dynamic>;
  using PerRow = Eigen::Array<float, kBatchRows, 1>;

  template <class Visit>
  void for_each_tile(const Visit& visit);
  void load(Index batch);
  void set_variances();
  void weigh(bool as_poisson);
  ByRow curvature_times(const ByRow& direction);
  ByRow gradient() const;
  ByRow columns_penalty(const ByRow& scores) const;
  PerRow step(const PerRow& is_moving);
  void move_rows();
  const float* by_row(const ByRow& records, Index slot);
  void sum_for_columns(ColumnTotals& totals);
  void sum_residuals(ColumnTotals& totals);
  void report(Matrix& row_results);

  const Sweep& sweep_;
  const RecordFields fields_;
  const ColumnRecords& columns_;
  const Nonzeros& cells_;
  const Index rank_;
  const bool fits_depth_;
  const Eigen::MatrixXf shared_;
  Range rows_{};
  ByRow records_;
  /// Half of the scores' variances, and half of their squares in the basis of the columns'.
  ByRow halves_;
  /// The sums of r (1, f), and of w times the columns' variances, their shares and 1.
  ByRow slopes_, weights_;
  SingleStore counts_, cell_weights_, mean_, half_variance_, slope_;
  std::array<SingleStore, 3> turned_;
};

}  // namespace hetpca

#endif
