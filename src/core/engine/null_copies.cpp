#include "core/engine/null_copies.h"

#include <cmath>

#include "core/data/spectrum.h"
#include "core/fit/em.h"
#include "core/fit/one_pass.h"
#include "core/fit/predictor.h"
#include "core/fit/start.h"

namespace hetpca {
namespace {

constexpr Stopping kCopyStopping{1e-3, 3};
/// An eigenvalue's error is about the square of this, and far below the copies' spread.
constexpr LanczosLimits kLimits{4e-3, 60};

LineWeights noise_weights(const Problem& problem, const EmState& state) {
  return {(problem.row_weight / state.variance[kRows]).head(problem.size(kRows)),
          state.variance[kColumns].head(problem.size(kColumns)).inverse()};
}

/// The leading eigenvalues of a fit's residual, in units of the noise and zero-filled, over their
/// mean.
Vector statistics(const Problem& problem, const EmState& state, const Cells& residual,
                  Index count) {
  Cells cells = problem.evened(residual);
  const LineWeights weight = noise_weights(problem, state);
  const double mean = energy(cells, weight) / static_cast<double>(cells.size(cells.shorter()));
  if (!(mean > 0)) return Vector::Zero(count);
  return leading_spectrum(cells, weight, {count, count > 4 ? 8 : 4, kLimits}).values / mean;
}

/// Residuals scaled up by what fitting took from them: 1 / sqrt((1 - a) (1 - b)), where a and b
/// are the prediction's variance from the row's scores and from the column's loadings, over the
/// noise.
Cells restored(const Cells& residual, const EmState& state, const Problem& problem) {
  // Survey weights are no precisions: a residual about a mean with shares a has the variance
  // 1 - 2 a_i + sum a^2.
  const Array loss = 2 * problem.row_weight - problem.design_effect();
  const LowRank from_columns = variance_from(kColumns, state.posterior);
  const std::array<LowRank, 2> variances{
      variance_from(kRows, state.posterior),
      LowRank(loss.matrix().asDiagonal() * from_columns.vectors(kRows),
              from_columns.vectors(kColumns))};
  return residual.stored([variances, &state](const Run& run) {
    using Values = Eigen::Array<double, Eigen::Dynamic, 1, 0, kRun>;
    Values variance(run.padded());
    Values precision = Eigen::Map<const Array>(
        run.gather(state.variance[kRows].data(), variance.data()), run.padded());
    precision = (precision * state.variance[kColumns][run.column]).inverse();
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
Matrix at_full_strength(const EmState& state, Side side) {
  const Moments& moment = state.moment[side];
  const Eigenpairs share = relative_eigen(moment.means, moment.total());
  const Vector stretch = share.values.array().max(kLeastKept).rsqrt();
  const Matrix turn =
      product(share.vectors * stretch.asDiagonal(), cross_product(share.vectors, moment.total()));
  Matrix mean = state.posterior[side].mean;
  mean.leftCols(turn.rows()) = product(mean.leftCols(turn.rows()), turn);
  return mean;
}

class EmEvidence : public RankEvidence {
 public:
  EmEvidence(Em em, const Signs& signs)
      : em_(std::move(em)), problem_(em_.problem()), state_(em_.state()), signs_(signs) {}

  Vector spectrum(Index count) override {
    em_.store_row_posterior();
    const Cells residual = residual_of(problem_.cells, state_);
    residual_ = flippable(residual);
    return statistics(problem_, state_, residual, count);
  }

  Array refitted(const CopyKeys& keys) override {
    if (!restored_) restored_ = restored(*residual_, state_, problem_);
    const LowRank signal(at_full_strength(state_, kRows), at_full_strength(state_, kColumns));
    const bool in_one_pass = allows_one_pass(problem_) && state_.rank() > 0;
    EmState start = state_;
    if (in_one_pass) start.posterior[kRows] = {};
    return for_keys(keys, [&](const VisitRun& flip, Team& alone) {
      Problem copy = problem_.with_cells(rebuilt(restored_->on(alone), flip, signal));
      Em em(copy, start);
      climb(em, kCopyStopping);
      const Cells residual =
          in_one_pass ? one_pass_residual(copy, em.state()) : residual_of(copy.cells, em.state());
      return statistics(copy, em.state(), residual, 1)[0];
    });
  }

  Array quick(const CopyKeys& keys) override {
    return for_keys(keys, [&](const VisitRun& flip, Team& alone) {
      return statistics(problem_, state_, residual_->on(alone).mapped(flip), 1)[0];
    });
  }

  double crowding() const override {
    const auto kept = [&](Side side) {
      const Index lost = state_.rank() + (side == kRows ? problem_.design.cols() : 0);
      const double lines =
          static_cast<double>(problem_.size(side)) / problem_.line_weights()[side].square().mean();
      return std::max(1 - static_cast<double>(lost) / lines, 1 / lines);
    };
    return 1 / (kept(kRows) * kept(kColumns));
  }

 private:
  Array for_keys(const CopyKeys& keys,
                 const std::function<double(const VisitRun& flip, Team& alone)>& statistic) const {
    Array out(keys.size());
    problem_.cells.run_tasks(out.size(), [&](Index item, Team& alone) {
      out[item] = statistic(signs_.flipping(keys[item]), alone);
    });
    return out;
  }

  Em em_;
  Problem& problem_;
  const EmState& state_;
  const Signs& signs_;
  std::optional<Cells> residual_, restored_;
};

}  // namespace

std::unique_ptr<RankEvidence> em_evidence(Em em, const Signs& signs) {
  return std::make_unique<EmEvidence>(std::move(em), signs);
}

}  // namespace hetpca
