#include "core/family/negative_binomial.h"

#include <algorithm>

namespace hetpca {
namespace {

/// The prior counts for the first figure of large counts, plus the second over the number of rows.
/// In few rows a column's own spread cannot be told from its signal.
constexpr double kDispersionStrength = 2;
constexpr double kStrengthInFewRows = 200;
/// Its centre is at least this, which is a variation of 10%. For Poisson counts it would otherwise
/// creep towards 0 for ever.
constexpr double kLeastTypicalDispersion = 0.01;
constexpr double kLeastDispersion = 1e-6;
/// One count among n zeros has a dispersion of about n, and says no more than one of this.
constexpr double kMostDispersion = 100;
constexpr double kLongestDispersionStep = 4;
/// The centre's logarithm moves by at most the first figure, and its step grows by at most the
/// inverse of the second.
constexpr double kLongestCentreMove = 0.7;
constexpr double kLeastOwnShare = 0.05;

/// The trend's slope is held towards 0 as by this many columns at a unit's distance.
constexpr double kFlatTrendColumns = 20;

/// The weighted regression line of `values` on `level`, at each column.
Array trend(const Array& values, const Array& level, const Array& weight) {
  const Array centred = level - (weight * level).sum() / weight.sum();
  const double slope =
      (weight * centred * values).sum() / ((weight * centred.square()).sum() + kFlatTrendColumns);
  return (weight * values).sum() / weight.sum() + slope * centred;
}

}  // namespace

double most_dispersion_square(double rows) { return std::clamp(rows / 4, 9.0, 100.0); }

// The centre is the dispersions' trend. Under a strong prior they stay close to it, so it would
// creep. It is moved at once by what they stray from it, over the share that their own counts have
// in them.
Array improved_dispersion(const Array& dispersion, const Array& score, const Array& information,
                          const Array& level, double rows) {
  const double counts = kDispersionStrength + kStrengthInFewRows / rows;
  const Array evidence = information * dispersion.square();
  const Array say =
      (information > 0).select((evidence + 1e-3) / (evidence + kDispersionStrength), 0);
  if (!(say.sum() > 0)) return dispersion;
  // The estimate alpha + score / information is averaged with the centre, which gets the weight of
  // the prior's counts at a dispersion between the two. That weight grows as the value falls.
  const auto drawn_to = [&](const Array& centre) -> Array {
    const Array strength = counts / dispersion.max(centre);
    const Array linear = score + information * dispersion - strength;
    const Array root = (linear.square() + 4 * information * strength * centre).sqrt();
    const Array next =
        (linear > 0)
            .select((linear + root) / (2 * information), 2 * strength * centre / (root - linear));
    return (information > 0)
        .select(next.max(dispersion / kLongestDispersionStep)
                    .min(dispersion * kLongestDispersionStep)
                    .max(kLeastDispersion)
                    .min(kMostDispersion),
                dispersion);
  };
  const Array centre = exps(trend(logs(dispersion), level, say)).max(kLeastTypicalDispersion);
  const double own = (say * evidence / (evidence + counts)).sum() / say.sum();
  const Array move = trend(logs(drawn_to(centre) / centre), level, say) * (1 - own) /
                     std::max(own, kLeastOwnShare);
  return drawn_to((centre * exps(move.max(-kLongestCentreMove).min(kLongestCentreMove)))
                      .max(kLeastTypicalDispersion));
}

}  // namespace hetpca
