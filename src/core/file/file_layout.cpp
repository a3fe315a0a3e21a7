#include <stdexcept>
#include <utility>

#include "core/data/layouts.h"
#include "core/file/file_source.h"

namespace hetpca {
namespace {

/// The table and the sums have one column per line.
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

/// Cells::sum(), for the crossing lines' "table" of records.
const TaskKind kSum("sum", [](const BlockTask& task, Cells& block) {
  const auto side = static_cast<Side>(task.input.number("side"));
  Widths widths{};
  std::copy_n(task.input.shared.at("widths").data(), widths.size(), widths.begin());
  TaskData out;
  out.by_line[side]["sums"] =
      sum_table(block, side, widths, task.input.by_line[other(side)].at("table").transpose());
  return out;
});

/// Cells::gram_times(), for "vectors" of the side that is not cut, and the other side's "weight".
const TaskKind kGramTimes("gram_times", [](const BlockTask& task, Cells& block) {
  const auto& by_line = task.input.by_line;
  const Side side = by_line[kRows].count("vectors") > 0 ? kRows : kColumns;
  const Matrix image = block.times(other(side), by_line[side].at("vectors"));
  TaskData out;
  out.by_line[side]["image"] =
      block.times(side, by_line[other(side)].at("weight").asDiagonal() * image).transpose();
  return out;
});

/// Reads every cell, for the sake of the query's last change.
const TaskKind kWalk("walk", [](const BlockTask& /*task*/, Cells& block) {
  block.walk(1, [](Index /*piece*/, const Run& /*run*/) {});
  return TaskData();
});

Query changed(Query view, BlockChange change) {
  view.changes.push_back(std::move(change));
  view.all_rows = static_cast<Index>(view.lines[kRows].size());
  return view;
}

BlockChange by_runs(const VisitRun& change) {
  return [change](const Cells& block, const BlockPlace& place) {
    return block.mapped([change, place](const Run& run) {
      int offsets[kRun];
      change(place.in_view(run, offsets));
    });
  };
}

class FileLayout : public Layout, public Passes {
 public:
  FileLayout(std::shared_ptr<Scanner> scanner, Query view, std::shared_ptr<const Pattern> pattern,
             Array squares)
      : scanner_(std::move(scanner)),
        view_(std::move(view)),
        pattern_(std::move(pattern)),
        squares_(std::move(squares)) {}

  const Pattern& pattern() const override { return *pattern_; }
  double cells_per_pass() const override { return pattern_->observed() / pattern_->density(); }
  bool complete() const override { return !has_weights_ && pattern_->complete(); }
  const Passes* passes() const override { return this; }
  Array known_squares() const override { return squares_; }
  Runner& runner() const override { return *scanner_; }

  void add(Side /*side*/, Range /*lines*/, Range /*across*/, const Records& /*table*/,
           const Records& /*sums*/) const override {
    throw std::logic_error("a file is not summed by strips");
  }
  void walk(Range /*rows*/, Range /*columns*/, const VisitRun& /*visit*/) const override {
    throw std::logic_error("a file is not walked by strips");
  }

  // Never a copy: `change` must own all that it reads.
  std::shared_ptr<const Layout> stored(const VisitRun& change, Team& /*team*/) const override {
    return after(by_runs(change), pattern_, has_weights_);
  }

  std::shared_ptr<const Layout> weighed(std::shared_ptr<const WorkingCells> cells) const override {
    const auto weigh = [cells](const Cells& block, const BlockPlace& place) {
      const Recipe recipe = [cells, place](const Run& run, double* weights, double* values) {
        int offsets[kRun];
        cells->recipe()(place.in_view(run, offsets), weights, values);
      };
      const auto own = std::make_shared<const WorkingCells>(block.pattern(), recipe);
      return Cells(weighted_layout(own, block.layout()), block.team());
    };
    return after(weigh, cells, true);
  }

  std::shared_ptr<const Layout> whitened(Team& /*team*/) const override {
    if (!has_weights_) return shared_from_this();
    return after([](const Cells& block, const BlockPlace& /*place*/) { return block.whitened(); },
                 std::make_shared<Pattern>(full_counts(pattern_->shape())), false);
  }

  std::shared_ptr<const Layout> less(const LowRank& term, Team& team) const override {
    if (!view_.changes.empty() || view_.task.input.by_line[kRows].count("term") > 0)
      return Layout::less(term, team);
    Query view = view_;
    for (const Side side : kSides) view.task.input.by_line[side]["term"] = term.vectors(side);
    return file_layout(scanner_, std::move(view), pattern_, {});
  }

  Matrix sum(Side side, Widths widths, const Matrix& table) const override {
    if (table.rows() == 0) return Matrix(0, pattern_->size(side));
    BlockTask task{&kSum};
    task.input.shared["side"] = number_field(side);
    task.input.shared["widths"] = Eigen::Matrix<Index, 3, 1>(widths.data()).cast<double>();
    task.input.by_line[other(side)]["table"] = table.transpose();
    return std::move(run(std::move(task)).by_line[side]["sums"]);
  }

  Matrix gram_times(const MatrixRef& vectors, const Array& weight) const override {
    BlockTask task{&kGramTimes};
    task.input.by_line[cut()]["weight"] = weight;
    task.input.by_line[other(cut())]["vectors"] = vectors;
    return run(std::move(task)).by_line[other(cut())]["image"].transpose();
  }

  Side cut() const override { return scanner_->cut(); }

  TaskData run(BlockTask task) const override {
    Query query = view_;
    for (const Side side : kSides) task.input.by_line[side].merge(query.task.input.by_line[side]);
    query.task = std::move(task);
    return scanner_->ask(std::move(query));
  }

  void walk_all(const VisitRun& visit) const override { walk_file(*scanner_, view_, visit); }

 private:
  std::shared_ptr<const Layout> after(BlockChange change, std::shared_ptr<const Pattern> pattern,
                                      bool has_weights) const {
    auto out = std::make_shared<FileLayout>(scanner_, changed(view_, std::move(change)),
                                            std::move(pattern), Array());
    out->has_weights_ = has_weights;
    return out;
  }

  std::shared_ptr<Scanner> scanner_;
  Query view_;
  std::shared_ptr<const Pattern> pattern_;
  Array squares_;
  bool has_weights_ = false;
};

}  // namespace

std::shared_ptr<const Layout> file_layout(std::shared_ptr<Scanner> scanner, Query view,
                                          std::shared_ptr<const Pattern> pattern, Array squares) {
  return std::make_shared<FileLayout>(std::move(scanner), std::move(view), std::move(pattern),
                                      std::move(squares));
}

void walk_file(Scanner& scanner, Query view, const VisitRun& visit) {
  view.task.kind = &kWalk;
  scanner.ask(changed(std::move(view), by_runs(visit)));
}

}  // namespace hetpca
