#ifndef HETPCA_CORE_DATA_LAYOUT_H
#define HETPCA_CORE_DATA_LAYOUT_H

#include <memory>

#include "core/data/block_task.h"
#include "core/data/low_rank.h"
#include "core/data/pattern.h"
#include "core/data/records.h"
#include "core/data/run.h"
#include "core/parallel/team.h"

namespace hetpca {

class Layout;
class Listing;
class WorkingCells;

/// Cells that are read anew for each pass, so that a pass is made as a whole. Tables and sums have
/// one column per line, with the parts of its record one below the other.
class Passes {
 public:
  virtual ~Passes() = default;

  virtual Matrix sum(Side side, Widths widths, const Matrix& table) const = 0;
  /// The side that the blocks divide among them.
  virtual Side cut() const = 0;
  /// As Cells::gram_times(), if that is the longer side.
  virtual Matrix gram_times(const Eigen::Ref<const Matrix>& vectors, const Array& weight) const = 0;
  virtual TaskData run(BlockTask task) const = 0;
  /// Hands out every run, one at a time.
  virtual void walk_all(const VisitRun& visit) const = 0;
  /// Each column's sum of squares if that is known without a pass, or else empty.
  virtual Array known_squares() const = 0;
  /// As weighted_layout().
  virtual std::shared_ptr<const Layout> weighed(
      std::shared_ptr<const WorkingCells> cells) const = 0;
  /// What makes the passes.
  virtual Runner& runner() const = 0;
};

/// The rows and the columns of strip `s` of the longer side.
inline std::array<Range, 2> strip_ranges(const Pattern& pattern, Index s) {
  std::array<Range, 2> range{Range{0, pattern.size(kRows)}, Range{0, pattern.size(kColumns)}};
  range[pattern.longer()] = strip_of(pattern.size(pattern.longer()), s);
  return range;
}

/// A way to hold standardised cells. In each call one range is a strip of the longer side, or
/// for add() up to strips_at_once(), and the other is the whole shorter side.
class Layout : public std::enable_shared_from_this<Layout> {
 public:
  virtual ~Layout() = default;

  virtual const Pattern& pattern() const = 0;
  /// Whether every cell is there, and has weight 1.
  virtual bool complete() const { return pattern().complete(); }
  /// Whether there is room for a copy of every cell.
  virtual bool can_copy() const { return true; }
  /// The time of a pass, as a number of cells in tiles.
  virtual double cells_per_pass() const = 0;

  /// For each of `lines` of `side`, and each power p: sums += w x^p * table, over the line's cells
  /// within `across`. `table` and `sums` start where their ranges do.
  virtual void add(Side side, Range lines, Range across, const Records& table,
                   const Records& sums) const = 0;

  /// How many strips add() is best given at once, with records of this many numbers.
  virtual Index strips_at_once(Index /*width*/) const { return 1; }

  virtual void walk(Range rows, Range columns, const VisitRun& visit) const = 0;

  /// A copy with the values that `change` leaves in each run. It must leave gaps as they are.
  virtual std::shared_ptr<const Layout> stored(const VisitRun& change, Team& team) const = 0;
  /// The same, but free to call `change` again in every pass instead of copying.
  virtual std::shared_ptr<const Layout> mapped(const VisitRun& change, Team& team) const {
    return stored(change, team);
  }

  /// These cells less `term`.
  virtual std::shared_ptr<const Layout> less(const LowRank& term, Team& team) const {
    return mapped(term.subtraction(), team);
  }

  /// For a sparse table: what is taken off every cell, beside the corrections that add() sums.
  virtual const LowRank* background() const { return nullptr; }
  /// For a sparse table: its listed cells as they are, and zeros elsewhere. Only these can be
  /// walked or changed, and the zeros stay as they are.
  virtual std::shared_ptr<const Layout> listed_part(Team& /*team*/) const { return nullptr; }
  /// For listed cells among gaps.
  virtual const Listing* listing() const { return nullptr; }
  /// For a file: what stands in for add() and walk().
  virtual const Passes* passes() const { return nullptr; }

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
