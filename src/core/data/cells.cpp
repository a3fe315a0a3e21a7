#include "core/data/cells.h"

#include <utility>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// More pieces would feed more threads, but each has sums of its own to clear and add.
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

}  // namespace

Cells::Cells(std::shared_ptr<const Layout> layout, Team& team)
    : layout_(std::move(layout)),
      team_(&team),
      strip_buffers_(team.size()),
      piece_buffers_(kMostPieces) {}

Cells Cells::root_weighted() const {
  return mapped([](const Run& run) {
    if (run.weights == nullptr) return;
    Eigen::Map<Array>(run.values, run.count) *= Eigen::Map<const Array>(run.weights, run.count).sqrt();
  });
}

Index Cells::pieces(Index width) const {
  const Index affordable = size(longer()) / (4 * (width + 1));
  return std::min(divide_up(size(longer()), kStrip), std::clamp<Index>(affordable, 2, kMostPieces));
}

void Cells::deal_strips(Index pieces, const std::function<void(Index, Index, int)>& visit) const {
  const Index strips = divide_up(size(longer()), kStrip);
  team().for_each(pieces, [&](Index piece, int worker) {
    for (Index s = strips * piece / pieces; s < strips * (piece + 1) / pieces; ++s) {
      team().monitor().check();
      visit(piece, s, worker);
    }
  });
}

void Cells::for_each_strip(Index pieces,
                           const std::function<void(Index, Range, Range)>& visit) const {
  deal_strips(pieces, [&](Index piece, Index s, int /*worker*/) {
    const auto [rows, columns] = strip_ranges(pattern(), s);
    visit(piece, rows, columns);
  });
}

void Cells::walk(Index pieces, const std::function<void(Index, const Run&)>& visit) const {
  for_each_strip(pieces, [&](Index piece, Range rows, Range columns) {
    walk(rows, columns, [&](const Run& run) { visit(piece, run); });
  });
}

void Cells::visit_shorter(const Records& records, const Visit& visit) {
  team().for_each(divide_up(size(shorter()), kStrip), [&](Index s, int /*worker*/) {
    visit(strip_of(size(shorter()), s), records.from(s * kStrip));
  });
}

void Cells::sum_longer(Widths widths, const Visit& produce, const Visit& consume) {
  const Range across{0, size(shorter())};
  const Records table = piece_buffers_[0].records(across.count, widths);
  visit_shorter(table, [&](Range lines, const Records& records) {
    records.clear(lines.count);
    produce(lines, records);
  });
  team().for_each(divide_up(size(longer()), kStrip), [&](Index s, int worker) {
    const Range lines = strip_of(size(longer()), s);
    const Records sums = strip_buffers_[worker].records(lines.count, widths);
    sums.clear(lines.count);
    layout_->add(longer(), lines, across, table, sums);
    consume(lines, sums);
  });
}

void Cells::sum_shorter(Widths widths, const Visit& produce, const Visit& consume) {
  const Range lines{0, size(shorter())};
  const Index count = pieces(widths[kMarks] + widths[kValues]);
  std::vector<Records> partial(count);
  deal_strips(count, [&](Index piece, Index s, int worker) {
    if (partial[piece].part[kMarks] == nullptr) {
      partial[piece] = piece_buffers_[piece].records(lines.count, widths);
      partial[piece].clear(lines.count);
    }
    const Range across = strip_of(size(longer()), s);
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

void Cells::sum(Side side, Widths widths, const Visit& produce, const Visit& consume) {
  if (side == longer()) {
    sum_longer(widths, produce, consume);
  } else {
    sum_shorter(widths, produce, consume);
  }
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

Matrix Cells::gram_times(const MatrixRef& vectors, const Array& weight) {
  const Widths widths{0, vectors.cols(), 0};
  const Range across{0, size(shorter())};
  Buffer buffer;
  const Records input = buffer.records(across.count, widths);
  write_rows(vectors, across, kValues, input);
  Matrix out(across.count, vectors.cols());
  sum_shorter(
      widths,
      [&](Range lines, const Records& table) {
        layout_->add(longer(), lines, across, input, table);
        Eigen::Map<Matrix> image(table.part[kValues], table.width[kValues], lines.count);
        image.array().rowwise() *= weight.segment(lines.first, lines.count).transpose();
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
