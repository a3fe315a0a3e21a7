#include "core/judge/fill.h"

#include <cmath>
#include <utility>

#include "core/fit/predictor.h"

namespace hetpca {
namespace {

/// The means of `lines`, plus a draw from their covariances, which are then spent.
void draw_vectors(Posterior& posterior, Index lines, Stream& stream) {
  const Covariances covariance = std::exchange(posterior.covariance, {});
  const Index size = covariance.size();
  for (Index line = 0; line < lines && size > 0; ++line) {
    const Vector normal = Vector::NullaryExpr(size, [&] { return stream.normal(); });
    const Vector entries = covariance.entries.row(line);
    Matrix matrix = covariance.matrix_of(entries);
    matrix.diagonal() *= 1 + 1e-9;
    posterior.mean.row(line).head(size) += product(cholesky(matrix), normal).transpose();
  }
}

// The closed form keeps no posterior. With scores and covariates of unit variance, it is about the
// noise over the number of values.
void draw_parameters(const Problem& problem, Model& model, const Array& freedom, Stream& stream) {
  const Index d = problem.size(kColumns);
  const Index size = model.columns.mean.cols();
  if (model.columns.covariance.size() == 0 && size > 0) {
    const Vector doubt = pad(model.row_prior.centre * model.column_variance / freedom, 0);
    model.columns.covariance = {doubt.replicate(1, size), Matrix::Identity(size, size)};
  }
  draw_vectors(model.columns, d, stream);
  const auto factor = [&](double cells) { return cells / square(stream.chi(cells)); };
  if (problem.column_noise) {
    model.column_variance *= freedom.unaryExpr(factor);
  } else {
    model.column_variance *= factor(freedom.sum());
  }
}

}  // namespace

Matrix draw_cells(Problem& problem, Model model, const Array& row_variance, const Array& freedom,
                  Stream stream) {
  const Index n = problem.size(kRows);
  draw_parameters(problem, model, freedom, stream);
  Scores scores = score_rows(problem, model, row_variance);
  draw_vectors(scores.rows, n, stream);
  Matrix out = product(scores.rows.mean.topRows(n),
                       model.columns.mean.topRows(problem.size(kColumns)).transpose());
  const Array row_spread = scores.row_variance.head(n).sqrt();
  Eigen::ArrayXf normal(n);
  for (Index j = 0; j < out.cols(); ++j) {
    stream.fill(Distribution::gaussian, normal.data(), n);
    out.col(j).array() += std::sqrt(model.column_variance[j]) * row_spread * normal.cast<double>();
  }
  if (!problem.gaps_are_low) return out;
  const std::array<Array, 2> variance = noise_factors(model, scores);
  problem.observer->read(predictions(scores.rows, model.columns, variance), 1, false,
                         [&](Index /*piece*/, Reading& cells) {
                           double* drawn = &out(cells.run.first, cells.run.column);
                           std::copy_n(drawn, cells.run.count, cells.expected);
                           problem.observer->draw(cells, stream);
                           std::copy_n(cells.expected, cells.run.count, drawn);
                         });
  return out;
}

Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores) {
  Matrix out = product(scores.rows.mean.topRows(problem.size(kRows)),
                       model.columns.mean.topRows(problem.size(kColumns)).transpose());
  if (!problem.gaps_are_low) return out;
  const std::array<Array, 2> variance = noise_factors(model, scores);
  problem.observer->read(predictions(scores.rows, model.columns, variance), problem.seen.pieces(0),
                         false, [&](Index /*piece*/, const Reading& cells) {
                           std::copy_n(cells.expected, cells.run.count,
                                       &out(cells.run.first, cells.run.column));
                         });
  return out;
}

}  // namespace hetpca
