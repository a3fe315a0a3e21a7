#ifndef HETPCA_CORE_COUNTS_KEPT_ROWS_H
#define HETPCA_CORE_COUNTS_KEPT_ROWS_H

#include <optional>

#include "core/counts/sweep.h"
#include "core/numeric/anderson.h"

// While a fit of counts iterates, its rows stay where they are swept. The iteration sends them
// small maps and gets back moments, so what passes between the two does not grow with the rows.
// A row's vector is u = (logarithmic depth, scores, design), of length m = 1 + k + p.
namespace hetpca {

/// It is plain data, so it can be sent to another machine.
struct RowStep {
  /// `hold` takes the rows' records, and `release` gives them back, one column each.
  /// `lend` makes any extrapolation, and gives a sweep's records in the same way. `take` reads its
  /// results, and gives RowMoments. `settle` maps the vectors, and gives RowChanges.
  enum class Task { hold, lend, take, settle, release };

  Task task = Task::hold;
  /// k x (k + 2): the basis, centre and curvature of a RowCurvature. For `settle` it is the
  /// m x (1 + k) matrix that gives the new depth and scores.
  Matrix shared = {};
  /// For `hold` and `take`: one row per row.
  Matrix by_row = {};
  /// For `lend`: what the scores and the depths count for in extrapolation, once it is to begin.
  /// After that, the weights of the images.
  Array scales = {}, blend = {};

  bool gives_rows() const { return task == Task::lend || task == Task::release; }
};

/// Where the parts of a `take`'s answer lie. It has m rows.
struct RowMoments {
  Index size() const { return table.rows(); }
  /// The sum of u u' under the survey weights.
  auto weighted() const { return table.leftCols(size()); }
  /// The plain sum of u times the u before the sweep.
  auto with_before() const { return table.middleCols(size(), size()); }
  /// The sum of the squared totals, and then the weighted sums of the variances in the basis.
  auto sums() const { return table.col(2 * size()); }
  /// The vectors that are least, and greatest, in each entry.
  auto farthest() const { return table.rightCols(2 * size()); }

  Matrix table;
};

/// And those of a `settle`'s.
struct RowChanges {
  Index rank() const { return (table.cols() - 2) / 2; }
  /// The sums of z z' for the new scores, and for their change since before the sweep.
  auto scores() const { return table.topLeftCorner(rank(), rank()); }
  auto change() const { return table.block(0, rank(), rank(), rank()); }
  /// See AndersonHistory::record().
  auto overlaps() const { return table.topRightCorner(kAndersonDepth, 2); }

  Matrix table;
};

/// The answer for two neighbouring sets of rows, unless the step gives rows.
void join_answers(RowStep::Task task, Matrix& into, const Matrix& more);

/// Some of the rows.
class KeptRows {
 public:
  Matrix step(const RowStep& step);
  /// `lend`, a sweep of the records by `run`, and `take`, whose answer stands in for the rows'.
  SweepSums sweep(const RowStep& step, Sweep sweep,
                  const std::function<SweepSums(const Sweep&)>& run);

 private:
  Matrix lend(const RowStep& step);
  Matrix take(const Matrix& shared, const Matrix& results);
  Matrix settle(const Matrix& map);
  Array packed() const;
  void unpack();

  SweepFields at_{};
  /// As a sweep's, but with the scores in their own basis.
  Matrix records_;
  /// The vectors that were last lent.
  Matrix before_;
  double score_scale_ = 0;
  Array depth_scale_;
  std::optional<AndersonHistory> history_;
};

/// All the rows, wherever they are kept.
class RowKeeper {
 public:
  virtual ~RowKeeper() = default;

  /// As in KeptRows.
  virtual Matrix step(RowStep step) = 0;
  virtual SweepSums sweep(RowStep step, Sweep sweep) = 0;
};

/// Takes records to a sweep's basis, or with `back`, from it. `shared` is as in a RowStep.
void change_row_basis(const Matrix& shared, bool back, Matrix& records);

/// No extrapolation more than halves or doubles a positive number.
Array leapt(const Array& values, const Array& logarithms);

}  // namespace hetpca

#endif
