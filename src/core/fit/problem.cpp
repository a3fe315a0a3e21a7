#include "core/fit/problem.h"

#include "core/fit/posterior.h"

namespace hetpca {

Dataset Dataset::subset(const Rows& rows) const {
  Dataset out{source->subset(rows), Matrix(rows.size(), covariates.cols()), pick(group, rows),
              pick(subject, rows)};
  for (Index c = 0; c < covariates.cols(); ++c) {
    for (Index i = 0; i < out.covariates.rows(); ++i) out.covariates(i, c) = covariates(rows[i], c);
  }
  return out;
}

Standardised survey_columns(const Dataset& data, const Spec& spec, Team& team) {
  return standardise(data.source->summarise(team), spec.scaling);
}

Problem::Problem(const Dataset& data, const Standardised& standardised, const Spec& spec,
                 Team& team)
    : cells(data.source->lay_out(standardised, false, team), team),
      levels(*data.source, standardised.columns, spec.noise.rows, data.group),
      column_noise(spec.noise.columns),
      fit_mean(spec.scaling.fit_mean),
      design(Matrix::Ones(size(kRows), (fit_mean ? 1 : 0) + data.covariates.cols())) {
  if (has_covariates()) design.rightCols(data.covariates.cols()) = data.covariates;
}

Problem Problem::with_cells(Cells others) const {
  Problem out = *this;
  out.cells = std::move(others);
  return out;
}

Matrix Problem::with_design(const MatrixRef& scores) const {
  const Index n = size(kRows);
  Matrix out = Matrix::Zero(padded(n), scores.cols() + design.cols());
  out.topLeftCorner(n, scores.cols()) = scores.topRows(n);
  out.topRightCorner(n, design.cols()) = design;
  return out;
}

}  // namespace hetpca
