#ifndef HETPCA_CORE_DATA_SOURCE_H
#define HETPCA_CORE_DATA_SOURCE_H

#include "core/data/columns.h"
#include "core/data/layout.h"
#include "core/data/table.h"

namespace hetpca {

/// Where the cells are: the user's data, in their own units.
class Source {
 public:
  virtual ~Source() = default;

  virtual Index size(Side side) const = 0;
  virtual ColumnSummary summarise(Team& team) const = 0;
  /// Column j's observed values.
  virtual std::vector<double> values(Index j) const = 0;
  /// 1 for each row with three values or more in `columns`, all equal. Otherwise 0.
  virtual Array flat_rows(const std::vector<Index>& columns) const = 0;

  virtual std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                                 Team& team) const = 0;
  /// The cells in the form that is fastest for them, or else with every gap in its run.
  virtual std::shared_ptr<const Layout> lay_out(const Standardised& standardised, bool with_gaps,
                                                Team& team) const = 0;
  /// A view of some rows, in increasing order.
  virtual std::shared_ptr<const Source> subset(const Rows& rows) const = 0;
};

/// A matrix in memory, with NaN in its gaps.
std::shared_ptr<const Source> dense_source(const Table& table);

}  // namespace hetpca

#endif
