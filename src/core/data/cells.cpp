#include "core/data/cells.h"

#include <utility>

#include "core/data/background.h"
#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// A piece is a range of strips with its own partial sums. More feed more threads, at more cost.
constexpr Index kMostPieces = 16;

void write_rows(const MatrixRef& from, Range lines, Power power, const Records& to) {
  for (Index c = 0; c < from.cols(); ++c) {
    for (Index i = 0; i < lines.count; ++i) to.at(power, i)[c] = from(lines.first + i, c);
  }
}

void read_rows(const Records& from, Range lines, Power power, Matrix& to) {
  for (Index c = 0; c < to.cols(); ++c) {
    for (Index i = 0; i < lines.count; ++i) to(lines.first + i, c) = from.at(power, i)[c];
  }
}

/// A visit that takes several strips, one at a time.
Cells::Visit one_strip_at_a_time(const Cells::Visit& visit) {
  return [&visit](Range lines, const Records& records) {
    for (Index at = 0; at < lines.count; at += kStrip)
      visit({lines.first + at, std::min(kStrip, lines.count - at)}, records.from(at));
  };
}

}  // namespace

Cells::Cells(std::shared_ptr<const Layout> layout, Team& team)
    : layout_(std::move(layout)),
      team_(&team),
      strip_buffers_(team.size()),
      piece_buffers_(kMostPieces) {}

Cells Cells::root_weighted() const {
  return mapped([](const Run& run) {
    if (run.weights == nullptr) return;
    Eigen::Map<Array>(run.values, run.count) *=
        Eigen::Map<const Array>(run.weights, run.count).sqrt();
  });
}

std::optional<Cells> Cells::listed_part() const {
  const std::shared_ptr<const Layout> part = layout_->listed_part(team());
  return part ? std::optional<Cells>({part, team()}) : std::nullopt;
}

void Cells::run_tasks(Index count, const Runner::Task& task) const {
  hetpca::run_tasks(is_streamed() ? &layout_->passes()->runner() : nullptr, team(), count, task);
}

void Cells::share_passes(const std::vector<std::function<void()>>& tasks) const {
  if (is_streamed()) {
    run_tasks(static_cast<Index>(tasks.size()),
              [&](Index item, Team& /*alone*/) { tasks[item](); });
  } else {
    for (const std::function<void()>& task : tasks) task();
  }
}

// The pieces' own sums, all together, are kept to about a quarter of the cells in a pass.
Index Cells::pieces(Index width) const {
  const Index affordable =
      static_cast<Index>(cells_per_pass()) / size(shorter()) / (4 * (width + 1));
  return std::min(divide_up(size(longer()), kStrip), std::clamp<Index>(affordable, 2, kMostPieces));
}

void Cells::deal_strips(Index pieces, Index at_once,
                        const std::function<void(Index, Range, int)>& visit) const {
  const Index strips = divide_up(size(longer()), kStrip);
  team().for_each(pieces, [&](Index piece, int worker) {
    const Index end = std::min(strips * (piece + 1) / pieces * kStrip, size(longer()));
    for (Index first = strips * piece / pieces * kStrip; first < end; first += at_once * kStrip) {
      team().monitor().check();
      visit(piece, {first, std::min(at_once * kStrip, end - first)}, worker);
    }
  });
}

Index Cells::strips_at_once(Widths widths) const {
  return layout_->strips_at_once(widths[kMarks] + widths[kValues] + widths[kSquares]);
}

void Cells::for_each_strip(Index pieces,
                           const std::function<void(Index, Range, Range)>& visit) const {
  deal_strips(pieces, 1, [&](Index piece, Range lines, int /*worker*/) {
    const auto [rows, columns] = strip_ranges(pattern(), lines.first / kStrip);
    visit(piece, rows, columns);
  });
}

void Cells::walk(Index pieces, const std::function<void(Index, const Run&)>& visit) const {
  if (is_streamed()) {
    layout_->passes()->walk_all([&](const Run& run) { visit(0, run); });
    return;
  }
  for_each_strip(pieces, [&](Index piece, Range rows, Range columns) {
    walk(rows, columns, [&](const Run& run) { visit(piece, run); });
  });
}

