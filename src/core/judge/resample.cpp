#include "core/judge/resample.h"

#include <utility>

#include "core/data/spectrum.h"
#include "core/judge/splits.h"

namespace hetpca {
namespace {

/// Beyond this many rows, the eigenvectors of their Gram matrix cost more than they save.
constexpr Index kMostRowsReduced = 1000;
/// The Gram matrix resolves eigenvalues down to this share of its largest, to four digits.
constexpr double kResolved = 1e-11;

/// Ordinary PCA does not depend on the columns' basis. So wide data are replaced by their n
/// principal coordinates, and the fit's axes by theirs.
void reduce_wide(Refitting& job, Team& team) {
  const Index n = job.data.source->size(kRows);
  if (n > kMostRowsReduced || job.spec.scaling.scale.isNaN().any()) return;
  if (Observer::is_needed(job.data.facts, job.spec.cells)) return;
  const Standardised standardised = survey_columns(job.data, job.spec, team);
  if (static_cast<Index>(standardised.columns.size()) < 2 * n) return;
  Problem problem(job.data, standardised, job.spec, team);
  if (!problem.cells.complete() || !problem.has_equal_noise()) return;
  const Index d = problem.size(kColumns);
  const Eigenpairs pairs = symmetric_eigen(gram_matrix(problem.cells, Array::Ones(d)));
  const Index kept = (pairs.values.array() > kResolved * pairs.values[0]).count();
  if (kept < job.spec.rank) return;
  Matrix axes(d, job.axes.cols());
  for (Index j = 0; j < d; ++j) axes.row(j) = job.axes.row(standardised.columns[j]);
  const Array root = pairs.values.head(kept).cwiseSqrt();
  const auto left = pairs.vectors.leftCols(kept);
  job.axes = cross_product(left, problem.cells.times(kRows, axes)).array().colwise() / root;
  job.data.source = dense_source(Table(std::make_shared<const Matrix>(left * root.matrix().asDiagonal())));
  job.spec.scaling = {job.spec.scaling.fit_mean, Array::Zero(kept), Array::Ones(kept)};
}

Matrix refit(const Refitting& job, const Sample& part, Monitor& monitor) {
  const Rows rows = part.rows();
  Matrix axes = Matrix::Zero(job.axes.rows(), job.axes.cols());
  if (rows.empty()) return axes;
  Team alone(1, monitor);
  const Matrix found = fit_axes(job.data.subset(rows), job.spec, alone).vectors;
  for (Index c = 0; c < axes.cols(); ++c) axes.col(c) = found.col(job.order[c]);
  return axes;
}

Eigen::RowVectorXd squared_cosines(const Matrix& a, const Matrix& b) {
  const Matrix cosines = cross_product(a, b);
  return Eigen::Map<const Eigen::RowVectorXd>(cosines.data(), cosines.size()).cwiseAbs2();
}

}  // namespace

Agreements resample(Refitting job, Range replicates, Team& team) {
  reduce_wide(job, team);
  const Matrix blank = Matrix::Zero(replicates.count, job.axes.cols() * job.axes.cols());
  Agreements out{blank, blank, blank};
  const Sample sample(job.data);
  team.for_each(replicates.count, [&](Index r, int /*worker*/) {
    const auto axes = [&](const Sample& part) { return refit(job, part, team.monitor()); };
    Stream stream(job.key, replicates.first + r, 1);
    const std::array<Sample, 2> halves = sample.halves(stream);
    const std::array<Sample, 2> quarters = halves[0].halves(stream);
    const Matrix half = axes(halves[0]);
    out.whole.row(r) = squared_cosines(job.axes, half);
    out.halves.row(r) = squared_cosines(half, axes(halves[1]));
    out.quarters.row(r) = squared_cosines(axes(quarters[0]), axes(quarters[1]));
    team.monitor().advance();
  });
  return out;
}

}  // namespace hetpca
