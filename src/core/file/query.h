#ifndef HETPCA_CORE_FILE_QUERY_H
#define HETPCA_CORE_FILE_QUERY_H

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

/// Transforms a block's cells.
using BlockChange = std::function<Cells(const Cells& block, const BlockPlace& place)>;

/// A task on some rows and columns of a file. Unless it has `changes`, it can be sent to a worker.
///
/// The task's block holds (x - centre) * multiplier, less the product of its row's and its column's
/// `term`, after the `changes`. Those three are among the task's inputs, and may be left out.
struct Query {
  /// The file's rows and columns that are in view, in increasing order.
  std::array<Rows, 2> lines;
  BlockTask task = {};
  std::vector<BlockChange> changes = {};
  /// The number of rows in the whole view, if there are `changes`.
  Index all_rows = 0;
};

/// The task that reads the raw values. Its result "survey" has each row's count of values. For each
/// column it has a Description, and then a checksum that does not depend on the blocks.
extern const TaskKind kSurvey;
constexpr Index kChecksum = 7;
Description description_in(const Matrix& survey, Index j);

/// The part that lies in these of the file's lines, on the side that is `cut`.
Query part_of(const Query& query, Side cut, Range lines);
/// `block` holds the file's lines from `first` on, of that side.
TaskData answer_block(const Query& part, const DataView& block, Side cut, Index first, Team& team);
/// The answer for two neighbouring parts.
TaskData joined(const Query& query, Side cut, TaskData before, const TaskData& after);

}  // namespace hetpca

#endif
