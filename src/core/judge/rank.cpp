#include "core/judge/rank.h"

#include <cmath>
#include <map>

#include "core/fit/axes.h"
#include "core/fit/start.h"
#include "core/judge/null_copies.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Copies are made this many at a time, and the test may stop after each batch.
constexpr Index kBatch = 10;
/// A statistic this many standard deviations above one batch of copies needs no others. Each
/// further batch knows their spread better, and lowers the bar towards the second figure.
constexpr double kDecisive = 8;
constexpr double kDecisiveAtLength = 2;
/// Eigenvalues are accepted together if their excess over the mean is this many times that of the
/// largest of a few quick copies, and as many standard deviations above them as kDecisive.
constexpr double kSafeMargin = 1.5;
constexpr Index kQuickCopies = 4;
/// The false component that skew makes is held to this share of the least that can be detected.
constexpr double kSkewAllowed = 0.2;

double spread_of(const Eigen::Map<const Array>& values) {
  return std::sqrt((values - values.mean()).square().mean());
}

// A row's fitted variance rises with its own cells. With skewed noise that correlates the weighted
// cells, by an eigenvalue of sum(skew^2) q / (cells + strength)^2, and flipped copies lack it.
double strength_against_skew(const Problem& problem, const Estimate& estimate) {
  const Cells residual = residual_view(
      problem.cells, {estimate.posterior[kRows].mean, estimate.posterior[kColumns].mean});
  const Index pieces = residual.pieces(4);
  LineSums powers(residual, kColumns, pieces, 4);
  residual.walk(pieces, [&](Index piece, const Run& run) {
    Eigen::Array4d sums = Eigen::Array4d::Zero();
    for (Index t = 0; t < run.count; ++t) {
      const double weight = run.weights == nullptr ? 1 : std::sqrt(run.weights[t]);
      const double r = run.values[t] >= -kInfinity ? weight * run.values[t] : 0;
      sums += Eigen::Array4d(r, r * r, r * r * r, square(r * r * r));
    }
    powers.of(piece).row(run.column) += sums.matrix().transpose();
  });
  const Matrix total = powers.total();
  const Array& count = problem.counts(kColumns);
  const Array mean = total.col(0).array() / count;
  const Array second = (total.col(1).array() - count * mean.square()).max(1e-100);
  const Array third = total.col(2).array() - 3 * mean * second - count * mean.cube();
  const double skew = (count * (third.square() - total.col(3).array()) / second.cube()).sum();
  const auto n = static_cast<double>(problem.size(kRows));
  const auto d = static_cast<double>(problem.size(kColumns));
  const double q = problem.cells.pattern().density();
  return std::sqrt(std::max(skew, 0.0) * q * std::sqrt(n / d) / kSkewAllowed) - q * d;
}

class RankSearch {
 public:
  RankSearch(Problem& problem, const RankRequest& request)
      : problem_(problem), request_(request), team_(problem.cells.team()) {}

  // A gap times a component has more than one dimension, so with gaps a leap may overshoot. The
  // rank that it ends on then has to pass the test too.
  RankResult run() {
    Index sure = 0;
    Index rank = 0;
    for (;;) {
      const Em em = fit(rank);
      result_.exhausted = em.noise() < kNoiseless;
      if (rank == request_.most || result_.exhausted) break;
      const NullCopies null(problem_, em.estimate(), request_.subject);
      const Vector values = residual_spectrum(problem_.cells, em.estimate(), request_.most - rank);
      const Index leap = accept_together(values, null, rank);
      if (leap == 0 && !test(values[0], null, rank)) break;
      rank += std::max<Index>(leap, 1);
      if (leap <= 1 || problem_.cells.complete()) sure = rank;
    }
    for (; rank > sure; --rank) {
      const Em em = fit(rank - 1);
      if (em.noise() < kNoiseless) continue;
      const NullCopies null(problem_, em.estimate(), request_.subject);
      if (test(residual_spectrum(problem_.cells, em.estimate(), 1)[0], null, rank - 1)) break;
    }
    for (Index r = 0; r <= rank && steps_.count(r) > 0; ++r) {
      if (r < rank || !steps_[r].accepted) result_.steps.push_back(steps_[r]);
    }
    result_.rotation = axes_[rank];
    return result_;
  }

