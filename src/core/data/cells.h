#ifndef HETPCA_CORE_DATA_CELLS_H
#define HETPCA_CORE_DATA_CELLS_H

#include <optional>

#include "core/data/layout.h"
#include "core/numeric/dense.h"

namespace hetpca {

/// Standardised cells, and the threads that pass over them. Every step of the fit is a sum, for
/// each line, of w x^p times a record of the line that crosses it.
class Cells {
 public:
  /// Writes, or reads, the records of at most kStrip lines. It may run on any thread.
  using Visit = std::function<void(Range lines, const Records& records)>;

  Cells(std::shared_ptr<const Layout> layout, Team& team);

  const Layout& layout() const { return *layout_; }
  const Pattern& pattern() const { return layout_->pattern(); }
  Index size(Side side) const { return pattern().size(side); }
  Side longer() const { return pattern().longer(); }
  Side shorter() const { return other(longer()); }
  bool complete() const { return layout_->complete(); }
  double cells_per_pass() const { return layout_->cells_per_pass(); }
  Team& team() const { return *team_; }
  /// Whether each pass reads a file.
  bool is_streamed() const { return layout_->passes() != nullptr; }
  /// Whether the cells are too many to copy, as those of a file or a sparse table are.
  bool is_implicit() const {
    return is_streamed() || layout_->background() != nullptr || !layout_->can_copy();
  }
  /// Runs tasks that each make passes over these cells, or over views of them.
  void run_tasks(Index count, const Runner::Task& task) const;
  /// Runs different tasks, one at a time. In a file they take turns, and share their passes.
  void share_passes(const std::vector<std::function<void()>>& tasks) const;

  /// The same cells, on other threads.
  Cells on(Team& team) const { return {layout_, team}; }
  /// Gives back the memory that is kept from pass to pass.
  void drop_buffers() { *this = on(team()); }
  /// These cells after `change`, as a view where that saves memory.
  Cells mapped(const VisitRun& change) const { return {layout_->mapped(change, team()), team()}; }
  /// The same as a copy where there is room, for cells that are read many times.
  Cells stored(const VisitRun& change) const {
    return layout_->can_copy() ? Cells(layout_->stored(change, team()), team()) : mapped(change);
  }
  /// These cells less `term`.
  Cells less(const LowRank& term) const { return {layout_->less(term, team()), team()}; }
  /// See Layout::listed_part(). Other cells have none.
  std::optional<Cells> listed_part() const;
  /// A view of sqrt(w) x, which keeps the weights.
  Cells root_weighted() const;
  /// Plain cells that hold sqrt(w) x.
  Cells whitened() const { return {layout_->whitened(team()), team()}; }

  /// For each line i of `side`, sum_j w_ij x_ij^p t_jp for p = 0, 1, 2 (kMarks, kValues, kSquares).
  /// `produce` fills the zeroed t_jp, of widths[p] numbers each, and `consume` gets the sums.
  void sum(Side side, Widths widths, const Visit& produce, const Visit& consume);

  /// Both sides' sums: `change` turns those of `side` into its t_jp, in place, and the other side's
  /// go to `consume`. It takes one pass if `side` is the longer. Not for a file.
  void relay(Side side, Widths widths, const Visit& produce, const Visit& change,
             const Visit& consume);
  /// Whether a task's block has every cell of its rows.
  bool holds_whole_rows() const { return !is_streamed() || layout_->passes()->cut() == kRows; }
  /// Runs the task where the cells are.
  TaskData run(BlockTask task);

  /// The cells' w x^p, zero-filled, times `vectors`: one row per line of `side`.
  Matrix times(Side side, const MatrixRef& vectors, Power power = kValues);

  /// Every cell, with NaN in the gaps.
  Matrix as_matrix() const;

  /// Each line's sum of w x^2.
  Array squares(Side side);

  /// Y' diag(weight) Y times `vectors`, for Y the zero-filled w x with its longer side as rows.
  Matrix gram_times(const MatrixRef& vectors, const Array& weight);

  /// How many pieces the strips are dealt into, when each piece sums `width` numbers for every
  /// line of the shorter side. The shape alone fixes it, so threads cannot change the rounding.
  Index pieces(Index width) const;
  /// Calls visit(piece, rows, columns) for each strip. One thread takes a piece's strips in order.
  void for_each_strip(Index pieces, const std::function<void(Index, Range, Range)>& visit) const;
  /// Hands out the runs of such a strip.
  void walk(Range rows, Range columns, const VisitRun& visit) const {
    layout_->walk(rows, columns, visit);
  }
  /// Hands out every run, with its piece.
  void walk(Index pieces, const std::function<void(Index piece, const Run&)>& visit) const;

 private:
  /// Calls visit(piece, lines, worker) for each piece's strips, so many at once.
  void deal_strips(Index pieces, Index at_once,
                   const std::function<void(Index, Range, int)>& visit) const;
  Index strips_at_once(Widths widths) const;
  void visit_shorter(const Records& records, const Visit& visit);
  void sum_longer(Widths widths, const Visit& produce, const Visit& consume);
  /// `produce` may be given several strips.
  void sum_shorter(Widths widths, const Visit& produce, const Visit& consume);
  void sum_in_memory(Side side, Widths widths, const Visit& produce, const Visit& consume);
  void sum_streamed(Side side, Widths widths, const Visit& produce, const Visit& consume);

  std::shared_ptr<const Layout> layout_;
  Team* team_;
  /// One per thread, and one per piece.
  std::vector<Buffer> strip_buffers_, piece_buffers_;
};

/// Sums that a walk adds to, `width` for each line of one side.
class LineSums {
 public:
  LineSums(const Cells& cells, Side side, Index pieces, Index width = 1);

  /// One column per sum, with rows padded to a multiple of 8.
  Matrix& of(Index piece) { return parts_[parts_.size() == 1 ? 0 : piece]; }
  Matrix total() const;

 private:
  Index lines_;
  std::vector<Matrix> parts_;
};

}  // namespace hetpca

#endif