void Cells::visit_shorter(const Records& records, const Visit& visit) {
  team().for_ranges(size(shorter()), kStrip,
                    [&](Range lines, int /*worker*/) { visit(lines, records.from(lines.first)); });
}

void Cells::sum_longer(Widths widths, const Visit& produce, const Visit& consume) {
  const Range across{0, size(shorter())};
  const Records table = piece_buffers_[0].records(across.count, widths);
  visit_shorter(table, [&](Range lines, const Records& records) {
    records.clear(lines.count);
    produce(lines, records);
  });
  const Index most = kStrip * strips_at_once(widths);
  team().for_ranges(size(longer()), most, [&](Range lines, int worker) {
    const Records sums = strip_buffers_[worker].records(lines.count, widths);
    sums.clear(lines.count);
    layout_->add(longer(), lines, across, table, sums);
    one_strip_at_a_time(consume)(lines, sums);
  });
}

void Cells::sum_shorter(Widths widths, const Visit& produce, const Visit& consume) {
  const Range lines{0, size(shorter())};
  const Index count = pieces(widths[kMarks] + widths[kValues]);
  std::vector<Records> partial(count);
  deal_strips(count, strips_at_once(widths), [&](Index piece, Range across, int worker) {
    if (partial[piece].part[kMarks] == nullptr) {
      partial[piece] = piece_buffers_[piece].records(lines.count, widths);
      partial[piece].clear(lines.count);
    }
    const Records table = strip_buffers_[worker].records(across.count, widths);
    table.clear(across.count);
    produce(across, table);
    layout_->add(shorter(), lines, across, table, partial[piece]);
  });
  visit_shorter(partial[0], [&](Range some, const Records& sums) {
    for (Index piece = 1; piece < count; ++piece) {
      for (const Power p : kPowers) {
        const double* more = partial[piece].at(p, some.first);
        vectorised([&] { add_scaled(1, more, sums.part[p], some.count * sums.width[p]); });
      }
    }
    consume(some, sums);
  });
}

void Cells::sum_in_memory(Side side, Widths widths, const Visit& produce, const Visit& consume) {
  if (side == longer()) {
    sum_longer(widths, produce, consume);
  } else {
    sum_shorter(widths, one_strip_at_a_time(produce), consume);
  }
}

void Cells::sum_streamed(Side side, Widths widths, const Visit& produce, const Visit& consume) {
  for (Index& width : widths) width = round_up(width, 4);
  const auto with_zeroed_records = [&](Side of, const Visit& visit) {
    team().for_ranges(size(of), kStrip, [&](Range lines, int worker) {
      const Records records = strip_buffers_[worker].records(lines.count, widths);
      records.clear(lines.count);
      visit(lines, records);
    });
  };
  Matrix table(widths[kMarks] + widths[kValues] + widths[kSquares], size(other(side)));
  with_zeroed_records(other(side), [&](Range lines, const Records& records) {
    produce(lines, records);
    records.copy_to(table.middleCols(lines.first, lines.count));
  });
  const Matrix sums = layout_->passes()->sum(side, widths, table);
  with_zeroed_records(side, [&](Range lines, const Records& records) {
    records.copy_from(sums.middleCols(lines.first, lines.count));
    consume(lines, records);
  });
}

void Cells::sum(Side side, Widths widths, const Visit& produce, const Visit& consume) {
  if (is_streamed()) {
    sum_streamed(side, widths, produce, consume);
  } else if (layout_->background() == nullptr) {
    sum_in_memory(side, widths, produce, consume);
  } else {
    // A sparse table is its listed cells less a low-rank term, whose sums have a closed form.
    BackgroundSums background(*layout_->background(), side);
    sum_in_memory(
        side, widths,
        [&](Range lines, const Records& table) {
          produce(lines, table);
          background.absorb(lines, table);
        },
        [&](Range lines, const Records& sums) {
          background.add_to(lines, sums);
          consume(lines, sums);
        });
  }
}

