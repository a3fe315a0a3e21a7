#include "core/fit/completion.h"

#include "core/numeric/packed_solve.h"

namespace hetpca {
namespace {

// With B = U'U over a row's observed columns and F = U T, the gaps add E z to its score, for
// E = (I - B) T. `unseen` gets the diagonal of E Cov(z) E'. `scratch` has 2 k packs.
template <class P>
HETPCA_INLINE void complete_scores(const Systems& in, const Matrix& turn, LineSolver& solver,
                                   PacksOf<P> scratch, PacksOf<P> projected, PacksOf<P> unseen) {
  const Index k = turn.rows();
  const PacksOf<P> gram = in.gram;
  const PacksOf<P> mean = solver.mean();
  const PacksOf<P> covariance = solver.covariance();
  const PacksOf<P> gaps(scratch.data(k));
  for (Index c = 0; c < k; ++c) {
    for (Index l = 0; l < k; ++l)
      scratch.set(l, pack_of<P>(l == c ? 1 : 0) - gram[l < c ? triangle(c, l) : triangle(l, c)]);
    change_basis(turn, scratch, gaps);
    P score = load<P>(in.right.data(c));
    P variance = pack_of<P>(0);
    for (Index a = 0; a < k; ++a) {
      score = score + gaps[a] * mean[a];
      P along = 0.5 * gaps[a] * covariance[triangle(a, a)];
      for (Index b = 0; b < a; ++b) along = along + gaps[b] * covariance[triangle(a, b)];
      variance = variance + gaps[a] * along;
    }
    projected.set(c, score);
    unseen.set(c, 2 * variance);
  }
}

/// Takes a system from the axes to the loadings that have these lengths.
template <class P>
HETPCA_INLINE void scale_system(const Systems& in, const Vector& theta) {
  const PacksOf<P> gram = in.gram;
  const PacksOf<P> right = in.right;
  for (Index a = 0; a < theta.size(); ++a) {
    for (Index b = 0; b <= a; ++b)
      gram.set(triangle(a, b), theta[a] * theta[b] * gram[triangle(a, b)]);
    right.set(a, theta[a] * right[a]);
  }
}

/// For the solver's row r, under the prior N(0, I): log det(C^-1) + z'z + residual / variance.
double row_deviance(LineSolver& solver, Index k, Index r, double variance) {
  return solver.penalty[r] + solver.residual[r] / variance +
         DataView(solver.mean().data(0), kPackSize, k).row(r).squaredNorm();
}

void complete_here(Cells& cells, const Model& model, const Completion& request, Scores& scores) {
  const Index n = cells.size(kRows);
  const Index k = model.rank();
  const bool wants_deviance = request.keep == Keep::means;
  Posterior& rows = scores.rows;
  const Matrix turn = cross_product(model.rotation, model.loadings());
  const VectorPrior prior{model.score_precision, Array::Ones(padded(n))};
  const VectorPrior standard{Matrix::Identity(k, k), Array::Ones(kPackSize)};
  const OwnVariances fixed;
  const Posterior axes = model.with_loadings(model.rotation);
  const Regression on_loadings = row_regression(model, model.columns, scores);
  const Regression on_axes = row_regression(model, axes, scores);
  // With equal noise by column, the likelihood's sums are those that complete the row.
  std::vector<const Regression*> regressions{&on_loadings};
  std::optional<AxisRegression> unweighted;
  if (!(model.column_variance == 1).all()) {
    regressions.push_back(unweighted.emplace(model, scores, Array::Ones(axes.mean.rows())).get());
  }
  if (!unweighted || wants_deviance) regressions.push_back(&on_axes);
  rows.covariance = {Matrix(padded(n), wants_deviance ? 0 : triangle(k)), {}};
  rows.residual = rows.absorbed = Array::Zero(padded(n));
  scores.projected.resize(n, k);
  Matrix totals = Matrix::Zero(k + triangle(k) + 1, divide_up(n, kStrip));
  for_systems(cells, regressions, nullptr, [&] {
    return [&, solver = LineSolver(k, prior, request.own), exact = LineSolver(k, standard, fixed),
            scratch = PackStore(2 * k), projected = Matrix(kPackSize, k),
            unseen = Matrix(kPackSize, k)](Index first, const std::vector<Systems>& in) mutable {
      double* variance = &scores.row_variance[first];
      solver.solve(in[0], first, variance);
      solver.copy_to(first, rows);
      vectorised_widely([&](auto wide) {
        using P = PackOf<decltype(wide)>;
        complete_scores<P>(in[1], turn, solver, scratch.packs(), eight_rows(projected, 0),
                           eight_rows(unseen, 0));
        scale_system<P>(in.back(), model.theta);
      });
      if (wants_deviance) exact.solve(in.back(), 0, variance);
      const Index count = std::min(kPackSize, n - first);
      scores.projected.middleRows(first, count) = projected.topRows(count);
      auto sums = totals.col(first / kStrip);
      for (Index r = 0; r < count; ++r) {
        sums.head(k) += request.row_weight[first + r] * unseen.row(r);
        sums.segment(k, triangle(k)) +=
            DataView(solver.covariance().data(0), kPackSize, triangle(k)).row(r);
        if (wants_deviance) sums[k + triangle(k)] += row_deviance(exact, k, r, variance[r]);
      }
    };
  });
  cells.drop_buffers();
  scores.unseen = totals.topRows(k).rowwise().sum();
  scores.spread = totals.middleRows(k, triangle(k)).rowwise().sum();
  if (wants_deviance) scores.deviance = totals.bottomRows(1).sum();
}

// A column has its variance, axes, mean and covariance. A row has its variance, weight, the cells
// and floor of its own variance, and its design. After the settings come theta and the precision.
enum CompletionSetting { kCompletedRank, kOwnSteps, kOwnSquares, kFirstTheta };
enum CompletedRow { kGivenVariance, kSurveyWeight, kOwnCells, kOwnFloor, kFirstOfDesign };

RowWork completion_work(const Model& model, const Completion& request, const Scores& scores,
                        Index n) {
  const Index k = model.rank();
  const Index d = model.rotation.rows();
  const Index size = model.columns.mean.cols();
  Matrix scratch;
  const MatrixRef spread = model.columns.covariance.triangles({0, d}, scratch);
  RowWork work{complete_block, Array(kFirstTheta + k + k * k),
               Matrix::Zero(padded(d), 1 + k + size + spread.cols()),
               Matrix::Zero(n, kFirstOfDesign + size - k)};
  work.settings << static_cast<double>(k), request.own.steps, request.own.squares,
      model.theta.array(), Eigen::Map<const Array>(model.score_precision.data(), k * k);
  work.by_column.col(0).head(d) = model.column_variance;
  work.by_column.block(0, 1, d, k) = model.rotation;
  work.by_column.middleCols(1 + k, size) = model.columns.mean;
  if (spread.cols() > 0) work.by_column.rightCols(spread.cols()) = spread;
  work.by_row.col(kGivenVariance) = scores.row_variance.head(n);
  work.by_row.col(kSurveyWeight) = request.row_weight.head(n);
  if (request.own.steps > 0) {
    work.by_row.col(kOwnCells) = request.own.cells.head(n);
    work.by_row.col(kOwnFloor) = request.own.floor.head(n);
  }
  work.by_row.rightCols(size - k) = scores.rows.mean.topRightCorner(n, size - k);
  return work;
}

}  // namespace

// It gives each row's posterior mean, projection and variance, and one column of the totals.
RowWork::Sums complete_block(const RowWork& work, Cells& rows) {
  const Index n = rows.size(kRows);
  const Index d = rows.size(kColumns);
  const auto k = static_cast<Index>(work.settings[kCompletedRank]);
  const Index p = work.by_row.cols() - kFirstOfDesign;
  const Matrix& columns = work.by_column;
  const Model model{
      {columns.middleCols(1 + k, k + p), {columns.rightCols(columns.cols() - 1 - 2 * k - p), {}}},
      DataView(&work.settings[kFirstTheta + k], k, k),
      columns.col(0).head(d),
      {},
      columns.block(0, 1, d, k),
      work.settings.segment(kFirstTheta, k)};
  const auto by_row = [&](CompletedRow field) { return pad(work.by_row.col(field), 1); };
  Scores scores{{Matrix::Zero(padded(n), k + p), {}}, by_row(kGivenVariance)};
  scores.rows.mean.topRightCorner(n, p) = work.by_row.rightCols(p);
  const OwnVariances own{static_cast<int>(work.settings[kOwnSteps]), work.settings[kOwnSquares],
                         by_row(kOwnCells), by_row(kOwnFloor)};
  complete_here(rows, model, {by_row(kSurveyWeight), own, Keep::means}, scores);
  RowWork::Sums out{Matrix(2 * k + 1, n), Matrix(k + triangle(k) + 1, 1)};
  out[kRows] << scores.rows.mean.topLeftCorner(n, k).transpose(), scores.projected.transpose(),
      scores.row_variance.head(n).matrix().transpose();
  out[kColumns] << scores.unseen, scores.spread, scores.deviance.value_or(0);
  return out;
}

void complete_rows(Cells& cells, const Model& model, const Completion& request, Scores& scores) {
  if (!cells.is_streamed() || !cells.holds_whole_rows() || request.keep != Keep::means) {
    complete_here(cells, model, request, scores);
    return;
  }
  const Index n = cells.size(kRows);
  const Index k = model.rank();
  const auto [by_row, totals] = cells.run(completion_work(model, request, scores, n));
  scores.rows.mean.topLeftCorner(n, k) = by_row.topRows(k).transpose();
  scores.projected = by_row.middleRows(k, k).transpose();
  scores.row_variance.head(n) = by_row.row(2 * k);
  scores.unseen = totals.topRows(k);
  scores.spread = totals.middleRows(k, triangle(k));
  scores.deviance = totals(k + triangle(k), 0);
}

}  // namespace hetpca
