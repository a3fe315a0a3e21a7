#include "core/judge/rank.h"

#include <cmath>
#include <map>

#include "core/random/stream.h"

namespace hetpca {
namespace {

/// Copies are made up to multiples of this, and the test may stop after each batch.
constexpr Index kBatch = 10;
/// A statistic this many standard deviations above one batch of copies needs no others. Each
/// further batch knows their spread better, and lowers the bar towards the second figure.
constexpr double kDecisive = 8;
constexpr double kDecisiveAtLength = 2;
/// A first few copies, and their bar, which Student's t passes less than once in 2,000 times.
constexpr Index kFewCopies = 4;
constexpr double kDecisiveAtOnce = 20;
/// An eigenvalue needs no refitted copies if its excess over the mean is this many times that of
/// the largest of a few quick ones, and it is decisive among them too.
constexpr double kSafeMargin = 1.5;
/// The eigenvalues of large tables vary little, so Horn's rule makes copies until they hold this
/// many cells in all.
constexpr double kCellsCopied = 5e5;
constexpr Index kFewestHornCopies = 2, kMostHornCopies = 50;

double above(const Array& copies, double deviations) {
  return copies.mean() + deviations * std::sqrt((copies - copies.mean()).square().mean());
}

/// The chance that one more normal copy would exceed `value`, by Wallace's (1959) form of Student's
/// t.
double student_tail(double value, const Array& copies) {
  const auto dof = static_cast<double>(copies.size() - 1);
  const double spread = (copies - copies.mean()).square().mean() * (dof + 2) + 1e-100;
  const double excess = value - copies.mean();
  const double z =
      std::sqrt(dof * std::log1p(square(excess) / spread)) * (8 * dof + 1) / (8 * dof + 3);
  return std::erfc(std::copysign(z, excess) / std::sqrt(2)) / 2;
}

/// A component that passes shows that all before it are real. So the search looks ahead, to the
/// last one that the residual's spectrum promises, and tests one at a time only near the end.
class RankSearch {
 public:
  RankSearch(Engine& engine, const RankRequest& request, Monitor& monitor)
      : engine_(engine),
        monitor_(monitor),
        size_(engine.pattern().size(other(engine.pattern().longer()))),
        request_(request),
        sure_(request.least) {}

  RankResult run() {
    Index failed = request_.most + 1;
    while (sure_ < request_.most) {
      // If the promise lies beyond a failure, go half of the way to that.
      const Index rank =
          std::max(sure_, promised_ <= failed ? promised_ - 1 : (sure_ + failed) / 2);
      if (passes(rank)) {
        sure_ = std::min(rank + 1, request_.most);
      } else if (rank == sure_) {
        break;
      } else {
        failed = rank;
      }
    }
    if (fits_.count(sure_) == 0) fit(sure_);
    RankResult result{{}, fits_[sure_].fit, fits_[sure_].exhausted};
    for (Index rank = 0; rank < sure_; ++rank) result.steps.push_back(steps_[rank]);
    if (steps_.count(sure_) > 0 && !steps_[sure_].accepted) result.steps.push_back(steps_[sure_]);
    return result;
  }

 private:
  /// The evidence is large, so it is not kept.
  std::unique_ptr<RankEvidence> fit(Index rank) {
    fits_[rank] = engine_.candidate(rank);
    monitor_.advance();
    return std::move(fits_[rank].evidence);
  }

  CopyKeys keys(Index rank, Range copies) const {
    CopyKeys out(copies.count);
    for (Index c = 0; c < copies.count; ++c)
      out[c] = hashed_bits(request_.key, rank, copies.first + c);
    return out;
  }

