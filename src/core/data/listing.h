#ifndef HETPCA_CORE_DATA_LISTING_H
#define HETPCA_CORE_DATA_LISTING_H

#include <memory>

#include "core/data/low_rank.h"
#include "core/data/records.h"
#include "core/parallel/team.h"

namespace hetpca {

/// Where the listed cells of one strip are, by line of the shorter side. Sums for either side then
/// stream through that side's records, and jump only among the strip's, which stay in the cache.
struct StripList {
  /// The lines that have a cell, and where the cells of each start.
  std::vector<int> line;
  std::vector<std::uint32_t> start{0};
  /// Where each band of the shorter side starts among those lines.
  std::vector<std::uint32_t> band{0};
  /// Each cell's line within the strip.
  std::vector<std::uint8_t> place;
  /// The cells in the strips before.
  Index before = 0;
};

/// Appends the rows, in increasing order, and the values of column j's cells within `rows`.
using ListColumn =
    std::function<void(Index j, Range rows, std::vector<int>& row, std::vector<double>& value)>;

/// Some of a table's cells, each with a number. Copies share their storage.
class Listing {
 public:
  Listing(const std::array<Index, 2>& size, const ListColumn& list, Team& team);

  double count() const;
  /// As Layout::add(), for any number of strips.
  void add(Side side, Range lines, Range across, const Records& table, const Records& sums) const;
  /// The places of a strip's cells: that of the longer side among these `rows` and `columns`.
  Range places(Range rows, Range columns) const;
  /// As add(), with other numbers for the strip's cells, and for one part of the records.
  void add_numbers(const double* numbers, Power power, Side side, Range lines, Range across,
                   const Records& table, const Records& sums) const;
  /// As Layout::walk().
  void walk(Range rows, Range columns, const VisitRun& visit) const;

  /// The same cells, with the numbers that `change` leaves in each run.
  Listing changed(const VisitRun& change, Team& team) const;
  /// The same cells, with the numbers that combine(own, term's, count) leaves in a strip's `own`.
  Listing combined(const LowRank& term,
                   const std::function<void(double*, const double*, Index)>& combine,
                   Team& team) const;

 private:
  using Values = std::vector<std::vector<double>>;

  Listing rewritten(const std::function<void(Index strip, double*)>& rewrite, Team& team) const;
  void visit_strip(Index strip, const VisitRun& visit, double* changed) const;

  Side longer_;
  std::shared_ptr<const std::vector<StripList>> strips_;
  std::shared_ptr<const Values> values_;
};

/// For each power p: sums += x^p * table, over a strip's listed cells in one `band`. The sums
/// are the strip's own lines' if `for_strip`, and otherwise the table is.
void add_listed(const StripList& list, Index band, const double* values, bool for_strip,
                const Records& table, const Records& sums);

}  // namespace hetpca

#endif
