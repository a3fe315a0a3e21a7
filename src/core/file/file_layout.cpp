#include "core/file/file_layout.h"

#include <stdexcept>
#include <utility>

namespace hetpca {
namespace {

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
    Query view = view_;
    view.changes.push_back(change);
    return file_layout(scanner_, std::move(view), pattern_, {});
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

  void walk_all(const VisitRun& visit) const override {
    Query query = view_;
    query.kind = Query::Kind::walk;
    query.changes.push_back(visit);
    scanner_->ask(std::move(query));
  }

 private:
  std::shared_ptr<Scanner> scanner_;
  Query view_;
  std::shared_ptr<const Pattern> pattern_;
  Array squares_;
};

}  // namespace

std::shared_ptr<const Layout> file_layout(std::shared_ptr<Scanner> scanner, Query view,
                                          std::shared_ptr<const Pattern> pattern, Array squares) {
  return std::make_shared<FileLayout>(std::move(scanner), std::move(view), std::move(pattern),
                                      std::move(squares));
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
