#include "core/file/query.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "core/data/cells.h"
#include "core/data/dense_layout.h"
#include "core/data/source.h"

namespace hetpca {
namespace {

/// Checksums add up modulo this, which keeps them exact in a double.
constexpr std::uint64_t kChecksumModulus = std::uint64_t{1} << 52U;
constexpr Index kLinesPerItem = 512;

void set_description(Matrix& survey, Index j, const Description& of) {
  survey.col(j).head(kChecksum) << of.count, of.low, of.high, of.mean, of.spread, of.skew,
      of.kurtosis;
}

double checksum(const double* cells, const Rows& rows) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto row = static_cast<std::uint64_t>(rows[i]);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &cells[i], sizeof bits);
    bits = std::isnan(cells[i]) ? 1 : bits ^ (bits >> 32U);
    sum += bits * (2 * row * row + 1);
  }
  return static_cast<double>(sum % kChecksumModulus);
}

Answer survey_block(const Query& part, const Table& table, const std::vector<Index>& columns,
                    Team& team) {
  const Index n = table.rows();
  const auto d = static_cast<Index>(columns.size());
  Matrix by_column(kChecksum + 1, d);
  team.for_each(divide_up(d, kLinesPerItem), [&](Index item, int /*worker*/) {
    Vector scratch(n);
    for (Index j = item * kLinesPerItem; j < std::min(d, (item + 1) * kLinesPerItem); ++j) {
      const double* cells = table.read(columns[j], {0, n}, scratch.data());
      set_description(by_column, j, describe(cells, n));
      by_column(kChecksum, j) = checksum(cells, part.lines[kRows]);
    }
  });
  RowRanges by_row(n);
  team.for_each(divide_up(n, kLinesPerItem), [&](Index item, int /*worker*/) {
    const Range rows{item * kLinesPerItem, std::min(kLinesPerItem, n - item * kLinesPerItem)};
    double scratch[kLinesPerItem];
    for (const Index j : columns) {
      const double* cells = table.read(j, rows, scratch);
      for (Index i = 0; i < rows.count; ++i) by_row.add(rows.first + i, cells[i]);
    }
  });
  return {std::move(by_row.table), std::move(by_column)};
}

Cells block_cells(const Query& part, const Table& table, std::vector<Index> columns, Side cut,
                  Team& team) {
  Standardised units{std::move(columns), Array(table.columns()), Array(table.columns())};
  for (Index j = 0; j < part.centre.size(); ++j) {
    units.centre[units.columns[j]] = part.centre[j];
    units.scale[units.columns[j]] = 1 / part.multiplier[j];
  }
  Cells cells(dense_layout(table, units, std::make_shared<Mask>(table, units.columns, team)), team);
  if (part.term[kRows].cols() > 0) {
    Matrix rows = Matrix::Zero(round_up(table.rows(), 8), part.term[kRows].cols());
    rows.topRows(table.rows()) = part.term[kRows].topRows(table.rows());
    cells = cells.less({std::move(rows), part.term[kColumns]});
  }
  for (const BlockChange& change : part.changes)
    cells = change(cells, {cut, part.origin, part.all_rows});
  return cells;
}

Matrix sum_table(Cells& cells, Side side, Widths widths, const Matrix& table) {
  Matrix out(table.rows(), cells.size(side));
  cells.sum(
      side, widths,
      [&](Range lines, const Records& to) {
        to.copy_from(table.middleCols(lines.first, lines.count));
      },
      [&](Range lines, const Records& sums) {
        sums.copy_to(out.middleCols(lines.first, lines.count));
      });
  return out;
}

void merge_surveys(Side side, Matrix& into, const Matrix& more) {
  if (side == kRows) {
    into.row(0) += more.row(0);
    into.row(1) = into.row(1).cwiseMin(more.row(1));
    into.row(2) = into.row(2).cwiseMax(more.row(2));
    return;
  }
  for (Index j = 0; j < into.cols(); ++j) {
    set_description(into, j, merged(description_in(into, j), description_in(more, j)));
    into(kChecksum, j) = std::fmod(into(kChecksum, j) + more(kChecksum, j), kChecksumModulus);
  }
}

}  // namespace

Run BlockPlace::in_view(Run run, int* offsets) const {
  (cut == kRows ? run.first : run.column) += origin;
  if (run.first + run.padded() > round_up(rows, 8)) {
    std::iota(offsets, offsets + run.count, 0);
    run.offsets = offsets;
  }
  return run;
}

