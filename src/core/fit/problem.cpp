#include "core/fit/problem.h"

#include "core/fit/posterior.h"
#include "core/observe/spreads.h"

namespace hetpca {

Dataset Dataset::subset(const Rows& rows) const {
  Dataset out{source->subset(rows),
              Matrix(rows.size(), covariates.cols()),
              pick(group, rows),
              pick(subject, rows),
              {facts.error.subset(rows), facts.limit.subset(rows)}};
  for (Index c = 0; c < covariates.cols(); ++c) {
    for (Index i = 0; i < out.covariates.rows(); ++i) out.covariates(i, c) = covariates(rows[i], c);
  }
  return out;
}

ColumnSummary summarise(const Dataset& data, const Spec& spec, Team& team) {
  ColumnSummary summary = data.source->summarise(team);
  if (spec.cells.robust) summary = trimmed_summary(*data.source, summary, team);
  if (data.facts.limit.empty()) return summary;
  return censored_summary(*data.source, data.facts.limit, summary, team);
}

Problem::Problem(const Dataset& data, const Standardised& standardised, const Spec& spec,
                 Team& team)
    : seen(data.source->lay_out(standardised, Observer::is_needed(data.facts, spec.cells), team),
           team),
      observer(Observer::make(*data.source, seen, standardised, data.facts, spec.cells)),
      cells(observer ? observer->working_cells() : seen),
      noise_is_held(observer != nullptr),
      levels(*data.source, standardised.columns, spec.noise.rows, data.group),
      column_noise(spec.noise.columns),
      fit_mean(spec.scaling.fit_mean),
      gaps_are_low(spec.cells.low_gaps || !data.facts.limit.empty()),
      design(Matrix::Ones(size(kRows), (fit_mean ? 1 : 0) + data.covariates.cols())) {
  if (has_covariates()) design.rightCols(data.covariates.cols()) = data.covariates;
}

Problem Problem::with_cells(Cells others) const {
  Problem out = *this;
  out.cells = std::move(others);
  out.observer = nullptr;
  return out;
}

// A low gap's weight comes from the same chance as its residual, so only w r has mean 0.
Cells Problem::evened(const Cells& residual) const {
  return (gaps_are_low ? residual.root_weighted() : residual).whitened();
}

Matrix Problem::with_design(const MatrixRef& scores) const {
  const Index n = size(kRows);
  Matrix out = Matrix::Zero(padded(n), scores.cols() + design.cols());
  out.topLeftCorner(n, scores.cols()) = scores.topRows(n);
  out.topRightCorner(n, design.cols()) = design;
  return out;
}

}  // namespace hetpca
