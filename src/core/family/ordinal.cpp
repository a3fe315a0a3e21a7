#include <numeric>

#include "core/family/family.h"
#include "core/numeric/dense.h"
#include "core/numeric/elementary.h"
#include "core/numeric/normal_tail.h"

// A level, coded from 1, says that a standard normal value lies between two thresholds: the normal
// quantiles of the column's margins. That value is the prediction plus noise, whose variance is
// what the predictions leave of 1.
namespace hetpca {
namespace {

/// The share of a latent value's variance that stays noise. Two items may agree without fail.
constexpr double kLeastLatentNoise = 0.04;
/// A cell is taken to give at most this share of what is known of its prediction. With
/// more, all cells answer at once to what the others would mend, and the steps swing.
constexpr double kMostOwnPrecision = 0.5;
/// Intervals are brought within this many standard deviations, and to this width.
constexpr double kFarthestInterval = 25;
constexpr double kNarrowestInterval = 1e-4;
/// An extrapolation changes the logarithm of a noise variance by at most this.
constexpr double kLongestNoiseMove = 1;

/// A run's intervals, and the normal prior that each cell is weighed against.
struct Intervals {
  alignas(64) double low[kRun], high[kRun], mean[kRun], variance[kRun];
  /// Each interval's chance, and minus the second derivative of its logarithm in the mean.
  alignas(64) double chance[kRun], bend[kRun];
  /// The precision and the value of the normal observation that would have the same effect.
  alignas(64) double precision[kRun], value[kRun];

  // With a and b the ends in standard deviations, P = Phi(b) - Phi(a), g = (phi(a) - phi(b)) / P
  // and h = g^2 + (b phi(b) - a phi(a)) / P. Intervals are mirrored into the lower tail.
  HETPCA_INLINE void match(const NormalTail& normal, double noise, Index count) {
    alignas(64) double a[kRun], b[kRun], steepness[kRun], below_a[kRun], at_a[kRun], at_b[kRun];
    const Double4 zero{};
    for (Index i = 0; i < count; i += 4) {
      Double4 inverse = *lanes(variance + i) + noise;
      take_inverse_root(inverse);
      const Double4 from = (*lanes(low + i) - *lanes(mean + i)) * inverse;
      const Double4 to = (*lanes(high + i) - *lanes(mean + i)) * inverse;
      const auto mirrored = from + to > 0;
      Double4 top = mirrored ? -from : to;
      top = top > -kFarthestInterval ? top : zero - kFarthestInterval;
      *lanes(b + i) = top;
      *lanes(a + i) =
          top - (to - from > kNarrowestInterval ? to - from : zero + kNarrowestInterval);
      *lanes(steepness + i) = mirrored ? -inverse : inverse;
    }
    normal.at(a, count, below_a, at_a);
    normal.at(b, count, chance, at_b);
    for (Index i = 0; i < count; i += 4) {
      const Double4 p = *lanes(chance + i) - *lanes(below_a + i);
      const Double4 first = *lanes(at_a + i) * *lanes(below_a + i) / p;
      const Double4 last = *lanes(at_b + i) * *lanes(chance + i) / p;
      const Double4 g = first - last;
      Double4 h = g * g + *lanes(b + i) * last - *lanes(a + i) * first;
      h = h > 1e-12 ? (h < 1 ? h : zero + 1) : zero + 1e-12;
      const Double4 steep = *lanes(steepness + i);
      *lanes(value + i) = *lanes(mean + i) + g / (h * steep);
      *lanes(chance + i) = p;
      *lanes(bend + i) = h * steep * steep;
      *lanes(precision + i) = h / (noise + *lanes(variance + i) * (1 - h));
    }
  }

  /// Takes each cell's own observation out of the posterior of its prediction.
  HETPCA_INLINE void leave_out(const WorkingRun& cells) {
    for (Index i = 0; i < cells.run.padded(); i += 4) {
      const Double4 posterior = *lanes(cells.mean_variance + i);
      Double4 own = posterior * *lanes(precision + i);
      own = own < kMostOwnPrecision ? own : Double4{} + kMostOwnPrecision;
      const Double4 kept = 1 / (1 - own);
      *lanes(variance + i) = posterior * kept;
      *lanes(mean + i) = (*lanes(cells.mean + i) - own * *lanes(value + i)) * kept;
    }
  }
};

enum LatentSum { kNoiseScore, kNoiseInformation };

// Expectation propagation (Minka, 2001), with each cell's observation found anew from the
// posterior.
class Ordinal : public CellModel {
 public:
  Ordinal(const FamilyInput& input, const Family& own)
      : unit_(input.standardised.unit),
        thresholds_(input.standardised.columns.size()),
        noise_(Array::Constant(static_cast<Index>(thresholds_.size()), 1 / square(unit_))) {
    for (std::size_t j = 0; j < thresholds_.size(); ++j) {
      if (&input.setting.family_of(input.standardised.columns[j]) == &own) thresholds_[j].resize(2);
    }
    set_thresholds(input.seen, input.data.weight);
  }