Description description_in(const Matrix& survey, Index j) {
  const double* at = &survey(0, j);
  return {at[0], at[1], at[2], at[3], at[4], at[5], at[6]};
}

Query part_of(const Query& query, Side cut, Range lines) {
  const Rows& all = query.lines[cut];
  const auto begin = std::lower_bound(all.begin(), all.end(), lines.first);
  const auto end = std::lower_bound(begin, all.end(), lines.end());
  const Range kept{begin - all.begin(), end - begin};
  const auto entries = [&](const Array& values, Side side) -> Array {
    return side == cut && values.size() > 0 ? values.segment(kept.first, kept.count) : values;
  };
  const Side crossing = other(query.side);
  const bool cuts_table =
      query.table.size() > 0 && cut == (query.kind == Query::Kind::sum ? crossing : query.side);
  Query out{query.kind,
            {},
            entries(query.centre, kColumns),
            entries(query.multiplier, kColumns),
            {},
            query.changes,
            query.side,
            query.widths,
            cuts_table ? query.table.middleCols(kept.first, kept.count) : query.table,
            entries(query.weight, crossing),
            query.settings,
            query.work,
            query.keeper,
            {query.step.task, query.step.shared, {}, query.step.scales, query.step.blend},
            query.origin + kept.first,
            query.all_rows};
  if (query.work.by_row.rows() > 1)
    out.work.by_row = query.work.by_row.middleRows(kept.first, kept.count);
  if (query.step.by_row.size() > 0)
    out.step.by_row = query.step.by_row.middleRows(kept.first, kept.count);
  out.work.origin += kept.first;
  out.lines[cut].assign(begin, end);
  out.lines[other(cut)] = query.lines[other(cut)];
  if (query.term[cut].cols() > 0)
    out.term[cut] = query.term[cut].middleRows(kept.first, kept.count);
  out.term[other(cut)] = query.term[other(cut)];
  return out;
}

Answer answer_block(const Query& part, const DataView& block, Side cut, Index first, KeptRows* kept,
                    Team& team) {
  Answer out;
  if (part.lines[cut].empty()) return out;
  if (part.kind == Query::Kind::kept) return {kept->step(part.step), Matrix()};
  std::array<Rows, 2> lines = part.lines;
  for (int& line : lines[cut]) line -= static_cast<int>(first);
  const bool is_whole = static_cast<Index>(lines[kRows].size()) == block.rows();
  const Table table = is_whole ? Table(block) : Table(block).subset(lines[kRows]);
  const std::vector<Index> columns(lines[kColumns].begin(), lines[kColumns].end());
  if (part.kind == Query::Kind::survey) return survey_block(part, table, columns, team);
  if (part.kind == Query::Kind::sweep) {
    const auto run = [&](const Sweep& sweep) {
      return run_sweep(sweep, {table, columns, team}, team);
    };
    Sweep sweep{part.settings, part.term, part.table};
    return kept == nullptr ? run(sweep) : kept->sweep(part.step, std::move(sweep), run);
  }
  Cells cells = block_cells(part, table, columns, cut, team);
  if (part.kind == Query::Kind::rows) return cells.run(part.work);
  if (part.kind == Query::Kind::walk) {
    cells.walk(1, [](Index /*piece*/, const Run& /*run*/) {});
  } else if (part.kind == Query::Kind::sum) {
    out[part.side] = sum_table(cells, part.side, part.widths, part.table);
  } else {
    Matrix image = sum_table(cells, cut, part.widths, part.table);
    if (part.weight.size() > 0) image.array().rowwise() *= part.weight.transpose();
    out[part.side] = sum_table(cells, part.side, part.widths, image);
  }
  return out;
}

Answer joined(const Query& query, Side cut, Answer before, const Answer& after) {
  const bool has_moments =
      query.kind == Query::Kind::kept ? !query.step.gives_rows() : query.keeper > 0;
  for (const Side side : kSides) {
    Matrix& into = before[side];
    const Matrix& more = after[side];
    if (more.cols() == 0) continue;
    if (into.cols() == 0) {
      into = more;
    } else if (side == kRows && has_moments) {
      join_answers(query.step.task, into, more);
    } else if (side == cut) {
      into.conservativeResize(Eigen::NoChange, into.cols() + more.cols());
      into.rightCols(more.cols()) = more;
    } else if (query.kind == Query::Kind::survey) {
      merge_surveys(side, into, more);
    } else {
      into += more;
    }
  }
  return before;
}

}  // namespace hetpca
