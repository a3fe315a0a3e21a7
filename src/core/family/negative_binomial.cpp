#include "core/family/negative_binomial.h"

#include <algorithm>

namespace hetpca {
namespace {

/// The prior counts for this many large counts.
constexpr double kDispersionStrength = 2;
/// Its centre is at least this, which is a variation of 10%. For Poisson counts it would otherwise
/// creep towards 0 for ever.
constexpr double kLeastTypicalDispersion = 0.01;
constexpr double kLeastDispersion = 1e-6;
/// One count among n zeros has a dispersion of about n, and says no more than one of this.
constexpr double kMostDispersion = 100;
constexpr double kLongestDispersionStep = 4;

}  // namespace

double most_dispersion_square(double rows) { return std::clamp(rows / 4, 9.0, 100.0); }

// The estimate alpha + score / information is averaged with the centre, which gets the weight of
// the prior's counts at a dispersion between the two.
Array improved_dispersion(const Array& dispersion, const Array& score, const Array& information) {
  const Array evidence = information * dispersion.square();
  const Array say =
      (information > 0).select((evidence + 1e-3) / (evidence + kDispersionStrength), 0);
  if (!(say.sum() > 0)) return dispersion;
  const double centre =
      std::max(std::exp((say * logs(dispersion)).sum() / say.sum()), kLeastTypicalDispersion);
  // The step solves for the prior's weight at the new value, since that grows as the value falls.
  const Array aim = score + information * dispersion;
  const Array strength = kDispersionStrength / dispersion.max(centre);
  const Array linear = aim - strength;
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
}

}  // namespace hetpca