  void describe(CellTraits& traits) const override {
    traits.latent_values = traits.mean_prior = true;
  }

  void read(WorkingRun& cells, Terms terms) const override {
    const Run& run = cells.run;
    const std::vector<double>& cuts = thresholds_[run.column];
    Intervals found;
    for (Index t = 0; t < run.padded(); ++t) {
      const bool seen = !std::isnan(run.values[t]);
      const Index level = seen ? level_of(run.values[t]) : 1;
      found.low[t] = cuts[level - 1];
      found.high[t] = cuts[level];
      cells.expected[t] = seen ? run.values[t] : value_at(run.column, cells.mean[t]);
    }
    // No prediction is less sure than the values vary.
    Eigen::Map<Array> variance(cells.mean_variance, run.padded());
    variance = variance.min(1 / square(unit_));
    std::copy_n(cells.mean, run.padded(), found.mean);
    if (cells.log_density != nullptr) add_log_chances(cells, found);
    std::copy_n(cells.mean_variance, run.padded(), found.variance);
    vectorised([&] {
      found.match(normal_, noise_[run.column], run.padded());
      found.leave_out(cells);
      found.match(normal_, noise_[run.column], run.padded());
      write(found, cells, terms);
    });
  }

  std::vector<Side> sums() const override { return std::vector<Side>(2, kColumns); }

  void set_signal(const Array& variance) override { signal_ = variance.head(noise_.size()); }

  // The likelihood settles the noise of a column with many levels, by a step of Fisher scoring. It
  // is flat in the scale of a yes-or-no item, which is settled by scaling the variances to a sum of
  // 1. A gamma prior of shape 2 keeps the noise from 0 (Chung and others, 2013).
  void learn(const Array* sums, bool rows_only) override {
    if (rows_only) return;
    const Array step =
        (sums[kNoiseScore] + 2 / noise_) / (sums[kNoiseInformation] + 4 / noise_.square());
    const Array scaled = noise_ / (noise_ + signal_) / square(unit_);
    noise_ = (scaled + step)
                 .max(noise_ / 2)
                 .max(kLeastLatentNoise / square(unit_))
                 .min(1 / square(unit_));
  }

  // The thresholds centre the values. A column that is predicted without fail says no more.
  void set_mean_prior(const Array& /*mean*/, const Array& /*variance*/,
                      MeanPrior& prior) const override {
    for (Index j = 0; j < noise_.size(); ++j) {
      if (!thresholds_[j].empty()) prior.precision[j] = square(unit_);
    }
  }

  void set_latent_noise(Array& noise) const override {
    for (Index j = 0; j < noise.size(); ++j) {
      if (!thresholds_[j].empty()) noise[j] = noise_[j];
    }
  }

  Array packed() const override { return logs(noise_); }

  Array packed_weight() const override {
    return Array::Constant(noise_.size(), 0.5 / std::sqrt(noise_.size()));
  }

  void move_towards(const Array& target) override {
    noise_ *= exps((target - packed()).max(-kLongestNoiseMove).min(kLongestNoiseMove));
    noise_ = noise_.max(kLeastLatentNoise / square(unit_)).min(1 / square(unit_));
  }

  void save(Parameters& out) const override {
    std::vector<Array> all;
    Array& counts = out["threshold_counts"] = noise_;
    for (const std::vector<double>& cuts : thresholds_) {
      all.emplace_back(Eigen::Map<const Array>(cuts.data(), static_cast<Index>(cuts.size())));
      counts[static_cast<Index>(all.size()) - 1] = static_cast<double>(cuts.size());
    }
    out["thresholds"] = joined(all);
    out["latent_noise"] = noise_;
  }

  void restore(const Parameters& saved) override {
    const double* next = saved.at("thresholds").data();
    for (Index j = 0; j < noise_.size(); ++j) {
      const auto count = static_cast<Index>(saved.at("threshold_counts")[j]);
      thresholds_[j].assign(next, next + count);
      next += count;
    }
    noise_ = saved.at("latent_noise");
  }