  /// Whether the residual of a fit of this rank holds another component. Ahead of the sure rank
  /// only a decisive outcome counts, so that looking ahead adds no false component.
  bool passes(Index rank) {
    const std::unique_ptr<RankEvidence> evidence = fit(rank);
    if (fits_[rank].exhausted) return false;
    // A fit that has switched a component off would show that same one in its residual again.
    if (fits_[rank].live < rank) {
      promised_ = fits_[rank].live + 1;
      return false;
    }
    RankEvidence& null = *evidence;
    const Vector values = null.spectrum(std::min(request_.most - rank + 1, size_ - rank));
    const Array quick = null.quick(keys(rank, {0, kFewCopies}));
    const double safe = null.crowding() *
                        std::max(1 + kSafeMargin * (quick.maxCoeff() - 1), above(quick, kDecisive));
    const RankStep step = values[0] > safe ? RankStep{values[0], null.crowding() * quick,
                                                      1.0 / (kFewCopies + 1), true}
                                           : test(values[0], null, rank, rank > sure_);
    if (step.accepted || rank == sure_) steps_[rank] = step;
    if (step.accepted) look_ahead(values, rank, std::min(safe, above(step.copies, kDecisive)));
    return step.accepted;
  }

  /// Each later eigenvalue is taken over the mean of those that would then be left.
  void look_ahead(const Vector& values, Index rank, double bar) {
    const auto size = static_cast<double>(size_);
    const double room = size - static_cast<double>(rank);
    Index c = 1;
    for (; c < values.size(); ++c) {
      const double left = (size - values.head(c).sum()) / (room - static_cast<double>(c));
      const double statistic = values[c] * (size / room) / left;
      if (!(statistic > bar)) break;
      steps_[rank + c] = steps_[rank];
      steps_[rank + c].statistic = statistic;
    }
    promised_ = rank + c;
  }

  // A sequential Monte Carlo test (Besag and Clifford, 1991), which stops as soon as enough copies
  // have beaten the data, or the data are far beyond them all.
  RankStep test(double statistic, RankEvidence& null, Index rank, bool only_decisive) const {
    const double level = request_.level;
    const auto most = static_cast<Index>(std::ceil(5 / level)) - 1;
    RankStep step{statistic, {}, 1, false};
    if (null.most_copies() < most) {
      step.copies = null.refitted(keys(rank, {0, null.most_copies()}));
      step.p_value = student_tail(statistic, step.copies);
      step.accepted =
          only_decisive ? statistic > above(step.copies, kDecisive) : step.p_value <= level;
      return step;
    }
    for (Index done = 0; done < most;) {
      const Index batch = std::min(done == 0 ? kFewCopies : kBatch - done % kBatch, most - done);
      step.copies.conservativeResize(done + batch);
      step.copies.tail(batch) = null.refitted(keys(rank, {done, batch}));
      done += batch;
      const auto beaten = static_cast<double>((step.copies >= statistic).count());
      step.p_value = (beaten + 1) / static_cast<double>(done + 1);
      if (beaten + 1 > level * static_cast<double>(most + 1)) return step;
      // A lower level needs more copies before their spread can be trusted that far out.
      const double batches = 2 * level * static_cast<double>(done);
      if (level >= 0.01 && statistic > above(step.copies, kDecisiveAtOnce)) break;
      if (batches < 1) continue;
      const double bar = kDecisiveAtLength + (kDecisive - kDecisiveAtLength) / batches;
      if (beaten == 0 && statistic > above(step.copies, bar)) break;
      if (only_decisive) return step;
    }
    step.accepted = true;
    return step;
  }

  Engine& engine_;
  Monitor& monitor_;
  /// Of the table's shorter side, and so the number of eigenvalues.
  Index size_;
  const RankRequest& request_;
  /// The rank is at least the first, and the spectrum promises the second.
  Index sure_, promised_ = 0;
  std::map<Index, RankStep> steps_;
  std::map<Index, RankCandidate> fits_;
};

}  // namespace

RankResult choose_rank(Engine& engine, const RankRequest& request, Monitor& monitor) {
  return RankSearch(engine, request, monitor).run();
}

Index count_major(Engine& engine, Index rank, std::uint64_t key) {
  if (rank == 0) return 0;
  const auto wanted = static_cast<Index>(kCellsCopied / engine.pattern().observed());
  CopyKeys keys(std::clamp(wanted, kFewestHornCopies, kMostHornCopies));
  for (std::size_t copy = 0; copy < keys.size(); ++copy) keys[copy] = hashed_bits(key, copy, 2);
  const Matrix values = engine.spectra(rank, keys);
  const Vector excess = values.col(0) - values.rightCols(values.cols() - 1).rowwise().mean();
  Index major = 0;
  while (major < rank && excess[major] > 0) ++major;
  return major;
}

}  // namespace hetpca