 private:
  Em fit(Index rank) {
    Em em = start_em(problem_, rank, kRankStopping.iterations);
    em.climb(kRankStopping);
    if (problem_.levels.kind() == RowNoise::row && em.noise() >= kNoiseless) hold_rows(em);
    axes_[rank] = principal_axes(problem_, em.estimate()).rotation;
    team_.monitor().advance();
    return em;
  }

  void hold_rows(Em& em) {
    problem_.least_row_strength = strength_against_skew(problem_, em.estimate());
    if (problem_.least_row_strength <= em.estimate().row_prior.strength) return;
    em.settle_priors(kRankStopping.iterations);
    em.climb(kRankStopping);
  }

  void add_copies(Index count, Index rank, std::vector<double>& copies,
                  const std::function<double(std::uint64_t)>& statistic) {
    const auto done = static_cast<Index>(copies.size());
    copies.resize(done + count);
    team_.for_each(count, [&](Index item, int /*worker*/) {
      copies[done + item] = statistic(hashed_bits(request_.key, rank, done + item));
    });
  }

  /// How many of the residual's eigenvalues lie far beyond any noise.
  Index accept_together(const Vector& values, const NullCopies& null, Index rank) {
    std::vector<double> found;
    add_copies(kQuickCopies, rank, found, [&](std::uint64_t key) { return null.quick(key); });
    const Eigen::Map<const Array> copies(found.data(), kQuickCopies);
    const double bar = std::max(1 + kSafeMargin * (copies.maxCoeff() - 1),
                                copies.mean() + kDecisive * spread_of(copies));
    const Index count = (values.array() > bar).count();
    for (Index c = 0; c < count; ++c) {
      steps_[rank + c] = {values[c], found, 1.0 / (kQuickCopies + 1), true};
    }
    return count;
  }

  // A sequential Monte Carlo test (Besag and Clifford, 1991), which stops as soon as enough copies
  // have beaten the data, or the data are far beyond them all.
  bool test(double statistic, const NullCopies& null, Index rank) {
    const double level = request_.level;
    const auto most = static_cast<Index>(std::ceil(5 / level)) - 1;
    RankStep& step = steps_[rank] = {statistic, {}, 1, false};
    for (Index done = 0; done < most;) {
      add_copies(std::min(kBatch, most - done), rank, step.copies,
                 [&](std::uint64_t key) { return null.refitted(key); });
      done = static_cast<Index>(step.copies.size());
      const Eigen::Map<const Array> copies(step.copies.data(), done);
      const auto beaten = static_cast<double>((copies >= statistic).count());
      step.p_value = (beaten + 1) / static_cast<double>(done + 1);
      if (beaten + 1 > level * static_cast<double>(most + 1)) return false;
      // A lower level needs more copies before their spread can be trusted that far out.
      const double batches = 2 * level * static_cast<double>(done);
      const double bar = kDecisiveAtLength + (kDecisive - kDecisiveAtLength) / batches;
      const bool beyond = beaten == 0 && statistic > copies.mean() + bar * spread_of(copies);
      if (batches >= 1 && beyond) break;
    }
    return step.accepted = true;
  }

  Problem& problem_;
  const RankRequest& request_;
  Team& team_;
  std::map<Index, RankStep> steps_;
  std::map<Index, Matrix> axes_;
  RankResult result_;
};

}  // namespace

RankResult choose_rank(Problem& problem, const RankRequest& request) {
  return RankSearch(problem, request).run();
}

}  // namespace hetpca
