#include "core/judge/signal.h"

namespace hetpca {

// The signal is T' z, for T = F' U, so its covariance is T' Cov(z) T.
Signal signal_along_axes(Problem& problem, const Model& model, const Scores& scores) {
  const Index n = problem.size(kRows);
  const Index k = model.rank();
  const Matrix turn = cross_product(model.loadings(), model.rotation);
  // What each entry of Cov(z)'s triangle adds to each axis's variance.
  Matrix parts(triangle(k), k);
  for (Index a = 0; a < k; ++a) {
    for (Index b = 0; b <= a; ++b) {
      parts.row(triangle(a, b)) = (a == b ? 1.0 : 2.0) * turn.row(a).cwiseProduct(turn.row(b));
    }
  }
  Signal out{product(scores.rows.mean.topLeftCorner(n, k), turn), Matrix(n, k)};
  problem.cells.team().for_each(divide_up(n, kStrip), [&](Index s, int /*worker*/) {
    const Range rows = strip_of(n, s);
    Matrix scratch;
    const MatrixRef triangles = scores.rows.covariance.triangles(rows, scratch);
    out.variance.middleRows(rows.first, rows.count) =
        product(triangles.topLeftCorner(rows.count, triangle(k)), parts);
  });
  return out;
}

}  // namespace hetpca
