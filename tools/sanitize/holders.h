#ifndef HETPCA_TOOLS_HOLDERS_H
#define HETPCA_TOOLS_HOLDERS_H

#include <cmath>

#include "core/file/file_source.h"

// One matrix, held in each of the ways that the core can read.
namespace hetpca {

/// Its workers are further readers of the same matrix.
class MatrixFile : public File {
 public:
  MatrixFile(const Matrix& x, Side side, Index lines, Index workers, Team& team)
      : File(side, {0}), x_(x), lines_(lines), workers_(workers), team_(team) {
    const Index size = side == kRows ? x.rows() : x.cols();
    while (edges.back() < size) edges.push_back(std::min(size, edges.back() + lines));
  }

  void read(Index block, const std::function<void(const DataView&)>& use) override {
    const Index count = edges[block + 1] - edges[block];
    const Matrix cells = cut == kRows ? Matrix(x_.middleRows(edges[block], count))
                                      : Matrix(x_.middleCols(edges[block], count));
    use({cells.data(), cells.rows(), cells.cols()});
  }

  Index workers() override { return workers_; }

  std::vector<Answers> send(const std::vector<Share>& shares) override {
    Scanner worker(std::make_unique<MatrixFile>(x_, cut, lines_, 0, team_), 1, team_);
    std::vector<Answers> out(shares.size());
    for (std::size_t s = 0; s < shares.size(); ++s) out[s] = worker.answer(shares[s]);
    return out;
  }

 private:
  const Matrix& x_;
  Index lines_, workers_;
  Team& team_;
};

enum class Holding { dense, zeros, gaps, file };

class Holder {
 public:
  Holder(Matrix x, Holding holding) : x_(std::move(x)), holding_(holding) {
    for (Index j = 0; j < x_.cols(); ++j) {
      for (int i = 0; i < x_.rows(); ++i) {
        if (holding == Holding::gaps ? std::isnan(x_(i, j)) : x_(i, j) == 0) continue;
        row_.push_back(i);
        value_.push_back(x_(i, j));
      }
      start_.push_back(static_cast<int>(row_.size()));
    }
  }

  const Matrix& matrix() const { return x_; }

  /// A team of several threads stands for as many workers.
  std::shared_ptr<const Source> source(Team& team, bool by_rows = false) const {
    const std::array<Index, 2> size{x_.rows(), x_.cols()};
    if (holding_ == Holding::dense)
      return dense_source(Table(DataView(x_.data(), size[0], size[1])));
    if (holding_ != Holding::file) {
      return compressed_source({size, start_.data(), row_.data(), value_.data()},
                               holding_ == Holding::zeros ? Unlisted::zeros : Unlisted::gaps);
    }
    const auto cut = by_rows ? kRows : static_cast<Side>(x_.size() % 2);
    const Index workers = team.size() > 1 ? team.size() : 0;
    const auto scanner = std::make_shared<Scanner>(
        std::make_unique<MatrixFile>(x_, cut, size[cut] / 3 + 1, workers, team), 1, team);
    return file_source(scanner, survey_file(*scanner, size));
  }

 private:
  Matrix x_;
  Holding holding_;
  std::vector<int> start_{0}, row_;
  std::vector<double> value_;
};

}  // namespace hetpca

#endif
