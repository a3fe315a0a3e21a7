#include "core/fit/problem.h"

#include "core/fit/posterior.h"

namespace hetpca {

Problem::Problem(const Dataset& data, const Standardised& columns, const Spec& spec, Team& team)
    : standardised(columns),
      seen(data.source->lay_out(columns, walk_needed(data, spec.cells), team), team),
      likelihood(walk_needed(data, spec.cells) == Walk::none
                     ? nullptr
                     : std::make_shared<Likelihood>(FamilyInput{data, columns, spec.cells, seen})),
      cells(likelihood ? likelihood->working_cells() : seen),
      noise_is_held(likelihood != nullptr),
      levels(*data.source, columns.columns, spec.noise.rows, data.group),
      column_noise(spec.noise.columns),
      fit_mean(spec.scaling.fit_mean),
      traits(likelihood ? likelihood->traits() : CellTraits()),
      design(Matrix::Ones(size(kRows), (fit_mean ? 1 : 0) + data.covariates.cols())),
      row_weight(data.relative_weights()),
      is_weighted(!data.weight.empty()),
      pools(columns, spec.cells),
      dimension(pools.dimensions().mean()) {
  if (has_covariates()) design.rightCols(data.covariates.cols()) = data.covariates;
}

Problem Problem::with_cells(Cells others) const {
  Problem out = *this;
  out.cells = std::move(others);
  out.likelihood = nullptr;
  out.condensed_.reset();
  return out;
}

WeightedRows* Problem::condensed() {
  if (levels.kind() != RowNoise::equal) return nullptr;
  if (!condensed_) condensed_ = condensed_rows(cells, design, row_weight);
  return condensed_->get();
}

Array Problem::weighted_counts(Side side) {
  if (!is_weighted || (side == kColumns && likelihood)) return counts(side);
  const auto weight = row_weight.head(size(kRows));
  return side == kRows ? Array(weight * counts(side))
                       : Array(cells.times(side, weight.matrix(), kMarks));
}

LineWeights Problem::line_weights() const {
  return {row_weight.head(size(kRows)), Array::Ones(size(kColumns))};
}

// The weight of a low gap or a level comes from the same chance as its residual, so only w r has
// mean 0. Its variance is the mean weight, which differs much between latent columns.
Cells Problem::evened(const Cells& residual) const {
  if (!traits.latent_values) {
    return (traits.informative_gaps ? residual.root_weighted() : residual).whitened();
  }
  const Array factor = (seen.pattern().counts(kColumns) / counts(kColumns)).sqrt();
  const VisitRun to_equal_noise = [factor](const Run& run) {
    Eigen::Map<Array>(run.values, run.count) *= factor[run.column];
  };
  return residual.root_weighted().mapped(to_equal_noise).whitened();
}

Matrix Problem::with_design(const MatrixRef& scores) const {
  const Index n = size(kRows);
  Matrix out = Matrix::Zero(padded(n), scores.cols() + design.cols());
  out.topLeftCorner(n, scores.cols()) = scores.topRows(n);
  out.topRightCorner(n, design.cols()) = design;
  return out;
}

}  // namespace hetpca
