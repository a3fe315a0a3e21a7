#include "core/family/gaussian.h"
#include "core/family/tails.h"
#include "core/numeric/elementary.h"

// A value x is seen with chance Phi(level + slope (x - centre) / width), in the data's units. Each
// row has a level of its own, under a normal prior.
namespace hetpca {
namespace {

/// The curve is never quite flat, so that a working value exists. At the other end it rises within
/// a twentieth of the values' spread, which is as good as a hard limit.
constexpr double kLeastSlope = 1e-4;
constexpr double kMostSlope = 20;
/// Newton's step is cut to this share of the slope, or of 1.
constexpr double kLongestSlopeStep = 0.5;
/// The slope's normal prior has this precision. A few gaps are often the very lowest values, and
/// would drive the slope up without end.
constexpr double kSlopePrecision = 0.04;
/// Newton's step for the mean level is cut to this, beside what follows the slope.
constexpr double kLongestLevelStep = 1;
constexpr double kLeastLevelVariance = 1e-3;
/// An extrapolation changes the slope and the mean level by at most this.
constexpr double kLongestCurveMove = 2;
/// The variance of the columns' means is sought in this range. That of all the values is about 1.
constexpr double kLeastMeanSpread = 1e-12;
constexpr double kMostMeanSpread = 100;

/// The gradient and the information of a row's level (a) and of the slope (b).
enum CurveSum { kA, kAA, kAB, kB, kBB };

/// A column's cells on the curve's scale are `offset` plus `stretch` times their own values.
struct Curve {
  const double* level;
  double slope, offset, stretch;
};

/// A value has t = a + b x. A gap has t = -(a + b m) / s, with s^2 = 1 + b^2 Var(x). `along` gets
/// t's first and second derivatives. `counted` is 1 to count the prediction's variance, or 0.
HETPCA_INLINE void curve_tails(const WorkingRun& cells, const Curve& curve, double counted,
                               Tails& out, Terms along) {
  const double steep = curve.slope * curve.stretch;
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 x = curve.offset + curve.stretch * (mean + *lanes(cells.sound + i) *
                                                                 (*lanes(cells.value + i) - mean));
    Double4 variance = *lanes(cells.noise + i) + *lanes(cells.error + i) +
                       counted * *lanes(cells.mean_variance + i);
    variance = seen ? Double4{} : variance;
    Double4 shrink = 1 + steep * steep * variance;
    take_inverse_root(shrink);
    const Double4 along_a = seen ? shrink : -shrink;
    const Double4 t = along_a * (*lanes(curve.level + i) + curve.slope * x);
    *lanes(out.t + i) = t;
    *lanes(out.steepness + i) = steep * shrink;
    *lanes(along[kA] + i) = along_a;
    // Var(x) / s^2, and the derivative of log s in b.
    const Double4 share = square(curve.stretch) * variance * shrink * shrink;
    const Double4 widening = curve.slope * share;
    const Double4 along_b = along_a * x - t * widening;
    *lanes(along[kB] + i) = along_b;
    *lanes(along[kAB] + i) = -along_a * widening;
    *lanes(along[kBB] + i) = t * (widening * widening - share) - 2 * widening * along_b;
  }
}

HETPCA_INLINE void read_curve(WorkingRun& cells, const NormalTail& normal, const Curve& curve,
                              Terms terms) {
  Tails tails;
  curve_tails(cells, curve, 1, tails, terms);
  normal.at(tails.t, cells.run.padded(), tails.chance, tails.lambda);
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto inside = Double4{0, 1, 2, 3} < static_cast<double>(cells.run.count - i);
    tails.rewrite(cells, i, inside & ~(*lanes(cells.run.values + i) >= -kInfinity));
    const Double4 along_a = *lanes(terms[kA] + i);
    const Double4 along_b = *lanes(terms[kB] + i);
    const Double4 lambda = inside ? *lanes(tails.lambda + i) : Double4{};
    const Double4 bend = lambda * (lambda + *lanes(tails.t + i));
    *lanes(terms[kA] + i) = lambda * along_a;
    *lanes(terms[kAA] + i) = bend * along_a * along_a;
    *lanes(terms[kAB] + i) = bend * along_a * along_b - lambda * *lanes(terms[kAB] + i);
    *lanes(terms[kB] + i) = lambda * along_b;
    *lanes(terms[kBB] + i) = bend * along_b * along_b - lambda * *lanes(terms[kBB] + i);
  }
}

