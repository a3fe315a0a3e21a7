#include "core/data/background.h"

#include "core/numeric/products.h"

namespace hetpca {

void BackgroundSums::absorb(Range lines, const Records& table) {
  const auto vectors = term_.vectors(other(side_)).middleRows(lines.first, lines.count);
  const Index size = vectors.cols();
  Moments& own = parts_[lines.first / kStrip];
  own[kMarks] = table.matrix(kMarks, lines.count).rowwise().sum();
  own[kValues] = product(table.matrix(kValues, lines.count), vectors);
  own[kSquares].setZero(size, size * table.width[kSquares]);
  for (Index t = 0; t < table.width[kSquares]; ++t) {
    const Vector weight = table.matrix(kSquares, lines.count).row(t);
    if (weight.isZero(0)) continue;
    own[kSquares].middleCols(t * size, size) =
        cross_product(vectors, weight.asDiagonal() * vectors);
  }
}

void BackgroundSums::add_to(Range lines, const Records& sums) {
  Moments& whole = parts_[0];
  std::call_once(summed_, [&] {
    for (std::size_t s = 1; s < parts_.size(); ++s) {
      for (const Power p : kPowers) whole[p] += parts_[s][p];
    }
  });
  const auto vectors = term_.vectors(side_).middleRows(lines.first, lines.count);
  const Index size = vectors.cols();
  sums.matrix(kMarks, lines.count).colwise() += whole[kMarks].col(0);
  sums.matrix(kValues, lines.count) -= product(whole[kValues], vectors.transpose());
  for (Index t = 0; t < sums.width[kSquares]; ++t) {
    const auto moment = whole[kSquares].middleCols(t * size, size);
    if (moment.isZero(0)) continue;
    auto squares = sums.matrix(kSquares, lines.count).row(t);
    squares += product(vectors, moment).cwiseProduct(vectors).rowwise().sum().transpose();
  }
}

}  // namespace hetpca
