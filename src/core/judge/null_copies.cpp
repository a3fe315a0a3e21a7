#include "core/judge/null_copies.h"

#include <cmath>

#include "core/data/spectrum.h"
#include "core/fit/climb.h"
#include "core/fit/passing_rows.h"
#include "core/fit/predictor.h"
#include "core/fit/start.h"
#include "core/judge/flipping.h"

namespace hetpca {
namespace {

constexpr Stopping kCopyStopping{1e-3, 3};
/// An eigenvalue's error is about the square of this, and far below the copies' spread.
constexpr LanczosLimits kLimits{4e-3, 60};
/// No residual is taken to have lost more to the fit than all but this share of its variance.
constexpr double kLeastKept = 0.05;

LineWeights noise_weights(const Problem& problem, const Estimate& estimate) {
  return {(problem.row_weight / estimate.variance[kRows]).head(problem.size(kRows)),
          estimate.variance[kColumns].head(problem.size(kColumns)).inverse()};
}

Vector relative_spectrum(Cells& cells, const LineWeights& weight, Index count) {
  const double mean = energy(cells, weight) / static_cast<double>(cells.size(cells.shorter()));
  if (!(mean > 0)) return Vector::Zero(count);
  return leading_spectrum(cells, weight, {count, count > 4 ? 8 : 4, kLimits}).values / mean;
}

/// Residuals scaled up by what fitting took from them: 1 / sqrt((1 - a) (1 - b)), where a and b
/// are the prediction's variance from the row's scores and from the column's loadings, over the
/// noise.
Cells restored(const Cells& residual, const Estimate& estimate, const Problem& problem) {
  // Survey weights are no precisions: a residual about a mean with shares a has the variance
  // 1 - 2 a_i + sum a^2.
  const Array loss = 2 * problem.row_weight - problem.design_effect();
  const LowRank from_columns = variance_from(kColumns, estimate.posterior);
  const std::array<LowRank, 2> variances{
      variance_from(kRows, estimate.posterior),
      LowRank(loss.matrix().asDiagonal() * from_columns.vectors(kRows),
              from_columns.vectors(kColumns))};
  return residual.stored([variances, &estimate](const Run& run) {
    using Values = Eigen::Array<double, Eigen::Dynamic, 1, 0, kRun>;
    Values variance(run.padded());
    Values precision = Eigen::Map<const Array>(
        run.gather(estimate.variance[kRows].data(), variance.data()), run.padded());
    precision = (precision * estimate.variance[kColumns][run.column]).inverse();
    if (run.weights != nullptr) precision *= Eigen::Map<const Array>(run.weights, run.padded());
    Values kept = Values::Ones(run.padded());
    for (const LowRank& part : variances) {
      part.at(run, variance.data());
      kept *= (1 - variance * precision).max(kLeastKept);
    }
    Eigen::Map<Array>(run.values, run.padded()) *= kept.rsqrt();
  });
}

/// The flipped cells plus `signal`, as a copy where they can be copied.
Cells rebuilt(const Cells& cells, const VisitRun& flip, const LowRank& signal) {
  if (cells.is_implicit()) return cells.mapped(flip).less(-signal);
  return cells.stored([&, add = (-signal).subtraction()](const Run& run) {
    flip(run);
    add(run);
  });
}

/// Posterior means are shrunk, and a copy with weaker components than the data's would leave too
/// small a residual. These have the posterior's whole second moment.
Matrix at_full_strength(const Estimate& estimate, Side side) {
  const Moments& moment = estimate.moment[side];
  const Eigenpairs share = relative_eigen(moment.means, moment.total());
  const Vector stretch = share.values.array().max(kLeastKept).rsqrt();
  const Matrix turn =
      product(share.vectors * stretch.asDiagonal(), cross_product(share.vectors, moment.total()));
  Matrix mean = estimate.posterior[side].mean;
  mean.leftCols(turn.rows()) = product(mean.leftCols(turn.rows()), turn);
  return mean;
}

/// The leading value of residual_spectrum(), for an estimate that does not hold its rows.
double passed_statistic(Problem& problem, const Estimate& estimate) {
  WeightedRows residual = passed_residual(problem, estimate);
  const LineWeights weight{residual.weight, noise_weights(problem, estimate)[kColumns]};
  return relative_spectrum(residual.cells, weight, 1)[0];
}

}  // namespace

Vector residual_spectrum(const Problem& problem, const Estimate& estimate, Index count) {
  Cells residual = problem.evened(residual_of(problem.cells, estimate));
  return relative_spectrum(residual, noise_weights(problem, estimate), count);
}

NullCopies::NullCopies(const Problem& problem, const Estimate& estimate, const Signs& signs)
    : problem_(problem),
      estimate_(estimate),
      signs_(signs),
      residual_(flippable(residual_of(problem.cells, estimate))) {}

Array NullCopies::for_keys(const std::vector<std::uint64_t>& keys,
                           const std::function<double(const VisitRun&, Team&)>& statistic) const {
  Array out(keys.size());
  problem_.cells.run_tasks(out.size(), [&](Index item, Team& alone) {
    out[item] = statistic(signs_.flipping(keys[item]), alone);
  });
  return out;
}

Array NullCopies::refitted(const std::vector<std::uint64_t>& keys) {
  if (!restored_) restored_ = restored(residual_, estimate_, problem_);
  const LowRank signal(at_full_strength(estimate_, kRows), at_full_strength(estimate_, kColumns));
  std::optional<Estimate> passing;
  if (rows_can_pass(problem_) && estimate_.rank() > 0) {
    passing = {{Posterior(), estimate_.posterior[kColumns]},
               estimate_.variance,
               estimate_.moment,
               estimate_.factors,
               estimate_.noise,
               estimate_.row_prior};
  }
  return for_keys(keys, [&](const VisitRun& flip, Team& alone) {
    Problem copy = problem_.with_cells(rebuilt(restored_->on(alone), flip, signal));
    Em em(copy, passing ? *passing : estimate_);
    climb(em, kCopyStopping);
    return passing ? passed_statistic(copy, em.estimate())
                   : residual_spectrum(copy, em.estimate(), 1)[0];
  });
}

Array NullCopies::quick(const std::vector<std::uint64_t>& keys) const {
  return for_keys(keys, [&](const VisitRun& flip, Team& alone) {
    Cells copy = problem_.evened(residual_.on(alone).mapped(flip));
    return relative_spectrum(copy, noise_weights(problem_, estimate_), 1)[0];
  });
}

double NullCopies::crowding() const {
  const auto kept = [&](Side side) {
    const Index lost = estimate_.rank() + (side == kRows ? problem_.design.cols() : 0);
    const double lines =
        static_cast<double>(problem_.size(side)) / problem_.line_weights()[side].square().mean();
    return std::max(1 - static_cast<double>(lost) / lines, 1 / lines);
  };
  return 1 / (kept(kRows) * kept(kColumns));
}

}  // namespace hetpca