  void bound(const WorkingRun& cells, const Bounds& out) const override {
    const std::vector<double>& cuts = thresholds_[cells.run.column];
    for (Index t = 0; t < cells.run.count; ++t) {
      if (std::isnan(cells.run.values[t])) continue;
      out.low[t] = cuts[level_of(cells.run.values[t]) - 1];
      out.high[t] = cuts[level_of(cells.run.values[t])];
    }
  }

  double draw(Index /*row*/, Index column, double latent, Stream& /*stream*/) const override {
    return value_at(column, latent);
  }

 private:
  /// The ends are far enough out to stand for infinity.
  static constexpr double kEnd = 1e3;

  Index level_of(double value) const { return static_cast<Index>(value * unit_ * (1 + 1e-9)); }

  double value_at(Index j, double latent) const {
    const std::vector<double>& cuts = thresholds_[j];
    const auto level = std::lower_bound(cuts.begin() + 1, cuts.end() - 1, latent) - cuts.begin();
    return static_cast<double>(level) / unit_;
  }

  /// Of the columns that have room for them.
  void set_thresholds(const Cells& seen, const std::vector<double>& weight) {
    seen.walk(1, [&](Index /*piece*/, const Run& run) {
      std::vector<double>& counts = thresholds_[run.column];
      for (Index t = 0; t < run.count && !counts.empty(); ++t) {
        if (std::isnan(run.values[t])) continue;
        const auto level = static_cast<std::size_t>(level_of(run.values[t]));
        if (level >= counts.size()) counts.resize(level + 1);
        counts[level] += weight.empty() ? 1 : weight[run.row(t)];
      }
    });
    seen.team().for_each(noise_.size(), [&](Index j, int /*worker*/) {
      std::vector<double>& cuts = thresholds_[j];
      std::partial_sum(cuts.begin(), cuts.end(), cuts.begin());
      const double all = cuts.empty() ? 0 : cuts.back();
      for (double& cut : cuts)
        cut = (cut == 0 ? -kEnd : cut == all ? kEnd : normal_quantile(cut / all)) / unit_;
    });
  }

  /// To second order in the prediction's variance.
  void add_log_chances(WorkingRun& cells, Intervals& found) const {
    std::fill_n(found.variance, cells.run.padded(), 0.0);
    vectorised([&] { found.match(normal_, noise_[cells.run.column], cells.run.padded()); });
    for (Index t = 0; t < cells.run.count; ++t) {
      cells.log_density[t] =
          std::isnan(cells.run.values[t])
              ? 0
              : std::log(found.chance[t]) - found.bend[t] * cells.mean_variance[t] / 2;
    }
  }

  static HETPCA_INLINE void write(const Intervals& found, WorkingRun& cells, Terms terms) {
    const Double4 zero{};
    for (Index i = 0; i < cells.run.padded(); i += 4) {
      const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
      const Double4 mean = *lanes(cells.mean + i);
      *lanes(cells.weight + i) =
          seen ? *lanes(found.precision + i) * *lanes(cells.noise + i) : zero;
      *lanes(cells.value + i) = seen ? *lanes(found.value + i) : zero;
      *lanes(cells.squares + i) = *lanes(cells.dof + i) = zero;
      // Twice the log chance's derivative in the noise, and the mean of two guesses at its
      // variance.
      const Double4 precision = *lanes(found.precision + i);
      const Double4 kept = 1 - precision * *lanes(cells.mean_variance + i);
      const Double4 bend = kept > 0 ? precision * kept : zero;
      const Double4 slope = precision * (*lanes(found.value + i) - mean);
      const Double4 score = slope * slope - bend;
      *lanes(terms[kNoiseScore] + i) = seen ? score : zero;
      *lanes(terms[kNoiseInformation] + i) = seen ? bend * bend + score * score / 2 : zero;
    }
  }

  double unit_;
  /// By column, with both ends. Empty for the columns of other families.
  std::vector<std::vector<double>> thresholds_;
  Array noise_, signal_;
  NormalTail normal_;
};

const Family kOrdinal(
    "ordinal",
    [](const FamilyInput& input) {
      CellModels out;
      out.push_back(std::make_unique<Ordinal>(input, kOrdinal));
      return out;
    },
    Walk::values);

}  // namespace
}  // namespace hetpca
