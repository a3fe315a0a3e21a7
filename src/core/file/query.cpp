#include "core/file/query.h"

#include <cmath>
#include <cstring>
#include <utility>

#include "core/data/cells.h"
#include "core/data/layouts.h"
#include "core/data/source.h"

namespace hetpca {
namespace {

/// Checksums add up modulo this, which keeps them exact in a double.
constexpr std::uint64_t kChecksumModulus = std::uint64_t{1} << 52U;
constexpr Index kSurveyedAtOnce = 512;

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

TaskData survey_block(const Query& part, const Table& table, const std::vector<Index>& columns,
                      Team& team) {
  const Index n = table.rows();
  const auto d = static_cast<Index>(columns.size());
  Matrix by_column(kChecksum + 1, d);
  team.for_ranges(d, kSurveyedAtOnce, [&](Range some, int /*worker*/) {
    Vector scratch(n);
    for (Index j = some.first; j < some.end(); ++j) {
      const double* cells = table.read(columns[j], {0, n}, scratch.data());
      set_description(by_column, j, describe(cells, n));
      by_column(kChecksum, j) = checksum(cells, part.lines[kRows]);
    }
  });
  const Matrix by_row = Mask(table, columns, team).counts(kRows).transpose();
  return {{}, {Fields{{"survey", by_row}}, Fields{{"survey", by_column}}}};
}

Cells block_cells(const Query& part, const Table& table, std::vector<Index> columns, Side cut,
                  Team& team) {
  const auto& [by_row, by_column] = part.task.input.by_line;
  Standardised units = unchanged_columns(table.columns());
  units.columns = std::move(columns);
  for (std::size_t j = 0; j < units.columns.size() && by_column.count("centre") > 0; ++j) {
    units.centre[units.columns[j]] = by_column.at("centre").data()[j];
    units.scale[units.columns[j]] = 1 / by_column.at("multiplier").data()[j];
  }
  Cells cells(dense_layout(table, units, std::make_shared<Mask>(table, units.columns, team)), team);
  if (by_row.count("term") > 0)
    cells =
        cells.less({padded_rows(by_row.at("term").topRows(table.rows())), by_column.at("term")});
  for (const BlockChange& change : part.changes)
    cells = change(cells, {cut, part.task.origin, part.all_rows});
  return cells;
}

void merge_column_surveys(Matrix& into, const Matrix& more) {
  for (Index j = 0; j < into.cols(); ++j) {
    set_description(into, j, merged(description_in(into, j), description_in(more, j)));
    into(kChecksum, j) = std::fmod(into(kChecksum, j) + more(kChecksum, j), kChecksumModulus);
  }
}

}  // namespace

const TaskKind kSurvey("survey", nullptr);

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
  const TaskData& input = query.task.input;
  Query out{{},
            {query.task.kind, {input.shared}, query.task.origin + kept.first},
            query.changes,
            query.all_rows};
  out.lines[cut].assign(begin, end);
  out.lines[other(cut)] = query.lines[other(cut)];
  for (const auto& [name, field] : input.by_line[cut])
    out.task.input.by_line[cut][name] = field.middleRows(kept.first, kept.count);
  out.task.input.by_line[other(cut)] = input.by_line[other(cut)];
  return out;
}

TaskData answer_block(const Query& part, const DataView& block, Side cut, Index first, Team& team) {
  if (part.lines[cut].empty()) return {};
  std::array<Rows, 2> lines = part.lines;
  for (int& line : lines[cut]) line -= static_cast<int>(first);
  const bool is_whole = static_cast<Index>(lines[kRows].size()) == block.rows();
  const Table table = is_whole ? Table(block) : Table(block).subset(lines[kRows]);
  const std::vector<Index> columns(lines[kColumns].begin(), lines[kColumns].end());
  if (part.task.kind == &kSurvey) return survey_block(part, table, columns, team);
  Cells cells = block_cells(part, table, columns, cut, team);
  return cells.run(part.task);
}

TaskData joined(const Query& query, Side cut, TaskData before, const TaskData& after) {
  const auto join = [](Fields& into, const Fields& more, const auto& rule) {
    for (const auto& [name, field] : more) {
      if (!into.emplace(name, field).second) rule(into[name], field);
    }
  };
  const auto add = [](Matrix& into, const Matrix& more) { into += more; };
  join(before.shared, after.shared, add);
  join(before.by_line[cut], after.by_line[cut], [](Matrix& into, const Matrix& more) {
    into.conservativeResize(Eigen::NoChange, into.cols() + more.cols());
    into.rightCols(more.cols()) = more;
  });
  const bool merges = query.task.kind == &kSurvey && cut == kRows;
  join(before.by_line[other(cut)], after.by_line[other(cut)], merges ? merge_column_surveys : +add);
  return before;
}

}  // namespace hetpca
