#include "core/fit/fit.h"

#include <cmath>

#include "core/fit/complete.h"
#include "core/fit/start.h"

namespace hetpca {
namespace {

constexpr int kMostSettlingSteps = 30;

void fix_signs(Matrix& rotation) {
  for (Index c = 0; c < rotation.cols(); ++c) {
    Index largest = 0;
    rotation.col(c).cwiseAbs().maxCoeff(&largest);
    if (rotation(largest, c) < 0) rotation.col(c) *= -1;
  }
}

/// Tipping and Bishop's closed form: the noise is the mean of the eigenvalues left out, and each
/// theta^2 is an eigenvalue less the noise.
Fit fit_complete(Cells& cells, Index rank, double tolerance) {
  const auto n = static_cast<double>(cells.size(kRows));
  const Index d = cells.size(kColumns);
  const auto rest = static_cast<double>(d - rank);
  Decomposition svd = decompose(cells, rank, square(tolerance));
  const Array variance = svd.axes.values / n;
  const double left = svd.remainder / n;
  const double noise = std::max(left / std::max(rest, 1.0), square(kLeastVariance));
  const Array total = variance.max(noise);
  Fit fit;
  fit.closed_form = true;
  fix_signs(svd.axes.vectors);
  fit.components = {std::move(svd.axes.vectors),
                    (total - noise).sqrt(),
                    Vector::Zero(d),
                    Array::Constant(cells.size(kRows), noise),
                    Array::Ones(d),
                    noise};
  const double deviance = static_cast<double>(d) * kLogTwoPi + total.log().sum() +
                          (variance / total).sum() + rest * std::log(noise) + left / noise;
  fit.trace = {{-0.5 * n * deviance}, svd.axes.converged};
  fit.empty_components = (variance < 1e4 * square(kLeastVariance)).count();
  return fit;
}

}  // namespace

Em start_em(Cells& cells, const RowLevels& levels, const FitOptions& options, Index rank) {
  Em em(cells, levels, options.noise.columns, options.scaling.fit_mean,
        {start_model(cells, levels, options.noise.columns, rank), {}, {}});
  em.settle_priors(std::min(kMostSettlingSteps, options.stopping.iterations));
  return em;
}

Components to_components(const Estimate& estimate, Index rows, Index columns) {
  const Model& model = estimate.model;
  const auto factors = model.factors.topLeftCorner(columns, model.rank());
  Components out{product(factors, symmetric_eigen(cross_product(factors, factors)).vectors),
                 {},
                 model.factors.col(model.rank()).head(columns),
                 model.row_variance.head(rows),
                 model.column_variance.head(columns),
                 estimate.rows.centre,
                 estimate.rows.strength};
  out.theta = out.rotation.colwise().norm();
  orthonormalise(out.rotation, 0, model.rank());
  fix_signs(out.rotation);
  return out;
}

Fit fit_cells(Cells& cells, const RowLevels& levels, const FitOptions& options) {
  const Index rank = std::min({options.rank, cells.size(kRows) - 1, cells.size(kColumns)});
  if (cells.mask().complete() && levels.kind() == RowNoise::equal && !options.noise.columns) {
    return fit_complete(cells, rank, options.stopping.tolerance);
  }
  Em em = start_em(cells, levels, options, rank);
  Fit fit;
  fit.trace = em.climb(options.stopping);
  fit.components = to_components(em.estimate(), cells.size(kRows), cells.size(kColumns));
  const Components& found = fit.components;
  if (found.noiseless()) fit.empty_components = (found.theta.array().square() < 1e-8).count();
  return fit;
}

Eigenpairs fit_axes(const DataView& x, const FitOptions& options, Team& team) {
  Eigenpairs out{Vector::Zero(options.rank), Matrix::Zero(x.cols(), options.rank)};
  const Standardised standardised = standardise(summarise_columns(x, team), options.scaling);
  if (standardised.columns.empty()) return out;
  Cells cells(x, standardised, team);
  const Components found =
      fit_cells(cells, RowLevels(x, standardised, options.noise), options).components;
  const Index rank = found.theta.size();
  for (Index j = 0; j < cells.size(kColumns); ++j) {
    out.vectors.row(standardised.columns[j]).head(rank) = found.rotation.row(j);
  }
  out.values.head(rank) =
      (found.theta.array().square() + found.mean_noise()) * square(standardised.unit);
  return out;
}

}  // namespace hetpca
