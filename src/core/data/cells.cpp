#include "core/data/cells.h"

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

/// Below this share of observed cells the sparse layout is faster, and smaller than the input.
constexpr double kSparseDensity = 0.25;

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

Cells::Cells(const DataView& x, const Standardised& standardised, Team& team)
    : team_(team),
      mask_(x, standardised.columns, team),
      longer_(size(kRows) >= size(kColumns) ? kRows : kColumns),
      strip_buffers_(team.size()),
      run_buffers_(kMostRuns) {
  columns_.reserve(standardised.columns.size());
  for (const Index j : standardised.columns) {
    columns_.push_back(
        {x.col(j).data(), standardised.centre[j], 1 / (standardised.scale[j] * standardised.unit)});
  }
  layout_ = mask_.density() < kSparseDensity ? sparse_layout(columns_, mask_, longer_, team)
                                             : dense_layout(columns_, mask_);
}

Range Cells::strip(Side side, Index index) const {
  return {index * kStrip, std::min(kStrip, size(side) - index * kStrip)};
}

void Cells::visit_shorter(const Records& records, const Visit& visit) {
  team_.for_each(divide_up(size(shorter()), kStrip), [&](Index s, int /*worker*/) {
    visit(strip(shorter(), s), records.from(s * kStrip));
  });
}

void Cells::sum_longer(Widths widths, const Visit& produce, const Visit& consume) {
  const Range across{0, size(shorter())};
  const Records table = run_buffers_[0].records(across.count, widths);
  visit_shorter(table, [&](Range lines, const Records& records) {
    records.clear(lines.count);
    produce(lines, records);
  });
  team_.for_each(divide_up(size(longer_), kStrip), [&](Index s, int worker) {
    const Range lines = strip(longer_, s);
    const Records sums = strip_buffers_[worker].records(lines.count, widths);
    sums.clear(lines.count);
    layout_->add(longer_, lines, across, table, sums);
    consume(lines, sums);
  });
}

void Cells::sum_shorter(Widths widths, const Visit& produce, const Visit& consume) {
  const Range lines{0, size(shorter())};
  const Index strips = divide_up(size(longer_), kStrip);
  const Index affordable = size(longer_) / (4 * (widths[kMarks] + widths[kValues] + 1));
  const Index runs = std::min(strips, std::clamp<Index>(affordable, 2, kMostRuns));
  std::vector<Records> partial(runs);
  team_.for_each(runs, [&](Index run, int worker) {
    partial[run] = run_buffers_[run].records(lines.count, widths);
    partial[run].clear(lines.count);
    for (Index s = strips * run / runs; s < strips * (run + 1) / runs; ++s) {
      team_.monitor().check();
      const Range across = strip(longer_, s);
      const Records table = strip_buffers_[worker].records(across.count, widths);
      table.clear(across.count);
      produce(across, table);
      layout_->add(shorter(), lines, across, table, partial[run]);
    }
  });
  visit_shorter(partial[0], [&](Range some, const Records& sums) {
    for (Index run = 1; run < runs; ++run) {
      for (const Power p : kPowers) {
        const double* more = partial[run].at(p, some.first);
        vectorised([&] { add_scaled(1, more, sums.part[p], some.count * sums.width[p]); });
      }
    }
    consume(some, sums);
  });
}

void Cells::sum(Side side, Widths widths, const Visit& produce, const Visit& consume) {
  if (side == longer_) {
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
        layout_->add(longer_, lines, across, input, table);
        Eigen::Map<Matrix> image(table.part[kValues], table.width[kValues], lines.count);
        image.array().rowwise() *= weight.segment(lines.first, lines.count).transpose();
      },
      [&](Range lines, const Records& sums) { read_rows(sums, lines, kValues, out); });
  return out;
}

}  // namespace hetpca
