#ifndef HETPCA_CORE_DATA_COMPRESSED_H
#define HETPCA_CORE_DATA_COMPRESSED_H

#include <cmath>
#include <memory>

#include "core/data/lines.h"
#include "core/numeric/vectors.h"

namespace hetpca {

/// Some or all rows of a matrix that lists its cells column by column, by increasing row. The
/// caller keeps the arrays alive. A listed NaN is a gap.
class Compressed {
 public:
  Compressed(std::array<Index, 2> size, const int* start, const int* row, const double* value)
      : size_(size), start_(start), row_(row), value_(value) {}

  Index size(Side side) const { return size_[side]; }

  Compressed subset(const Rows& rows) const {
    Compressed out = *this;
    out.size_[kRows] = static_cast<Index>(rows.size());
    out.picked_ = std::make_shared<const Rows>(picked_ ? pick(*picked_, rows) : rows);
    Rows place(place_ ? place_->size() : size_[kRows], -1);
    for (int i = 0; i < out.size_[kRows]; ++i) place[(*out.picked_)[i]] = i;
    out.place_ = std::make_shared<const Rows>(std::move(place));
    return out;
  }

  /// How many of column j's cells are listed.
  Index listed(Index j) const {
    Index count = picked_ ? 0 : start_[j + 1] - start_[j];
    if (picked_) for_each(j, [&](Index /*i*/, double /*value*/) { ++count; });
    return count;
  }

  /// False if column j surely lists no gap. A sum is far faster than a test of each value.
  bool may_list_gaps(Index j) const {
    const double* values = value_ + start_[j];
    return std::isnan(dot(values, values, start_[j + 1] - start_[j]));
  }

  /// Calls visit(row, value) for column j's listed cells within `rows`.
  template <class Visit>
  void for_each(Index j, Range rows, const Visit& visit) const {
    const int* end = row_ + start_[j + 1];
    const Index first = picked_ ? (*picked_)[rows.first] : rows.first;
    const Index last = picked_ ? (*picked_)[rows.end() - 1] : rows.end() - 1;
    const int* place = place_ ? place_->data() : nullptr;
    for (const int* at = std::lower_bound(row_ + start_[j], end, first); at < end && *at <= last;
         ++at) {
      const int i = place == nullptr ? *at : place[*at];
      if (i >= 0) visit(i, value_[at - row_]);
    }
  }

  template <class Visit>
  void for_each(Index j, const Visit& visit) const {
    for_each(j, {0, size_[kRows]}, visit);
  }

 private:
  std::array<Index, 2> size_;
  const int *start_, *row_;
  const double* value_;
  /// The matrix's rows that are in view, and each one's place among those, or -1.
  std::shared_ptr<const Rows> picked_, place_;
};

/// What the cells that are not listed are.
enum class Unlisted { zeros, gaps };

}  // namespace hetpca

#endif
