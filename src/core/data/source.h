#ifndef HETPCA_CORE_DATA_SOURCE_H
#define HETPCA_CORE_DATA_SOURCE_H

#include "core/data/columns.h"
#include "core/data/compressed.h"
#include "core/data/layout.h"
#include "core/data/table.h"

namespace hetpca {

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
  /// Each row's sum over `columns`.
  virtual Array row_totals(const std::vector<Index>& columns, Team& team) const = 0;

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
