#include "core/file/file_source.h"

#include <stdexcept>
#include <utility>

namespace hetpca {
namespace {

/// Whole columns are gathered until they have this many cells, as the largest block does.
constexpr Index kMostGathered = Index{1} << 25U;

Rows all_lines(Index count) {
  Rows out(count);
  std::iota(out.begin(), out.end(), 0);
  return out;
}

FileSurvey survey_lines(Scanner& scanner, const std::array<Rows, 2>& lines) {
  TaskData found = scanner.ask({lines, {&kSurvey}});
  return {found.by_line[kRows]["survey"], found.by_line[kColumns]["survey"]};
}

class FileSource : public Source {
 public:
  FileSource(std::shared_ptr<Scanner> scanner, std::array<Rows, 2> lines, FileSurvey survey)
      : scanner_(std::move(scanner)), lines_(std::move(lines)), survey_(std::move(survey)) {}

  Index size(Side side) const override { return static_cast<Index>(lines_[side].size()); }
  Runner* runner() const override { return scanner_.get(); }

  ColumnSummary summarise(Team& /*team*/) const override {
    ColumnSummary out(size(kColumns));
    for (Index j = 0; j < size(kColumns); ++j) out.set(j, description_in(survey()[kColumns], j));
    return out;
  }

  std::vector<double> values(Index /*j*/) const override {
    throw std::logic_error("a file is not read by single columns");
  }

  void visit_values(const std::vector<Index>& columns, Team& team,
                    const VisitValues& visit) const override {
    const auto count = static_cast<Index>(columns.size());
    const Index width = divide_up(kMostGathered, size(kRows));
    for (Index first = 0; first < count; first += width) {
      const Index d = std::min(width, count - first);
      std::vector<std::vector<double>> gathered(d);
      for (std::vector<double>& column : gathered) column.reserve(size(kRows));
      const Query view{within({columns.begin() + first, columns.begin() + first + d})};
      walk_file(*scanner_, view, [&](const Run& run) {
        std::copy_if(run.values, run.values + run.count, std::back_inserter(gathered[run.column]),
                     [](double value) { return !std::isnan(value); });
      });
      team.for_each(d, [&](Index c, int /*worker*/) { visit(first + c, gathered[c]); });
    }
  }

  Array row_totals(const std::vector<Index>& columns, Team& team) const override {
    Cells cells(file_layout(scanner_, {within(columns)}, pattern(columns, team), {}), team);
    return cells.times(kRows, Vector::Ones(cells.size(kColumns)));
  }

  std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                         Team& /*team*/) const override {
    const Array by_column = survey()[kColumns].row(0);
    std::array<Array, 2> counts{survey()[kRows].row(0), Array(columns.size())};
    Array left_out = by_column;
    for (Index j = 0; j < counts[kColumns].size(); ++j) {
      counts[kColumns][j] = std::exchange(left_out[columns[j]], 0);
    }
    // Columns that are full or empty can be taken off the rows' counts without a pass.
    const auto is_full = left_out == static_cast<double>(size(kRows));
    counts[kRows] -= static_cast<double>(is_full.count());
    if (!(is_full || left_out == 0).all()) {
      counts[kRows].setZero();
      if (!columns.empty()) counts[kRows] = survey_lines(*scanner_, within(columns))[kRows].row(0);
    }
    return std::make_shared<Pattern>(std::move(counts));
  }

  std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk /*walk*/,
                                        Team& team) const override {
    const auto d = static_cast<Index>(standardised.columns.size());
    Query view{within(standardised.columns)};
    Matrix& centre = view.task.input.by_line[kColumns]["centre"] = Vector(d);
    Matrix& multiplier = view.task.input.by_line[kColumns]["multiplier"] = Vector(d);
    Array squares = Array::Zero(d);
    for (Index j = 0; j < d; ++j) {
      const Description column = description_in(survey()[kColumns], standardised.columns[j]);
      centre(j) = standardised.centre[standardised.columns[j]];
      multiplier(j) = standardised.multiplier(j);
      if (column.count == 0) continue;
      squares[j] = (column.count - 1) * square(column.spread * multiplier(j)) +
                   column.count * square((column.mean - centre(j)) * multiplier(j));
    }
    return file_layout(scanner_, std::move(view), pattern(standardised.columns, team), squares);
  }

  std::shared_ptr<const Source> subset(const Rows& rows) const override {
    return std::make_shared<FileSource>(
        scanner_, std::array<Rows, 2>{pick(lines_[kRows], rows), lines_[kColumns]}, FileSurvey());
  }

 private:
  const FileSurvey& survey() const {
    if (survey_[kRows].size() == 0) survey_ = survey_lines(*scanner_, lines_);
    return survey_;
  }

  std::array<Rows, 2> within(const std::vector<Index>& columns) const {
    return {lines_[kRows], Rows(columns.begin(), columns.end())};
  }

  std::shared_ptr<Scanner> scanner_;
  std::array<Rows, 2> lines_;
  /// A subset's is made when it is first needed.
  mutable FileSurvey survey_;
};

}  // namespace

FileSurvey survey_file(Scanner& scanner, const std::array<Index, 2>& size) {
  return survey_lines(scanner, {all_lines(size[kRows]), all_lines(size[kColumns])});
}

std::shared_ptr<const Source> file_source(std::shared_ptr<Scanner> scanner, FileSurvey survey) {
  std::array<Rows, 2> lines{all_lines(survey[kRows].cols()), all_lines(survey[kColumns].cols())};
  return std::make_shared<FileSource>(std::move(scanner), std::move(lines), std::move(survey));
}

}  // namespace hetpca
