#include "core/fit/scores.h"
#include "core/numeric/packed_solve.h"

namespace hetpca {
namespace {

// With B = U'U over a row's observed columns and F = U T, the gaps add E z to its score, for
// E = (I - B) T. `unseen` gets the diagonal of E Cov(z) E'. `scratch` has 2 k packs.
HETPCA_INLINE void complete_scores(const Systems& in, const Matrix& turn, LineSolver& solver,
                                   Packs scratch, Packs projected, Packs unseen) {
  const Index k = turn.rows();
  const Packs gram = in.gram;
  const Packs mean = solver.mean();
  const Packs covariance = solver.covariance();
  const Packs gaps(scratch.data(k));
  for (Index c = 0; c < k; ++c) {
    for (Index l = 0; l < k; ++l)
      scratch.set(l, pack_of(l == c ? 1 : 0) - gram[l < c ? triangle(c, l) : triangle(l, c)]);
    change_basis(turn, scratch, gaps);
    Pack score = load(in.right.data(c));
    Pack variance = pack_of(0);
    for (Index a = 0; a < k; ++a) {
      score = score + gaps[a] * mean[a];
      Pack along = 0.5 * gaps[a] * covariance[triangle(a, a)];
      for (Index b = 0; b < a; ++b) along = along + gaps[b] * covariance[triangle(a, b)];
      variance = variance + gaps[a] * along;
    }
    projected.set(c, score);
    unseen.set(c, 2 * variance);
  }
}

/// Takes a system from the axes to the loadings that have these lengths.
HETPCA_INLINE void scale_system(const Systems& in, const Vector& theta) {
  const Packs gram = in.gram;
  const Packs right = in.right;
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

void score_here(Cells& cells, const Model& model, const GapScoring& request, Scores& scores) {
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
      vectorised([&] {
        complete_scores(in[1], turn, solver, scratch.packs(), eight_rows(projected, 0),
                        eight_rows(unseen, 0));
        scale_system(in.back(), model.theta);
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

/// The same for a block of a file, so that a row's sums need not leave the block.
const TaskKind kScoreGaps("score_gaps", [](const BlockTask& task, Cells& block) {
  const Index n = block.size(kRows);
  const Fields& shared = task.input.shared;
  const Fields& rows = task.input.by_line[kRows];
  const Fields& columns = task.input.by_line[kColumns];
  const Model model{{columns.at("mean"), {columns.at("covariance"), shared.at("basis")}},
                    shared.at("score_precision"),
                    columns.at("variance"),
                    {},
                    columns.at("rotation"),
                    shared.at("theta")};
  const auto by_row = [&](const char* name) {
    return rows.count(name) > 0 ? pad(rows.at(name), 1) : Array();
  };
  Scores scores{{Matrix::Zero(padded(n), model.columns.mean.cols()), {}}, by_row("variance")};
  scores.rows.mean.topRightCorner(n, rows.at("design").cols()) = rows.at("design");
  const OwnVariances own{static_cast<int>(task.input.number("own_steps")),
                         task.input.number("own_squares"), by_row("variance_divisor"),
                         by_row("variance_floor")};
  score_here(block, model, {by_row("weight"), own, Keep::means}, scores);
  TaskData out{{{"unseen", scores.unseen},
                {"spread", scores.spread},
                {"deviance", number_field(scores.deviance.value_or(0))}}};
  out.by_line[kRows] = {{"mean", scores.rows.mean.topLeftCorner(n, model.rank()).transpose()},
                        {"projected", scores.projected.transpose()},
                        {"variance", scores.row_variance.head(n).matrix().transpose()}};
  return out;
});

}  // namespace

void score_with_gaps(Cells& cells, const Model& model, const GapScoring& request, Scores& scores) {
  if (!cells.is_streamed() || !cells.holds_whole_rows() || request.keep != Keep::means)
    return score_here(cells, model, request, scores);
  const Index k = model.rank();
  const OwnVariances& own = request.own;
  BlockTask task{&kScoreGaps};
  task.input.shared = {{"score_precision", model.score_precision},
                       {"theta", model.theta},
                       {"basis", model.columns.covariance.basis},
                       {"own_steps", number_field(own.steps)},
                       {"own_squares", number_field(own.squares)}};
  task.input.by_line[kColumns] = {{"mean", model.columns.mean},
                                  {"covariance", model.columns.covariance.entries},
                                  {"variance", model.column_variance},
                                  {"rotation", model.rotation}};
  Fields& rows = task.input.by_line[kRows] = {
      {"design", scores.rows.mean.rightCols(scores.rows.mean.cols() - k)},
      {"variance", scores.row_variance},
      {"weight", request.row_weight}};
  if (own.steps > 0) rows.insert({{"variance_divisor", own.cells}, {"variance_floor", own.floor}});
  const TaskData found = cells.run(std::move(task));
  scores.rows.mean.topLeftCorner(cells.size(kRows), k) =
      found.by_line[kRows].at("mean").transpose();
  scores.projected = found.by_line[kRows].at("projected").transpose();
  scores.row_variance = pad(found.by_line[kRows].at("variance").transpose(), 1);
  scores.unseen = found.shared.at("unseen");
  scores.spread = found.shared.at("spread");
  scores.deviance = found.number("deviance");
}

}  // namespace hetpca
