#include "core/judge/refits.h"

namespace hetpca {
namespace {

Eigen::Map<const Eigen::RowVectorXd> as_row(const Matrix& x) { return {x.data(), x.size()}; }

/// An axis that a part could not give stays zero.
Matrix made_orthogonal(Matrix axes) {
  for (Index c = 0; c < axes.cols(); ++c) {
    const double length = orthogonalise(axes, c);
    axes.col(c) *= length > 1e-8 ? 1 / length : 0;
  }
  return axes;
}

Eigen::RowVectorXd squared_cosines(const Matrix& a, const Matrix& b, Rotation rotation) {
  const Matrix own = cross_product(a, b);
  const Matrix spans =
      rotation == Rotation::none ? own : cross_product(made_orthogonal(a), made_orthogonal(b));
  Eigen::RowVectorXd out(own.size() + own.cols());
  out << as_row(spans), own.diagonal().transpose();
  return out.cwiseAbs2().cwiseMin(1.0);
}

}  // namespace

Agreements collect_agreements(Refitting job, Range replicates, Team& team) {
  reduce_wide(job, team);
  const Index k = job.axes.cols();
  const Matrix blank = Matrix::Zero(replicates.count, k * k + k);
  Agreements out{blank, blank, blank};
  const Index all = replicates.end();
  for_replicates(job, all, all, replicates, team, [&](Index r, Replicate& replicate) {
    const Matrix half = replicate.half(0);
    const auto [first, second] = replicate.quarters();
    out.whole.row(r) = squared_cosines(job.axes, half, job.rotation);
    out.halves.row(r) = squared_cosines(half, replicate.half(1), job.rotation);
    out.quarters.row(r) = squared_cosines(first, second, job.rotation);
  });
  return out;
}

// A half and its complement stray in opposite ways, so the second would add nothing.
LoadingSums collect_loadings(Refitting job, Index replicates, Index shares, Range wanted,
                             Team& team) {
  const Matrix blank = Matrix::Zero(job.axes.size(), wanted.count);
  LoadingSums out{blank, blank};
  // Transposed, the long factor of each product is read straight through.
  const Matrix basis = reduce_wide(job, team).transpose();
  for_replicates(job, replicates, shares, wanted, team, [&](Index share, Replicate& replicate) {
    Matrix half = replicate.half(0).transpose();
    if (basis.size() > 0) half = product(half, basis);
    out.first.col(share) += as_row(half).transpose();
    out.second.col(share) += as_row(half).cwiseAbs2().transpose();
  });
  return out;
}

}  // namespace hetpca
