#include <cmath>
#include <utility>

#include "core/data/layouts.h"
#include "core/data/source.h"

namespace hetpca {
namespace {

constexpr Index kCellsPerItem = 1 << 16;

class DenseSource : public Source {
 public:
  explicit DenseSource(Table table) : table_(std::move(table)) {}

  Index size(Side side) const override { return side == kRows ? table_.rows() : table_.columns(); }

  ColumnSummary summarise(Team& team) const override {
    const Index n = table_.rows();
    const Index d = table_.columns();
    ColumnSummary out(d);
    const Index batch = divide_up(kCellsPerItem, n);
    team.for_ranges(d, batch, [&](Range some, int /*worker*/) {
      Vector scratch(n);
      for (Index j = some.first; j < some.end(); ++j) {
        out.set(j, describe(table_.read(j, {0, n}, scratch.data()), n));
      }
    });
    return out;
  }

  std::vector<double> values(Index j) const override {
    std::vector<double> out(table_.rows());
    const double* cells = table_.read(j, {0, table_.rows()}, out.data());
    std::size_t kept = 0;
    for (std::size_t i = 0; i < out.size(); ++i) {
      const double value = cells[i];
      out[kept] = value;
      kept += std::isnan(value) ? 0 : 1;
    }
    out.resize(kept);
    return out;
  }

  Array row_totals(const std::vector<Index>& columns, Team& /*team*/) const override {
    Array out = Array::Zero(table_.rows());
    Array scratch = out;
    for (const Index j : columns) {
      const double* cells = table_.read(j, {0, out.size()}, scratch.data());
      for (Index i = 0; i < out.size(); ++i) out[i] += std::isnan(cells[i]) ? 0 : cells[i];
    }
    return out;
  }

  std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                         Team& team) const override {
    return std::make_shared<Mask>(table_, columns, team);
  }

  std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk walk,
                                        Team& team) const override {
    const auto mask = std::make_shared<const Mask>(table_, standardised.columns, team,
                                                   standardised.is_known_complete);
    if (walk != Walk::none || !is_listed(mask->density())) {
      return dense_layout(table_, standardised, mask);
    }
    const auto list = [&](Index j, Range rows, std::vector<int>& row, std::vector<double>& value) {
      const Index column = standardised.columns[j];
      const double centre = standardised.centre[column];
      const double multiplier = standardised.multiplier(j);
      mask->for_each_cell(kColumns, j, rows, [&](Index i) {
        row.push_back(static_cast<int>(i));
        value.push_back((cell(i, column) - centre) * multiplier);
      });
    };
    return listed_layout(mask, {mask->shape(), list, team});
  }

  std::shared_ptr<const Source> subset(const Rows& rows) const override {
    return dense_source(table_.subset(rows));
  }

  Table table() const override { return table_; }

 private:
  double cell(Index i, Index j) const {
    double scratch = 0;
    return *table_.read(j, {i, 1}, &scratch);
  }

  Table table_;
};

}  // namespace

std::shared_ptr<const Source> dense_source(const Table& table) {
  return std::make_shared<DenseSource>(table);
}

}  // namespace hetpca
