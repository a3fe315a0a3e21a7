#ifndef HETPCA_CORE_DATA_TABLE_H
#define HETPCA_CORE_DATA_TABLE_H

#include <functional>
#include <memory>

#include "core/data/run.h"

namespace hetpca {

/// Some or all rows of a matrix, which is never copied or changed.
class Table {
 public:
  Table() = default;
  /// The caller keeps the matrix alive.
  explicit Table(const DataView& x) : data_(x.data()), stride_(x.rows()), columns_(x.cols()) {}
  explicit Table(std::shared_ptr<const Matrix> owned)
      : data_(owned->data()),
        stride_(owned->rows()),
        columns_(owned->cols()),
        owned_(std::move(owned)) {}
  /// A matrix that is made as it is read, on any thread.
  using Make = std::function<void(Index column, Range rows, double* out)>;
  Table(std::array<Index, 2> size, Make make)
      : stride_(size[kRows]), columns_(size[kColumns]), make_(std::move(make)) {}

  bool is_held() const { return !make_; }
  Index rows() const { return picked_ ? static_cast<Index>(picked_->size()) : stride_; }
  Index columns() const { return columns_; }
  bool empty() const { return columns_ == 0; }

  /// Column j in a run's rows, of a table that may have one row to stand for all, padded with
  /// `filler`.
  void read_beside(const Run& run, Index j, double filler, double* out) const {
    if (stride_ == 1 && is_held()) {
      std::fill_n(out, run.count, data_[j]);
    } else if (run.offsets != nullptr) {
      for (Index t = 0; t < run.count; ++t) out[t] = *read(j, {run.row(t), 1}, out + t);
    } else if (const double* cells = read(j, {run.first, run.count}, out); cells != out) {
      prefetch_after(j, {run.first, run.count});
      std::copy_n(cells, run.count, out);
    }
    std::fill(out + run.count, out + run.padded(), filler);
  }

  Table subset(const Rows& rows) const {
    Table out = *this;
    out.picked_ = std::make_shared<const Rows>(picked_ ? pick(*picked_, rows) : rows);
    return out;
  }

  /// Starts to load the part of a later column that a walk will come to, if there is one.
  void prefetch_after(Index j, Range rows) const {
    if (picked_ || make_ || j + 2 >= columns_ || stride_ == 1) return;
    for (Index i = rows.first; i < rows.end(); i += 8)
      __builtin_prefetch(data_ + (j + 2) * stride_ + i);
  }

  /// Part of column j: in place, or gathered into `scratch`.
  const double* read(Index j, Range rows, double* scratch) const {
    if (make_) {
      if (!picked_) make_(j, rows, scratch);
      for (Index i = 0; picked_ && i < rows.count; ++i)
        make_(j, {(*picked_)[rows.first + i], 1}, scratch + i);
      return scratch;
    }
    const double* column = data_ + j * stride_;
    if (!picked_) return column + rows.first;
    const int* row = picked_->data() + rows.first;
    for (Index i = 0; i < rows.count; ++i) scratch[i] = column[row[i]];
    return scratch;
  }

 private:
  const double* data_ = nullptr;
  Index stride_ = 0, columns_ = 0;
  std::shared_ptr<const Matrix> owned_;
  std::shared_ptr<const Rows> picked_;
  Make make_;
};

}  // namespace hetpca

#endif
