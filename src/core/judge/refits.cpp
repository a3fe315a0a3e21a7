#include "core/judge/refits.h"

#include "core/data/spectrum.h"

namespace hetpca {
namespace {

/// Beyond this many rows, the eigenvectors of their Gram matrix cost more than they save.
constexpr Index kMostRowsReduced = 1000;
/// The Gram matrix resolves eigenvalues down to this share of its largest, to four digits.
constexpr double kResolved = 1e-11;

}  // namespace

Eigenpairs axes_of_data(const Dataset& data, const Spec& spec, Team& team) {
  Eigenpairs out{Vector::Zero(spec.rank), Matrix::Zero(data.source->size(kColumns), spec.rank)};
  const Standardised standardised = survey_columns(data, spec, team);
  if (standardised.columns.empty()) return out;
  const Eigenpairs found =
      make_engine(data, standardised, spec, team)->fit_axes(spec.rank, spec.stopping).axes;
  for (Index j = 0; j < found.vectors.rows(); ++j)
    out.vectors.row(standardised.columns[j]).head(found.values.size()) = found.vectors.row(j);
  out.values.head(found.values.size()) = found.values * square(standardised.unit);
  return out;
}

Replicate::Replicate(const Refitting& job, const Sample& sample, Index index, Team& alone)
    : job_(job),
      index_(index),
      team_(alone),
      stream_(job.key, index, 1),
      halves_(sample.halves(stream_)) {}

std::array<Matrix, 2> Replicate::quarters() {
  const std::array<Sample, 2> parts = halves_[0].halves(stream_);
  return {refit(parts[0]), refit(parts[1])};
}

Matrix Replicate::refit(const Sample& part) const {
  const Rows rows = part.rows();
  Matrix axes = Matrix::Zero(job_.axes.rows(), job_.axes.cols());
  if (rows.empty()) return axes;
  Eigenpairs found = axes_of_data(job_.data.subset(rows), job_.spec, team_);
  std::vector<Index> order(job_.order.begin(), job_.order.end());
  if (job_.rotation != Rotation::none && found.values[0] > 0) {
    const Matrix loadings =
        found.vectors * (found.values / found.values[0]).cwiseSqrt().asDiagonal();
    found.vectors = product(loadings, simple_structure(loadings, job_.rotation));
    found.vectors.array().rowwise() /= found.vectors.colwise().norm().array().max(1e-300);
    order = match_axes(job_.axes, found.vectors);
  }
  for (Index c = 0; c < axes.cols(); ++c) {
    const auto axis = found.vectors.col(order[c]);
    axes.col(c) = (axis.dot(job_.axes.col(c)) < 0 ? -1.0 : 1.0) * axis;
  }
  return axes;
}

void for_replicates(const Refitting& job, Index replicates, Index shares, Range wanted, Team& team,
                    const std::function<void(Index, Replicate&)>& collect) {
  const Sample sample(job.data);
  run_tasks(job.data.source->runner(), team, wanted.count, [&](Index item, Team& alone) {
    const Index share = wanted.first + item;
    for (Index r = replicates * share / shares; r < replicates * (share + 1) / shares; ++r) {
      Replicate replicate(job, sample, r, alone);
      collect(item, replicate);
      team.monitor().advance();
    }
  });
}

Matrix reduce_wide(Refitting& job, Team& team) {
  const Index n = job.data.source->size(kRows);
  if (n > kMostRowsReduced || job.spec.scaling.scale.isNaN().any()) return {};
  if (job.rotation != Rotation::none || walk_needed(job.data, job.spec.cells) != Walk::none)
    return {};
  const Standardised standardised = survey_columns(job.data, job.spec, team);
  if (static_cast<Index>(standardised.columns.size()) < 2 * n) return {};
  Problem problem(job.data, standardised, job.spec, team);
  if (!problem.cells.complete() || !problem.has_equal_noise()) return {};
  const Index d = problem.size(kColumns);
  const Eigenpairs pairs = symmetric_eigen(gram_matrix(problem.cells, Array::Ones(d)));
  const Index kept = (pairs.values.array() > kResolved * pairs.values[0]).count();
  if (kept < job.spec.rank) return {};
  const Array root = pairs.values.head(kept).cwiseSqrt();
  const auto left = pairs.vectors.leftCols(kept);
  const Matrix right = problem.cells.times(kColumns, left * root.inverse().matrix().asDiagonal());
  Matrix basis = Matrix::Zero(job.axes.rows(), kept);
  for (Index c = 0; c < kept; ++c) {
    for (Index j = 0; j < d; ++j) basis(standardised.columns[j], c) = right(j, c);
  }
  job.axes = cross_product(basis, job.axes);
  job.data.dependence = {job.data.dependence.labels(kRows), {}, job.data.dependence.timeline()};
  job.data.source =
      dense_source(Table(std::make_shared<const Matrix>(left * root.matrix().asDiagonal())));
  job.spec.scaling = {job.spec.scaling.fit_mean, Array::Zero(kept), Array::Ones(kept)};
  return basis;
}

}  // namespace hetpca