/// The centre and variance of the normal population behind noisy `means`. They maximise the
/// likelihood times the standard deviation, which keeps that off 0. EM would creep towards them
/// where the means are nearly equal.
std::pair<double, double> shared_prior(const MeanPrior& means) {
  double centre = 0;
  const auto excess = [&](double log_spread) {
    const double spread = std::exp(log_spread);
    const Array kept = (1 + spread * means.precision).inverse();
    const double weight = (kept * means.precision).sum();
    centre = (kept * means.shift).sum() / weight;
    return spread * (weight - (kept * (means.shift - centre * means.precision)).square().sum()) - 1;
  };
  const double log_spread =
      increasing_root(excess, std::log(kLeastMeanSpread), std::log(kMostMeanSpread));
  excess(log_spread);
  return {centre, std::exp(log_spread)};
}

class LowGaps : public CellModel {
 public:
  explicit LowGaps(const FamilyInput& input)
      : rows_(input.data.source->size(kRows)), level_(Array::Zero(round_up(rows_, 8))) {
    const Standardised& standardised = input.standardised;
    const auto d = static_cast<Index>(standardised.columns.size());
    zero_ = Array::NullaryExpr(d, [&](Index j) { return standardised.to_data(j, 0); });
    unit_ = Array::NullaryExpr(d, [&](Index j) { return 1 / standardised.multiplier(j); });
    centre_ = zero_.mean();
    width_ = std::hypot((zero_ - centre_).matrix().stableNorm(), unit_.matrix().stableNorm()) /
             std::sqrt(d);
  }

  void describe(CellTraits& traits) const override {
    traits.informative_gaps = traits.mean_prior = true;
  }

  void read(WorkingRun& cells, Terms terms) const override {
    alignas(64) double levels[kRun];
    const Curve curve = curve_of(cells.run, levels);
    if (cells.log_density != nullptr) {
      Tails tails;
      curve_tails(cells, curve, 0, tails, terms);
      tails.add_log_chances(cells, normal_, true);
    }
    vectorised([&] { read_curve(cells, normal_, curve, terms); });
  }

  std::vector<Side> sums() const override { return {kRows, kRows, kRows, kRows, kRows}; }

  // One Newton step in the slope, the mean level and the rows' levels together. The rows' are
  // eliminated first, which leaves two equations.
  void learn(const Array* sums, bool rows_only) override {
    auto level = level_.head(sums[kA].size());
    const double held = 1 / level_variance_;
    const Array gradient = sums[kA] - held * (level - mean_level_);
    const Array spread = (sums[kAA] + held).inverse();
    double slope_step = 0;
    double mean_step = 0;
    if (!rows_only) {
      const double mm = held * (sums[kAA] * spread).sum() + 1e-9;
      const double mb = held * (sums[kAB] * spread).sum();
      const double bb = (sums[kBB] - sums[kAB].square() * spread).sum() + kSlopePrecision;
      const double m = held * (level - mean_level_ + gradient * spread).sum();
      const double b = (sums[kB] - sums[kAB] * gradient * spread).sum() - kSlopePrecision * slope_;
      slope_ = std::clamp(slope_, kLeastSlope, kMostSlope);
      const double longest = kLongestSlopeStep * std::max(slope_, 1.0);
      // Far from the top, the likelihood need not be concave in the slope.
      const double information = std::max(bb - mb * mb / mm, kSlopePrecision);
      slope_step = std::clamp((b - mb * m / mm) / information, -longest, longest);
      slope_step = std::clamp(slope_ + slope_step, kLeastSlope, kMostSlope) - slope_;
      mean_step = std::clamp(m / mm, -kLongestLevelStep, kLongestLevelStep) - mb * slope_step / mm;
    }
    level += (gradient + held * mean_step - sums[kAB] * slope_step) * spread;
    if (rows_only) return;
    slope_ += slope_step;
    mean_level_ += mean_step;
    level_variance_ = std::max(kLeastLevelVariance, (level - mean_level_).square().sum() /
                                                        ((sums[kAA] * spread).sum() + 1));
  }

