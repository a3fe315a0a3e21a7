#include "core/file/file_source.h"

#include <stdexcept>
#include <utility>

#include "core/file/file_layout.h"
#include "core/numeric/products.h"

namespace hetpca {
namespace {

/// Each block of rows takes passes to find, and any more than one draws the same warning.
constexpr std::size_t kMostBlocksSought = 10;
/// Two lines with this share of their cells have at least half the overlap that chance would give.
constexpr double kWellFilled = 0.59;
/// Whole columns are gathered until they have this many cells, as the largest block does.
constexpr Index kMostGathered = Index{1} << 25U;

Rows all_lines(Index count) {
  Rows out(count);
  std::iota(out.begin(), out.end(), 0);
  return out;
}

/// The counts settle most questions, and the others take passes.
class FilePattern : public Pattern {
 public:
  FilePattern(std::shared_ptr<Scanner> scanner, std::array<Rows, 2> lines,
              std::array<Array, 2> counts)
      : scanner_(std::move(scanner)), view_{Query::Kind::sum, std::move(lines)} {
    set_counts(std::move(counts));
    view_.centre = Array::Zero(size(kColumns));
    view_.multiplier = Array::Ones(size(kColumns));
  }

  std::vector<Index> blocks() const override {
    const Index d = size(kColumns);
    if (d == 0 || all_filled(kRows, 0.5) || all_filled(kColumns, 0.5)) return {d};
    Matrix reached = Matrix::Zero(4, d);
    std::vector<Index> found;
    for (Index j = 0; found.size() < kMostBlocksSought && reached.row(0).minCoeff(&j) == 0;) {
      const double earlier = reached.sum();
      reached(0, j) = 1;
      for (double before = 0; reached.sum() > before && reached.row(0).minCoeff() == 0;) {
        before = reached.sum();
        reached = marks(kColumns, marks(kRows, reached)).cwiseMin(1.0);
      }
      found.push_back(static_cast<Index>(reached.sum() - earlier));
    }
    return found;
  }

 private:
  /// Whether each line that has any cell has more than this share of them.
  bool all_filled(Side side, double share) const {
    const Array& count = counts(side);
    return (count == 0 || count > share * static_cast<double>(size(other(side)))).all();
  }

  Matrix marks(Side side, const Matrix& table) const {
    return sum_over_file(*scanner_, view_, side, {table.rows(), 0, 0}, table);
  }

  Matrix overlaps(const std::vector<Index>& lines) const override {
    const auto count = static_cast<Index>(lines.size());
    const Side side = other(longer());
    if (all_filled(side, kWellFilled)) {
      return Matrix::Constant(count, count, static_cast<double>(size(longer())));
    }
    Matrix picked = Matrix::Zero(round_up(count, 4), size(side));
    for (Index a = 0; a < count; ++a) picked(a, lines[a]) = 1;
    const Matrix seen = marks(longer(), picked).topRows(count).transpose();
    return cross_product(seen, seen);
  }

  std::shared_ptr<Scanner> scanner_;
  Query view_;
};

Query sweep_query(const std::array<Rows, 2>& lines, Sweep sweep) {
  Query query{Query::Kind::sweep, lines};
  query.term = std::move(sweep.records);
  query.side = kColumns;
  query.table = std::move(sweep.shared);
  query.settings = std::move(sweep.settings);
  return query;
}

class RowsInBlocks : public RowKeeper {
 public:
  RowsInBlocks(std::shared_ptr<Scanner> scanner, std::array<Rows, 2> lines)
      : scanner_(std::move(scanner)), lines_(std::move(lines)), keeper_(scanner_->new_keeper()) {}

  Matrix step(RowStep step) override {
    return std::move(ask({Query::Kind::kept, lines_}, std::move(step))[kRows]);
  }

  SweepSums sweep(RowStep orders, Sweep sweep) override {
    if (!scanner_->rows_must_travel())
      return ask(sweep_query(lines_, std::move(sweep)), std::move(orders));
    sweep.records[kRows] = step(orders).transpose();
    SweepSums sums = scanner_->ask(sweep_query(lines_, std::move(sweep)));
    sums[kRows] = step({RowStep::Task::take, orders.shared, sums[kRows].transpose()});
    return sums;
  }

 private:
  Answer ask(Query query, RowStep step) {
    query.keeper = keeper_;
    query.step = std::move(step);
    return scanner_->ask(std::move(query));
  }

