#include "core/fit/extrapolation.h"

#include <cmath>
#include <utility>

#include "core/numeric/elementary.h"
#include "core/numeric/rotation.h"

namespace hetpca {
namespace {

/// A move changes a log variance by at most this.
constexpr double kLongestLeap = 2;

/// With no objective to reject a bad move, momentum needs steps that keep their direction.
constexpr double kSteadyCosine = 0.9;

enum Part { kMeans, kRowLogs, kColumnLogs, kCellModels };

Array leap(const Array& from, const Array& to, const Array& floor) {
  return exps(from + (to - from).max(-kLongestLeap).min(kLongestLeap)).max(floor);
}

}  // namespace

Extrapolation::Extrapolation(Em& em)
    : em_(em),
      side_(em.problem().cells.shorter()),
      turn_(Matrix::Identity(em.state().rank(), em.state().rank())),
      scale_(scale()),
      anderson_(pack(), em.is_reweighting() ? kSteadyCosine : -1) {}

// Scores and loadings are taken with the scores at unit variance, since their own scale is free.
std::vector<Array> Extrapolation::parts() const {
  const Problem& problem = em_.problem();
  const EmState& state = em_.state();
  const Index k = state.rank();
  const Matrix& mean = state.posterior[side_].mean;
  Matrix means = mean.topLeftCorner(problem.size(side_), side_ == kRows ? k : mean.cols());
  means.leftCols(k) = product(means.leftCols(k), product(em_.to_unit_scores(side_), turn_));
  std::vector<Array> out(kCellModels + 1);
  out[kMeans] = Eigen::Map<Array>(means.data(), means.size());
  if (em_.is_free(kRows)) out[kRowLogs] = logs(problem.groups[kRows].of(state.variance[kRows]));
  if (em_.is_free(kColumns))
    out[kColumnLogs] = logs(state.variance[kColumns].head(problem.size(kColumns)));
  if (em_.is_reweighting()) out[kCellModels] = problem.likelihood->packed();
  return out;
}

Array Extrapolation::scale() const {
  const Problem& problem = em_.problem();
  const std::array<Array, 2>& variance = em_.state().variance;
  const Index lines = problem.size(side_);
  const auto share = [&](Side of) {
    return std::sqrt(static_cast<double>(lines) / static_cast<double>(problem.size(of)));
  };
  std::vector<Array> out = parts();
  Array by_line = Array::Ones(lines);
  if (side_ == kColumns) {
    const Array noise = variance[kColumns].head(lines);
    by_line = (em_.noise() / noise.mean() * noise).rsqrt();
  }
  for (Index at = 0; at < out[kMeans].size(); at += lines) out[kMeans].segment(at, lines) = by_line;
  if (em_.is_free(kRows))
    out[kRowLogs] = share(kRows) * problem.groups[kRows].sizes().max(1.0).sqrt();
  out[kColumnLogs].setConstant(share(kColumns));
  if (em_.is_reweighting())
    out[kCellModels] = std::sqrt(lines) * problem.likelihood->packed_weight();
  return joined(out);
}

Array Extrapolation::pack() const { return joined(parts()) * scale_; }

void Extrapolation::unpack() {
  const Problem& problem = em_.problem();
  EmState& state = em_.state();
  const std::vector<Array> from = parts();
  std::vector<Array> to;
  Index at = 0;
  for (const Array& part : from) {
    to.emplace_back(point().segment(at, part.size()) / scale_.segment(at, part.size()));
    at += part.size();
  }
  const Index lines = problem.size(side_);
  const Index k = state.rank();
  const DataView means(to[kMeans].data(), lines, to[kMeans].size() / lines);
  Matrix& mean = state.posterior[side_].mean;
  mean.topLeftCorner(lines, means.cols()) = means;
  mean.topLeftCorner(lines, k) =
      product(means.leftCols(k), product(em_.to_unit_scores(other(side_)), turn_).transpose());
  em_.update_moment(side_);
  if (em_.is_free(kRows)) {
    problem.groups[kRows].spread(leap(from[kRowLogs], to[kRowLogs], state.noise[kRows].floor),
                                 state.variance[kRows]);
  }
  if (em_.is_free(kColumns)) {
    state.variance[kColumns].head(problem.size(kColumns)) =
        leap(from[kColumnLogs], to[kColumnLogs], state.noise[kColumns].floor);
  }
  if (em_.is_reweighting()) problem.likelihood->move_towards(to[kCellModels]);
}

void Extrapolation::follow_turn() {
  const Index lines = em_.problem().size(side_);
  const Index k = turn_.cols();
  const Array now = pack();
  turn_ = product(turn_,
                  turn_towards(DataView(now.data(), lines, k), DataView(point().data(), lines, k)));
}

bool Extrapolation::advance() {
  if (!anderson_.advance(pack())) return false;
  const EmState& state = em_.state();
  kept_ = state.posterior[side_];
  kept_variance_ = state.variance;
  kept_moment_ = state.moment;
  unpack();
  return true;
}

void Extrapolation::undo() {
  EmState& state = em_.state();
  state.posterior[side_] = kept_;
  state.variance = kept_variance_;
  state.moment = kept_moment_;
  forget();
  anderson_.move_to(pack());
}

}  // namespace hetpca
