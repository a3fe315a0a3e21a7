#include "core/counts/judge.h"

#include "core/counts/fit.h"
#include "core/counts/residuals.h"
#include "core/random/stream.h"

namespace hetpca {
namespace {

/// An eigenvalue's error is about the square of this, and far below the copies' spread.
constexpr LanczosLimits kCountTestLimits{0.01, 30};
constexpr Index kMajorCopies = 4;

/// One column for each key's copy.
Matrix flipped_values(const CountTable& table, const CountResiduals& residuals, Index count,
                      const std::vector<std::uint64_t>& keys) {
  Matrix out(count, keys.size());
  run_tasks(table.data.source->runner(), *table.team, out.cols(), [&](Index item, Team& alone) {
    const auto [pairs, energy] = residuals.spectrum(count, kCountTestLimits, alone, keys[item]);
    out.col(item) = pairs.values / energy;
  });
  return out;
}

class CountEvidence : public RankEvidence {
 public:
  CountEvidence(const CountTable& table, const CountState& state)
      : table_(table),
        residuals_(table, state),
        size_(static_cast<double>(std::min(table.size(kRows), table.size(kColumns)))) {}

  Vector spectrum(Index count) override {
    const auto [pairs, energy] = residuals_.spectrum(count, kCountTestLimits, *table_.team);
    return size_ * pairs.values / energy;
  }

  Array quick(const std::vector<std::uint64_t>& keys) override {
    if (keys != last_keys_) last_ = size_ * flipped_values(table_, residuals_, 1, keys).row(0);
    last_keys_ = keys;
    return last_;
  }

  // These copies have lost the fit's dimensions already.
  Array refitted(const std::vector<std::uint64_t>& keys) override { return quick(keys); }
  double crowding() const override { return 1; }

 private:
  const CountTable& table_;
  CountResiduals residuals_;
  double size_;
  std::vector<std::uint64_t> last_keys_;
  Array last_;
};

}  // namespace

RankResult choose_rank(const CountTable& table, const RankRequest& request) {
  const CountState margins = fit_margins(table);
  const auto fit = [&](Index rank) {
    const CountFit found = fit_counts(table, margins, rank, kRankStopping);
    table.team->monitor().advance();
    return RankCandidate{count_axes(table, found.state).vectors, count_noise(found.state),
                         found.live, false, std::make_unique<CountEvidence>(table, found.state)};
  };
  return search_rank(fit, std::min(table.size(kRows), table.size(kColumns)), request);
}

Index count_major(const CountTable& table, Index rank, std::uint64_t key) {
  if (rank == 0) return 0;
  const CountResiduals residuals(table, fit_margins(table));
  std::vector<std::uint64_t> keys(kMajorCopies);
  for (Index copy = 0; copy < kMajorCopies; ++copy) keys[copy] = hashed_bits(key, copy, 2);
  const auto [pairs, energy] = residuals.spectrum(rank, kCountTestLimits, *table.team);
  const Vector excess =
      pairs.values / energy - flipped_values(table, residuals, rank, keys).rowwise().mean();
  Index major = 0;
  while (major < rank && excess[major] > 0) ++major;
  return major;
}

}  // namespace hetpca