  // The means share a normal prior on the curve's scale. A column that is mostly gaps would
  // otherwise sink without bound. The posterior less the last prior is what the cells say.
  void set_mean_prior(const Array& mean, const Array& variance, MeanPrior& prior) const override {
    const Array offset = (zero_ - centre_) / width_;
    const Array stretch = unit_ / width_;
    const Array precision = (1 / variance - prior.precision).max(0) / stretch.square();
    const auto [centre, spread] =
        shared_prior({precision, (mean / variance - prior.shift) / stretch + precision * offset});
    prior = {stretch.square() / spread, (centre - offset) * stretch / spread};
  }

  Array packed() const override { return with_curve(level_, slope_, mean_level_); }

  Array packed_weight() const override {
    return with_curve(Array::Constant(level_.size(), 0.5 / std::sqrt(rows_)), 0.5, 0.5);
  }

  void move_towards(const Array& target) override {
    const Array move = target - packed();
    const double taken = std::min(1.0, kLongestCurveMove / move.tail(2).abs().maxCoeff());
    level_ += taken * move.head(level_.size());
    slope_ += taken * move[level_.size()];
    mean_level_ += taken * move[level_.size() + 1];
  }

  void save(Parameters& out) const override {
    for (const auto& [name, field] : kSaved) out[name] = Array::Constant(1, this->*field);
  }

  void restore(const Parameters& saved) override {
    for (const auto& [name, field] : kSaved) this->*field = saved.at(name)[0];
    level_.setConstant(mean_level_);
  }

  // A value is lost when a + b x plus a standard normal is negative.
  void bound(const WorkingRun& cells, const Bounds& out) const override {
    alignas(64) double levels[kRun];
    const Curve curve = curve_of(cells.run, levels);
    const double steep = curve.slope * curve.stretch;
    for (Index t = 0; t < cells.run.count; ++t) {
      if (!std::isnan(cells.run.values[t])) continue;
      out.high[t] = -(curve.level[t] + curve.slope * curve.offset) / steep;
      out.variance[t] = 1 / square(steep);
    }
  }

 private:
  static Array with_curve(const Array& levels, double slope, double mean_level) {
    Array out = Array::Constant(levels.size() + 2, mean_level);
    out.head(levels.size()) = levels;
    out[levels.size()] = slope;
    return out;
  }

  Curve curve_of(const Run& run, double* scratch) const {
    return {run.gather(level_.data(), scratch), std::clamp(slope_, kLeastSlope, kMostSlope),
            (zero_[run.column] - centre_) / width_, unit_[run.column] / width_};
  }

  Index rows_;
  Array level_;
  /// By column, what its standardised 0 and its unit are in the data's units.
  Array zero_, unit_;
  double slope_ = 0, centre_ = 0, width_ = 1, mean_level_ = 0, level_variance_ = 1;
  static constexpr std::pair<const char*, double LowGaps::*> kSaved[] = {
      {"slope", &LowGaps::slope_},
      {"center", &LowGaps::centre_},
      {"width", &LowGaps::width_},
      {"mean_level", &LowGaps::mean_level_},
      {"level_variance", &LowGaps::level_variance_}};
  NormalTail normal_;
};

}  // namespace

std::unique_ptr<CellModel> low_gaps(const FamilyInput& input) {
  return std::make_unique<LowGaps>(input);
}

}  // namespace hetpca
