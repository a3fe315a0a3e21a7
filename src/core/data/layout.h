#ifndef HETPCA_CORE_DATA_LAYOUT_H
#define HETPCA_CORE_DATA_LAYOUT_H

#include <memory>

#include "core/data/pattern.h"
#include "core/data/records.h"
#include "core/data/run.h"
#include "core/parallel/team.h"

namespace hetpca {

/// The rows and the columns of strip `s` of the longer side.
inline std::array<Range, 2> strip_ranges(const Pattern& pattern, Index s) {
  std::array<Range, 2> range{Range{0, pattern.size(kRows)}, Range{0, pattern.size(kColumns)}};
  range[pattern.longer()] = strip_of(pattern.size(pattern.longer()), s);
  return range;
}

/// A way to hold standardised cells. In each call one range is a strip of the longer side, and the
/// other is the whole shorter side.
class Layout : public std::enable_shared_from_this<Layout> {
 public:
  virtual ~Layout() = default;

  virtual const Pattern& pattern() const = 0;
  /// Whether every cell is there, and has weight 1.
  virtual bool complete() const { return pattern().complete(); }
  /// The time of a pass, as a number of cells in tiles.
  virtual double cells_per_pass() const = 0;

  /// For each of `lines` of `side`, and each power p: sums += w x^p * table, over the line's cells
  /// within `across`. `table` and `sums` start where their ranges do.
  virtual void add(Side side, Range lines, Range across, const Records& table,
                   const Records& sums) const = 0;

  virtual void walk(Range rows, Range columns, const VisitRun& visit) const = 0;

  /// A copy with the values that `change` leaves in each run. It must leave gaps as they are.
  virtual std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const = 0;
  /// The same, but free to call `change` again in every pass instead of copying.
  virtual std::shared_ptr<const Layout> mapped(const VisitRun& change, Team& team) const {
    return stored(change, team);
  }

  /// Plain cells that hold sqrt(w) x, and so have equal noise.
  virtual std::shared_ptr<const Layout> whitened(Team& /*team*/) const {
    return shared_from_this();
  }

  /// Walks all cells. Runs of one column may be visited on several threads at once.
  void walk_strips(Team& team, const VisitRun& visit) const {
    team.for_each(divide_up(pattern().size(pattern().longer()), kStrip), [&](Index s, int) {
      const auto [rows, columns] = strip_ranges(pattern(), s);
      walk(rows, columns, visit);
    });
  }
};

}  // namespace hetpca

#endif
