#ifndef HETPCA_CORE_DATA_SOURCE_H
#define HETPCA_CORE_DATA_SOURCE_H

#include "core/counts/kept_rows.h"
#include "core/data/columns.h"
#include "core/data/compressed.h"
#include "core/data/layout.h"
#include "core/data/table.h"

namespace hetpca {

/// One column per row: the count of its values, the least and the greatest.
struct RowRanges {
  explicit RowRanges(Index n) : table(Eigen::Vector3d(0, kInfinity, -kInfinity).replicate(1, n)) {}

  void add(Index i, double value, double times = 1) {
    table(0, i) += value >= -kInfinity ? times : 0;
    table(1, i) = std::min(table(1, i), value);
    table(2, i) = std::max(table(2, i), value);
  }
  /// As Source::flat_rows().
  Array flat() const {
    return (table.row(0).array() > 2 && table.row(1).array() == table.row(2).array())
        .cast<double>();
  }

  Matrix table;
};

/// What a walk over a layout must hand out: nothing, every value, or every gap too.
enum class Walk { none, values, cells };

/// Where the cells are: the user's data, in their own units.
class Source {
 public:
  virtual ~Source() = default;

  virtual Index size(Side side) const = 0;
  virtual ColumnSummary summarise(Team& team) const = 0;
  /// Column j's observed values.
  virtual std::vector<double> values(Index j) const = 0;
  /// Calls visit(c, values) with those of each of `columns`, on any thread. A file has only this.
  using VisitValues = std::function<void(Index c, std::vector<double>& values)>;
  virtual void visit_values(const std::vector<Index>& columns, Team& team,
                            const VisitValues& visit) const {
    team.for_each(static_cast<Index>(columns.size()), [&](Index c, int /*worker*/) {
      std::vector<double> found = values(columns[c]);
      visit(c, found);
    });
  }
  /// 1 for each row with three values or more in `columns`, all equal. Otherwise 0.
  virtual Array flat_rows(const std::vector<Index>& columns) const = 0;

  /// Each row's sum over `columns`.
  virtual Array row_totals(const std::vector<Index>& columns) const = 0;

  virtual std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                                 Team& team) const = 0;
  /// The cells in the form that is fastest for them, of those that allow the `walk`.
  virtual std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk walk,
                                                Team& team) const = 0;
  /// A view of some rows, in increasing order.
  virtual std::shared_ptr<const Source> subset(const Rows& rows) const = 0;
  /// Every cell, in any order. A file has none.
  virtual Table table() const { return {}; }
  /// For a file: what lets several tasks share each read of it.
  virtual Runner* runner() const { return nullptr; }
  /// For a file of counts, whose blocks must cut its rows: what sweeps each as it is read.
  virtual Sweeper sweeper(const std::vector<Index>& /*columns*/) const { return nullptr; }
  /// And what keeps each block's rows where it is swept.
  virtual std::unique_ptr<RowKeeper> row_keeper(const std::vector<Index>& /*columns*/) const {
    return nullptr;
  }
};

/// The one rule for storage. Below this share of the cells, a list of them is faster than a matrix,
/// and smaller.
inline bool is_listed(double share) { return share < 0.25; }

/// A matrix in memory, with NaN in its gaps.
std::shared_ptr<const Source> dense_source(const Table& table);
/// A sparse matrix or a long table.
std::shared_ptr<const Source> compressed_source(const Compressed& x, Unlisted unlisted);

}  // namespace hetpca

#endif