  std::shared_ptr<Scanner> scanner_;
  std::array<Rows, 2> lines_;
  Index keeper_;
};

class FileSource : public Source {
 public:
  FileSource(std::shared_ptr<Scanner> scanner, std::array<Rows, 2> lines, Answer survey)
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
      const Query view{Query::Kind::walk,
                       within({columns.begin() + first, columns.begin() + first + d}),
                       Array::Zero(d), Array::Ones(d)};
      walk_file(*scanner_, view, [&](const Run& run) {
        std::copy_if(run.values, run.values + run.count, std::back_inserter(gathered[run.column]),
                     [](double value) { return !std::isnan(value); });
      });
      team.for_each(d, [&](Index c, int /*worker*/) { visit(first + c, gathered[c]); });
    }
  }

  Array flat_rows(const std::vector<Index>& columns) const override {
    return rows_within(columns).flat();
  }

  Array row_totals(const std::vector<Index>& columns) const override {
    const auto d = static_cast<Index>(columns.size());
    const Query view{Query::Kind::sum, within(columns), Array::Zero(d), Array::Ones(d)};
    return sum_over_file(*scanner_, view, kRows, {0, 4, 0}, Matrix::Ones(4, d)).row(0);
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
    if (!(is_full || left_out == 0).all()) counts[kRows] = rows_within(columns).table.row(0);
    return std::make_shared<FilePattern>(scanner_, within(columns), std::move(counts));
  }

  std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk /*walk*/,
                                        Team& team) const override {
    const auto d = static_cast<Index>(standardised.columns.size());
    Query view{Query::Kind::sum, within(standardised.columns), Array(d), Array(d)};
    Array squares = Array::Zero(d);
    for (Index j = 0; j < d; ++j) {
      const Description column = description_in(survey()[kColumns], standardised.columns[j]);
      view.centre[j] = standardised.centre[standardised.columns[j]];
      view.multiplier[j] = standardised.multiplier(j);
      if (column.count == 0) continue;
      squares[j] = (column.count - 1) * square(column.spread * view.multiplier[j]) +
                   column.count * square((column.mean - view.centre[j]) * view.multiplier[j]);
    }
    return file_layout(scanner_, std::move(view), pattern(standardised.columns, team), squares);
  }

  Sweeper sweeper(const std::vector<Index>& columns) const override {
    if (scanner_->cut() != kRows) throw std::logic_error("counts are read by whole rows");
    return [scanner = scanner_, lines = within(columns)](const Sweep& sweep, Team& /*team*/) {
      return scanner->ask(sweep_query(lines, sweep));
    };
  }

  std::unique_ptr<RowKeeper> row_keeper(const std::vector<Index>& columns) const override {
    return std::make_unique<RowsInBlocks>(scanner_, within(columns));
  }

  std::shared_ptr<const Source> subset(const Rows& rows) const override {
    return std::make_shared<FileSource>(
        scanner_, std::array<Rows, 2>{pick(lines_[kRows], rows), lines_[kColumns]}, Answer());
  }

 private:
  const Answer& survey() const {
    if (survey_[kRows].size() == 0) survey_ = scanner_->ask({Query::Kind::survey, lines_});
    return survey_;
  }

  std::array<Rows, 2> within(const std::vector<Index>& columns) const {
    return {lines_[kRows], Rows(columns.begin(), columns.end())};
  }

  RowRanges rows_within(const std::vector<Index>& columns) const {
    RowRanges out(size(kRows));
    if (static_cast<Index>(columns.size()) == size(kColumns)) {
      out.table = survey()[kRows];
    } else if (!columns.empty()) {
      out.table = scanner_->ask({Query::Kind::survey, within(columns)})[kRows];
    }
    return out;
  }

  std::shared_ptr<Scanner> scanner_;
  std::array<Rows, 2> lines_;
  /// A subset's is made when it is first needed.
  mutable Answer survey_;
};

}  // namespace

Answer survey_file(Scanner& scanner, const std::array<Index, 2>& size) {
  return scanner.ask({Query::Kind::survey, {all_lines(size[kRows]), all_lines(size[kColumns])}});
}

std::shared_ptr<const Source> file_source(std::shared_ptr<Scanner> scanner, Answer survey) {
  std::array<Rows, 2> lines{all_lines(survey[kRows].cols()), all_lines(survey[kColumns].cols())};
  return std::make_shared<FileSource>(std::move(scanner), std::move(lines), std::move(survey));
}

}  // namespace hetpca
