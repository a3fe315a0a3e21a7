#ifndef HETPCA_CORE_FILE_QUERY_H
#define HETPCA_CORE_FILE_QUERY_H

#include <map>

#include "core/counts/kept_rows.h"
#include "core/data/cells.h"
#include "core/data/columns.h"
#include "core/parallel/team.h"

namespace hetpca {

/// Where a block lies in the whole view, which has this many rows.
struct BlockPlace {
  Side cut;
  Index origin, rows;

  /// A run of the block's, as one of the view's. `offsets` is scratch space for kRun of them.
  Run in_view(Run run, int* offsets) const;
};

/// Gives a block's cells after one more step of a view.
using BlockChange = std::function<Cells(const Cells& block, const BlockPlace& place)>;

/// What a pass is to find out about some rows and columns of a file. It is plain data, but for
/// `changes`, so it can be sent to another machine.
struct Query {
  enum class Kind { survey, sum, gram_times, walk, sweep, rows, kept };

  Kind kind;
  /// The file's rows and columns that are in view, in increasing order.
  std::array<Rows, 2> lines;
  /// A cell is (x - centre) * multiplier, less its lines' vectors in `term`, after the `changes`.
  Array centre = {}, multiplier = {};
  std::array<Matrix, 2> term = {};
  std::vector<BlockChange> changes = {};
  /// The side whose sums are wanted, and the records: see Passes. For gram_times they are that
  /// side's own, and `weight` has one entry per crossing line, or none if all are 1.
  Side side = kRows;
  Widths widths = {};
  Matrix table = {};
  Array weight = {};
  /// A Sweep's. Its records are in `term`, and its shared matrix in `table`.
  Array settings = {};
  RowWork work = {};
  /// From 1: the keeper whose rows take this step, which is all that `kept` asks. A sweep that has
  /// one gets its rows' records from them.
  Index keeper = 0;
  RowStep step = {};
  /// For a part: where its lines start among those of the whole query, on the side that is cut.
  Index origin = 0;
  /// And the whole query's rows, if it has `changes`.
  Index all_rows = 0;
};

/// By side, one column per line in view, or empty.
using Answer = std::array<Matrix, 2>;

/// By keeper and block.
using KeptBlocks = std::map<std::array<Index, 2>, KeptRows>;

/// A survey gives the table of RowRanges for the rows. For each column it gives a Description, and
/// then a checksum that does not depend on the blocks.
constexpr Index kChecksum = 7;
Description description_in(const Matrix& survey, Index j);

/// The part that lies in these of the file's lines, on the side that is `cut`.
Query part_of(const Query& query, Side cut, Range lines);
/// `block` holds the file's lines from `first` on, of that side.
/// `kept` has its rows, if the query has a keeper.
Answer answer_block(const Query& part, const DataView& block, Side cut, Index first, KeptRows* kept,
                    Team& team);
/// The answer for two neighbouring parts.
Answer joined(const Query& query, Side cut, Answer before, const Answer& after);

}  // namespace hetpca

#endif