Matrix Cells::as_matrix() const {
  Matrix x = Matrix::Constant(size(kRows), size(kColumns), kNaN);
  walk(pieces(0), [&](Index /*piece*/, const Run& run) {
    for (Index t = 0; t < run.count; ++t) x(run.row(t), run.column) = run.values[t];
  });
  return x;
}

Array Cells::squares(Side side) {
  Array known = is_streamed() && side == kColumns ? layout_->passes()->known_squares() : Array();
  return known.size() > 0 ? known : Array(times(side, Vector::Ones(size(other(side))), kSquares));
}

Matrix Cells::times(Side side, const MatrixRef& vectors, Power power) {
  Widths widths{};
  widths[power] = vectors.cols();
  Matrix out(size(side), vectors.cols());
  sum(
      side, widths,
      [&](Range lines, const Records& table) { write_rows(vectors, lines, power, table); },
      [&](Range lines, const Records& sums) { read_rows(sums, lines, power, out); });
  return out;
}

void Cells::relay(Side side, Widths widths, const Visit& produce, const Visit& change,
                  const Visit& consume) {
  Buffer buffer;
  const Records shorter_records = buffer.records(size(shorter()), widths);
  if (side == shorter()) {
    sum(side, widths, produce, [&](Range lines, const Records& sums) {
      change(lines, sums);
      shorter_records.from(lines.first).copy_from(sums, lines.count);
    });
    sum(
        longer(), widths,
        [&](Range lines, const Records& table) {
          table.copy_from(shorter_records.from(lines.first), lines.count);
        },
        consume);
    return;
  }
  // For each strip: sum from the shorter side, apply `change`, and add to the shorter side's sums.
  std::optional<BackgroundSums> first_term, second_term;
  if (layout_->background() != nullptr) {
    first_term.emplace(*layout_->background(), side);
    second_term.emplace(*layout_->background(), shorter());
  }
  visit_shorter(shorter_records, [&](Range lines, const Records& table) {
    produce(lines, table);
    if (first_term) first_term->absorb(lines, table);
  });
  const Visit finish_strip = [&](Range lines, const Records& table) {
    if (first_term) first_term->add_to(lines, table);
    change(lines, table);
    if (second_term) second_term->absorb(lines, table);
  };
  sum_shorter(
      widths,
      [&](Range lines, const Records& table) {
        layout_->add(side, lines, {0, size(shorter())}, shorter_records, table);
        one_strip_at_a_time(finish_strip)(lines, table);
      },
      [&](Range lines, const Records& sums) {
        if (second_term) second_term->add_to(lines, sums);
        consume(lines, sums);
      });
}

TaskData Cells::run(BlockTask task) {
  return is_streamed() ? layout_->passes()->run(std::move(task)) : task.kind->run(task, *this);
}

Matrix Cells::gram_times(const MatrixRef& vectors, const Array& weight) {
  if (is_streamed() && layout_->passes()->cut() == longer())
    return layout_->passes()->gram_times(vectors, weight);
  if (is_streamed())
    return times(shorter(), weight.matrix().asDiagonal() * times(longer(), vectors));
  Matrix out(size(shorter()), vectors.cols());
  relay(
      longer(), {0, vectors.cols(), 0},
      [&](Range lines, const Records& table) { write_rows(vectors, lines, kValues, table); },
      [&](Range lines, const Records& table) {
        table.matrix(kValues, lines.count).array().rowwise() *=
            weight.segment(lines.first, lines.count).transpose();
      },
      [&](Range lines, const Records& sums) { read_rows(sums, lines, kValues, out); });
  return out;
}

// A line of the longer side belongs to one piece, so those pieces can share one matrix.
LineSums::LineSums(const Cells& cells, Side side, Index pieces, Index width)
    : lines_(cells.size(side)),
      parts_(side == cells.longer() ? 1 : pieces, Matrix::Zero(round_up(lines_, 8), width)) {}

Matrix LineSums::total() const {
  Matrix sum = parts_[0].topRows(lines_);
  for (std::size_t piece = 1; piece < parts_.size(); ++piece) sum += parts_[piece].topRows(lines_);
  return sum;
}

}  // namespace hetpca
