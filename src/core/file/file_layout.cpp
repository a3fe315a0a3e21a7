#include "core/file/file_layout.h"

#include <stdexcept>
#include <utility>

#include "core/data/weighted_layout.h"

namespace hetpca {
namespace {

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
                 std::make_shared<FullPattern>(pattern_->shape()), false);
  }

  std::shared_ptr<const Layout> less(const LowRank& term, Team& team) const override {
    if (!view_.changes.empty() || view_.term[kRows].cols() > 0) return Layout::less(term, team);
    Query view = view_;
    view.term = {term.vectors(kRows), term.vectors(kColumns)};
    return file_layout(scanner_, std::move(view), pattern_, {});
  }

  Matrix sum(Side side, Widths widths, Matrix table) const override {
    return sum_over_file(*scanner_, view_, side, widths, std::move(table));
  }

  // One pass does both products if the blocks cut the side that is summed out.
  Matrix gram_times(Matrix vectors, const Array& weight) const override {
    const Index count = vectors.rows();
    const Side longer = pattern_->longer();
    const Widths widths{0, round_up(count, 4), 0};
    vectors.conservativeResizeLike(Matrix::Zero(widths[kValues], vectors.cols()));
    if (scanner_->cut() != longer) {
      const Matrix image = sum(longer, widths, std::move(vectors));
      return sum(other(longer), widths, image * weight.matrix().asDiagonal()).topRows(count);
    }
    Query query = view_;
    query.kind = Query::Kind::gram_times;
    query.side = other(longer);
    query.widths = widths;
    query.table = std::move(vectors);
    if ((weight != 1).any()) query.weight = weight;
    return scanner_->ask(std::move(query))[other(longer)].topRows(count);
  }

  bool cuts_rows() const override { return scanner_->cut() == kRows; }

  RowWork::Sums run(RowWork work) const override {
    Query query = view_;
    query.kind = Query::Kind::rows;
    query.work = std::move(work);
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
  view.kind = Query::Kind::walk;
  scanner.ask(changed(std::move(view), by_runs(visit)));
}

Matrix sum_over_file(Scanner& scanner, Query view, Side side, Widths widths, Matrix table) {
  if (table.rows() == 0) return Matrix(0, view.lines[side].size());
  view.kind = Query::Kind::sum;
  view.side = side;
  view.widths = widths;
  view.table = std::move(table);
  return std::move(scanner.ask(std::move(view))[side]);
}

}  // namespace hetpca
