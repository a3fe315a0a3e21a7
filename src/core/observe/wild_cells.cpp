#include "core/numeric/elementary.h"
#include "core/observe/observation.h"

// A sound cell follows Student's t with 10 degrees of freedom, so that ordinary misfit keeps its
// weight. A wild one follows a Cauchy distribution ten times as wide.
namespace hetpca {
namespace {

constexpr double kSoundPeak = 0.38910838396603;
constexpr double kWildPeak = 0.03183098861838;
/// Some cell can always be wild, and most never are.
constexpr double kLeastWildShare = 1e-4;
constexpr double kMostWildShare = 0.3;

/// A cell is judged on no finer a scale than this share of its column's spread.
constexpr double kFinestScale = 0.5;

enum WildSum { kSoundSquares, kSoundCount, kWildCount };

/// The densities, times their shares, of a residual whose square over its variance is `ratio`.
HETPCA_INLINE void densities(const Double4& ratio, double share, Double4& sound, Double4& wild) {
  Double4 root = 1 + ratio * 0.1;
  take_inverse_root(root);
  const Double4 fourth = (root * root) * (root * root);
  sound = (1 - share) * kSoundPeak * (fourth * fourth) * (root * root * root);
  wild = share * kWildPeak / (1 + ratio * 0.01);
}

HETPCA_INLINE void judge(Reading& cells, double least, double share, Observation::Terms terms) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
    const Double4 residual = seen ? *lanes(cells.value + i) - *lanes(cells.mean + i) : zero;
    Double4 scale = *lanes(cells.noise + i) + *lanes(cells.doubt + i);
    scale = (scale > least ? scale : zero + least) + *lanes(cells.error + i);
    take_inverse_root(scale);
    const Double4 z = residual * scale;
    Double4 sound{};
    Double4 wild{};
    densities(z * z, share, sound, wild);
    const Double4 chance = seen ? sound / (sound + wild) : zero;
    *lanes(cells.sound + i) = chance;
    *lanes(cells.z + i) = z;
    *lanes(cells.weight + i) *= chance;
    *lanes(cells.squares + i) *= chance;
    *lanes(cells.freedom + i) *= chance;
    *lanes(terms[kSoundSquares] + i) = *lanes(cells.weight + i) * residual * residual;
    *lanes(terms[kSoundCount] + i) = *lanes(cells.weight + i);
    *lanes(terms[kWildCount] + i) = seen ? 1 - chance : zero;
    if (cells.log_density == nullptr) continue;
    // Both are mixtures of normals, so their log density is convex in the squared residual.
    densities(z * z + *lanes(cells.doubt + i) * scale * scale, share, sound, wild);
    Double4 log = (sound + wild) * scale;
    take_log(log);
    *lanes(cells.log_density + i) = seen ? log : zero;
  }
}

class WildCells : public Observation {
 public:
  WildCells(const Array& spread, double cells)
      : least_((kFinestScale * spread).square()), most_(spread.square()), cells_(cells) {}

  std::vector<Side> sums() const override { return {kColumns, kColumns, kColumns}; }

  void read(Reading& cells, const CellParameters& parameters, Terms terms) const override {
    const double least = parameters.wild_variance[cells.run.column];
    vectorised([&] { judge(cells, least, parameters.wild_share, terms); });
  }

  // Even under equal noise, a column is judged by no less than its own sound residuals.
  void learn(const Array* sums, bool rows_only, CellParameters& out) const override {
    if (rows_only) return;
    out.wild_variance =
        (sums[kSoundSquares] / sums[kSoundCount].max(1e-100)).max(least_).min(most_);
    out.wild_share = std::clamp(sums[kWildCount].sum() / cells_, kLeastWildShare, kMostWildShare);
  }

 private:
  Array least_, most_;
  double cells_;
};

}  // namespace

std::unique_ptr<Observation> wild_cells(const Array& spread, double cells) {
  return std::make_unique<WildCells>(spread, cells);
}

}  // namespace hetpca
