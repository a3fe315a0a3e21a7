#include <cmath>

#include "core/genome/relatedness.h"

namespace hetpca {
namespace {

/// Variants are taken in rounds of 64 times this many, and most pairs drop out after the first.
constexpr Index kWordsPerRound = 16, kPeoplePerItem = 32;
/// A kinship has about this standard error, over the root of the number of heterozygous calls.
constexpr double kKinshipError = 0.5;
/// A pair drops out when it is this many errors short. It needs the second figure to be kin at all.
constexpr double kErrorsShort = 2.5, kErrorsOverChance = 5;

/// One person's calls in one round, as a bit for each variant.
struct CallBits {
  std::uint64_t called[kWordsPerRound], heterozygous[kWordsPerRound], first_allele[kWordsPerRound];
};

/// Over the variants that both people have.
struct PairTally {
  /// The sum of squared differences, and each one's heterozygous calls.
  Index distance = 0, first = 0, second = 0;

  double evidence() const {
    return static_cast<double>(std::max<Index>(std::min(first, second), 1));
  }
  double kinship() const { return 0.5 - static_cast<double>(distance) / (4 * evidence()); }
  double error() const { return kKinshipError / std::sqrt(evidence()); }
};

HETPCA_INLINE void add_round(const CallBits& a, const CallBits& b, PairTally& tally) {
  HETPCA_UNROLL
  for (Index w = 0; w < kWordsPerRound; ++w) {
    const std::uint64_t both = a.called[w] & b.called[w];
    const std::uint64_t first = a.heterozygous[w] & both;
    const std::uint64_t second = b.heterozygous[w] & both;
    const std::uint64_t opposite =
        (a.first_allele[w] ^ b.first_allele[w]) & (both ^ (first | second));
    tally.distance += __builtin_popcountll(first ^ second) + 4 * __builtin_popcountll(opposite);
    tally.first += __builtin_popcountll(first);
    tally.second += __builtin_popcountll(second);
  }
}

}  // namespace

Matrix find_relatives(const Genotypes& genotypes, double independent, double least, Team& team) {
  const Index n = genotypes.people();
  const Index count = genotypes.variants();
  const Index rounds = divide_up(count, 64 * kWordsPerRound);
  std::vector<CallBits> bits(rounds * n);
  team.for_each(rounds * kWordsPerRound, [&](Index item, int /*worker*/) {
    const Index round = item / kWordsPerRound;
    const Index w = item % kWordsPerRound;
    const Index end = std::min(64 * (item + 1), count);
    for (Index i = 0; i < n; ++i) {
      std::uint64_t low = ~std::uint64_t{0};
      std::uint64_t high = 0;
      for (Index j = 64 * item; j < end; ++j) {
        low = 2 * low + genotypes.call(i, j) % 2;
        high = 2 * high + genotypes.call(i, j) / 2;
      }
      CallBits& to = bits[round * n + i];
      std::tie(to.called[w], to.heterozygous[w], to.first_allele[w]) =
          std::tuple(high | ~low, high & ~low, ~high);
    }
  });
  const double sure =
      kErrorsOverChance * std::sqrt(std::max(static_cast<double>(count) / independent, 1.0));
  std::vector<std::vector<double>> found(n);
  team.for_ranges(n, kPeoplePerItem, [&](Range people, int /*worker*/) {
    vectorised([&] {
      for (Index other = people.first + 1; other < n; ++other) {
        for (Index i = people.first; i < std::min(people.end(), other); ++i) {
          PairTally tally;
          Index round = 0;
          do {
            add_round(bits[round * n + i], bits[round * n + other], tally);
          } while (++round < rounds && tally.kinship() + kErrorsShort * tally.error() > least);
          if (tally.kinship() > std::max(least, sure * tally.error()))
            found[i].insert(found[i].end(),
                            {static_cast<double>(i), static_cast<double>(other), tally.kinship()});
        }
      }
    });
  });
  std::vector<double> all;
  for (const std::vector<double>& own : found) all.insert(all.end(), own.begin(), own.end());
  return Eigen::Map<Matrix>(all.data(), 3, static_cast<Index>(all.size()) / 3).transpose();
}

}  // namespace hetpca
