#include "core/family/gaussian.h"
#include "core/numeric/elementary.h"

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
/// In the start, a cell is cut to this many of its column's robust spreads.
constexpr double kClip = 2.5;
constexpr double kFirstWildShare = 0.02;

enum WildSum { kSoundSquares, kSoundCount, kWildCount };

/// The densities, times their shares, of a residual whose square over its variance is `ratio`.
HETPCA_INLINE void densities(const Double4& ratio, double share, Double4& sound, Double4& wild) {
  Double4 root = 1 + ratio * 0.1;
  take_inverse_root(root);
  const Double4 fourth = (root * root) * (root * root);
  sound = (1 - share) * kSoundPeak * (fourth * fourth) * (root * root * root);
  wild = share * kWildPeak / (1 + ratio * 0.01);
}

HETPCA_INLINE void judge(WorkingRun& cells, double least, double share, Terms terms) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
    const Double4 residual = seen ? *lanes(cells.value + i) - *lanes(cells.mean + i) : zero;
    Double4 scale = *lanes(cells.noise + i) + *lanes(cells.mean_variance + i);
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
    *lanes(cells.dof + i) *= chance;
    *lanes(terms[kSoundSquares] + i) = *lanes(cells.weight + i) * residual * residual;
    *lanes(terms[kSoundCount] + i) = *lanes(cells.weight + i);
    *lanes(terms[kWildCount] + i) = seen ? 1 - chance : zero;
    if (cells.log_density == nullptr) continue;
    // Both are mixtures of normals, so their log density is convex in the squared residual.
    densities(z * z + *lanes(cells.mean_variance + i) * scale * scale, share, sound, wild);
    Double4 log = (sound + wild) * scale;
    take_log(log);
    *lanes(cells.log_density + i) = seen ? log : zero;
  }
}

class WildCells : public CellModel {
 public:
  explicit WildCells(const FamilyInput& input) : spread_(input.standardised.columns.size()) {
    Array count = spread_;
    const std::vector<Index>& columns = input.standardised.columns;
    const auto measure = [&](Index j, std::vector<double>& values) {
      count[j] =
          is_gaussian(input.setting.family_of(columns[j])) ? static_cast<double>(values.size()) : 0;
      spread_[j] =
          values.empty() ? 1 : robust_scale(values).spread * input.standardised.multiplier(j);
    };
    input.data.source->visit_values(columns, input.seen.team(), measure);
    values_ = count.sum();
    variance_ = spread_.square();
  }

  void describe(CellTraits& traits) const override { traits.wild_values = true; }

  void read(WorkingRun& cells, Terms terms) const override {
    vectorised([&] { judge(cells, variance_[cells.run.column], share_, terms); });
  }

  void prepare_start(const Run& run) const override {
    const double most = kClip * spread_[run.column];
    for (Index t = 0; t < run.count; ++t) run.values[t] = std::clamp(run.values[t], -most, most);
  }

  std::vector<Side> sums() const override { return {kColumns, kColumns, kColumns}; }

  // Even under equal noise, a column is judged by no less than its own sound residuals.
  void learn(const Array* sums, bool rows_only) override {
    if (rows_only) return;
    variance_ = (sums[kSoundSquares] / sums[kSoundCount].max(1e-100))
                    .max((kFinestScale * spread_).square())
                    .min(spread_.square());
    share_ = std::clamp(sums[kWildCount].sum() / values_, kLeastWildShare, kMostWildShare);
  }

  void save(Parameters& out) const override {
    out["wild_share"] = Array::Constant(1, share_);
    out["wild_variance"] = variance_;
  }

  void restore(const Parameters& saved) override {
    share_ = saved.at("wild_share")[0];
    variance_ = saved.at("wild_variance");
  }

 private:
  /// By column: the robust spread, and the least variance that a cell is judged by.
  Array spread_, variance_;
  double values_ = 0, share_ = kFirstWildShare;
};

}  // namespace

std::unique_ptr<CellModel> wild_cells(const FamilyInput& input) {
  return std::make_unique<WildCells>(input);
}

}  // namespace hetpca
