#include <cmath>
#include <utility>

#include "core/data/layouts.h"
#include "core/data/source.h"

namespace hetpca {
namespace {

constexpr Index kColumnsPerItem = 64;

class CompressedSource : public Source {
 public:
  CompressedSource(Compressed x, Unlisted unlisted) : x_(std::move(x)), unlisted_(unlisted) {}

  Index size(Side side) const override { return x_.size(side); }

  ColumnSummary summarise(Team& team) const override {
    const Index d = size(kColumns);
    ColumnSummary out(d);
    team.for_ranges(d, kColumnsPerItem, [&](Range some, int /*worker*/) {
      std::vector<double> listed;
      for (Index j = some.first; j < some.end(); ++j) {
        listed.clear();
        x_.for_each(j, [&](Index /*i*/, double value) { listed.push_back(value); });
        const auto count = static_cast<Index>(listed.size());
        const Description zeros{static_cast<double>(zeros_beside(count)), 0, 0, 0, 0, 0, 0};
        out.set(j, merged(zeros, describe(listed.data(), count)));
      }
    });
    return out;
  }

  std::vector<double> values(Index j) const override {
    std::vector<double> out;
    Index listed = 0;
    x_.for_each(j, [&](Index /*i*/, double value) {
      ++listed;
      if (!std::isnan(value)) out.push_back(value);
    });
    out.resize(out.size() + zeros_beside(listed));
    return out;
  }

  Array row_totals(const std::vector<Index>& columns, Team& /*team*/) const override {
    Array out = Array::Zero(size(kRows));
    for (const Index j : columns)
      x_.for_each(j, [&](Index i, double value) { out[i] += std::isnan(value) ? 0 : value; });
    return out;
  }

  std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                         Team& /*team*/) const override {
    const bool among_zeros = unlisted_ == Unlisted::zeros;
    std::array<Array, 2> counts = full_counts({size(kRows), static_cast<Index>(columns.size())});
    for (Array& count : counts) count *= among_zeros ? 1 : 0;
    for (Index j = 0; j < counts[kColumns].size(); ++j) {
      if (among_zeros && !x_.may_list_gaps(columns[j])) continue;
      x_.for_each(columns[j], [&](Index i, double value) {
        const double change = (std::isnan(value) ? 0 : 1) - (among_zeros ? 1 : 0);
        counts[kRows][i] += change;
        counts[kColumns][j] += change;
      });
    }
    return std::make_shared<Pattern>(std::move(counts));
  }

  std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk walk,
                                        Team& team) const override {
    const auto seen = pattern(standardised.columns, team);
    if (walk == Walk::cells || (walk == Walk::values && unlisted_ == Unlisted::zeros))
      return dense_layout(table(), standardised, seen);
    if (unlisted_ == Unlisted::zeros) return with_zeros(standardised, seen, team);
    const auto list = [&](Index j, Range rows, std::vector<int>& row, std::vector<double>& value) {
      list_values(standardised, j, standardised.centre[standardised.columns[j]], rows, row, value);
    };
    return listed_layout(seen, {seen->shape(), list, team});
  }

  std::shared_ptr<const Source> subset(const Rows& rows) const override {
    return compressed_source(x_.subset(rows), unlisted_);
  }

  Table table() const override {
    const double unlisted = unlisted_ == Unlisted::zeros ? 0 : kNaN;
    return {{size(kRows), size(kColumns)}, [x = x_, unlisted](Index j, Range rows, double* out) {
              std::fill_n(out, rows.count, unlisted);
              x.for_each(j, rows, [&](Index i, double cell) { out[i - rows.first] = cell; });
            }};
  }

 private:
  Index zeros_beside(Index listed) const {
    return unlisted_ == Unlisted::zeros ? size(kRows) - listed : 0;
  }

  void list_values(const Standardised& standardised, Index j, double centre, Range rows,
                   std::vector<int>& row, std::vector<double>& value) const {
    const double multiplier = standardised.multiplier(j);
    x_.for_each(standardised.columns[j], rows, [&](int i, double cell) {
      if (std::isnan(cell)) return;
      row.push_back(i);
      value.push_back((cell - centre) * multiplier);
    });
  }

  /// Lists a column's cells in full, with the zeros among them.
  void list_all(const Standardised& standardised, Index j, Range rows, std::vector<int>& row,
                std::vector<double>& value) const {
    const Index column = standardised.columns[j];
    std::vector<double> cells(rows.count);
    table().read(column, rows, cells.data());
    for (Index i = 0; i < rows.count; ++i) {
      if (std::isnan(cells[i])) continue;
      row.push_back(static_cast<int>(rows.first + i));
      value.push_back((cells[i] - standardised.centre[column]) * standardised.multiplier(j));
    }
  }

  // The centre is a background of rank one. That would cancel the digits of a column far from 0,
  // which must be mostly listed. So such columns are listed in full, and centred cell by cell.
  std::shared_ptr<const Layout> with_zeros(const Standardised& standardised,
                                           const std::shared_ptr<const Pattern>& seen,
                                           Team& team) const {
    const Index d = seen->size(kColumns);
    std::vector<bool> is_full(d);
    Vector centre(d);
    for (Index j = 0; j < d; ++j) {
      is_full[j] = 2 * x_.listed(standardised.columns[j]) > size(kRows);
      centre[j] = standardised.centre[standardised.columns[j]] * standardised.multiplier(j);
      if (is_full[j]) centre[j] = 0;
    }
    const auto list = [&](Index j, Range rows, std::vector<int>& row, std::vector<double>& value) {
      if (!is_full[j]) return list_values(standardised, j, 0, rows, row, value);
      list_all(standardised, j, rows, row, value);
    };
    const auto list_gaps = [&](Index j, Range rows, std::vector<int>& row,
                               std::vector<double>& value) {
      x_.for_each(standardised.columns[j], rows, [&](int i, double cell) {
        if (std::isnan(cell)) row.push_back(i);
      });
      value.resize(row.size());
    };
    std::optional<Listing> gaps;
    if (!seen->complete()) gaps.emplace(seen->shape(), list_gaps, team);
    return sparse_layout(seen, {seen->shape(), list, team}, gaps,
                         {Matrix::Ones(round_up(size(kRows), 8), 1), centre}, team);
  }

  Compressed x_;
  Unlisted unlisted_;
};

}  // namespace

std::shared_ptr<const Source> compressed_source(const Compressed& x, Unlisted unlisted) {
  return std::make_shared<CompressedSource>(x, unlisted);
}

}  // namespace hetpca
