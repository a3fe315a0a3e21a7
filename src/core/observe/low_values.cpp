#include <utility>

#include "core/numeric/normal_tail.h"
#include "core/observe/observation.h"

// A gap whose chance is Phi(t), with t falling by `steepness` per unit of the prediction, says what
// a value of precision lambda (lambda + t) steepness^2 would say, 1 / (steepness (lambda + t))
// below the prediction.
namespace hetpca {
namespace {

/// The curve is never quite flat, so that a working value exists. At the other end it rises within
/// a twentieth of the values' spread, which is as good as a hard limit.
constexpr double kLeastSlope = 1e-4;
constexpr double kMostSlope = 20;
/// Newton's step is cut to this share of the slope, or of 1.
constexpr double kLongestStep = 0.5;
constexpr double kLeastLevelVariance = 1e-3;

/// Four cells' tail. Only those that are `low` are rewritten.
struct Tail {
  Double4 t, steepness, chance = {}, lambda = {};

  template <class Flags>
  HETPCA_INLINE void rewrite(Reading& cells, Index i, const Flags& low) const {
    const auto set = [&](double* field, const Double4& value) {
      *lanes(field + i) = low ? value : *lanes(field + i);
    };
    const Double4 noise = *lanes(cells.noise + i);
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 doubt = *lanes(cells.doubt + i);
    const Double4 pull = lambda * steepness * steepness * noise;
    const Double4 weight = pull * (lambda + t);
    set(cells.weight, weight);
    set(cells.value, mean - 1 / (steepness * (lambda + t)));
    set(cells.expected, mean - (noise + doubt) * lambda * steepness);
    set(cells.squares, noise * (weight * weight - pull * t));
    set(cells.freedom, weight * weight);
  }
};

/// log Phi bends by less than 1, which bounds what the doubt about the prediction can cost. `t` and
/// `steepness` are those of a prediction that is known.
HETPCA_INLINE void log_chance(const NormalTail& normal, Tail tail, const Double4& doubt,
                              Double4& out) {
  normal.at(tail.t, out, tail.lambda);
  take_log(out);
  out -= 0.5 * doubt * tail.steepness * tail.steepness;
}

HETPCA_INLINE void read_limits(Reading& cells, const NormalTail& normal, const double* limits,
                               double centre, double multiplier) {
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const Double4 limit = (*lanes(limits + i) - centre) * multiplier;
    const auto low = (limit < kInfinity) & ~(*lanes(cells.run.values + i) >= -kInfinity);
    const Double4 room = low ? limit - *lanes(cells.mean + i) : Double4{};
    Double4 certain = *lanes(cells.noise + i) + *lanes(cells.error + i);
    Double4 steepness = certain + *lanes(cells.doubt + i);
    take_inverse_root(steepness);
    Tail tail{room * steepness, steepness};
    normal.at(tail.t, tail.chance, tail.lambda);
    tail.rewrite(cells, i, low);
    const Double4 expected = *lanes(cells.expected + i);
    *lanes(cells.expected + i) = (low & (expected > limit)) ? limit : expected;
    if (cells.log_density == nullptr) continue;
    take_inverse_root(certain);
    Double4 log{};
    log_chance(normal, {room * certain, certain}, *lanes(cells.doubt + i), log);
    *lanes(cells.log_density + i) += low ? log : Double4{};
  }
}

class BelowLimits : public Observation {
 public:
  BelowLimits(Table limit, Standardised standardised)
      : limit_(std::move(limit)), standardised_(std::move(standardised)) {}

  void read(Reading& cells, const CellParameters& /*parameters*/, Terms /*terms*/) const override {
    const Run& run = cells.run;
    const Index column = standardised_.columns[run.column];
    alignas(64) double limits[kRun];
    limit_.read_padded(column, {run.first, run.count}, kNaN, limits);
    vectorised([&] {
      read_limits(cells, normal_, limits, standardised_.centre[column],
                  standardised_.multiplier(run.column));
    });
  }

  void draw(Reading& cells, const CellParameters& /*parameters*/, Stream& stream) const override {
    const Run& run = cells.run;
    const Index column = standardised_.columns[run.column];
    alignas(64) double limits[kRun];
    limit_.read_padded(column, {run.first, run.count}, kNaN, limits);
    for (Index t = 0; t < run.count; ++t) {
      if (!std::isnan(run.values[t]) || !(limits[t] < kInfinity)) continue;
      const double limit = (limits[t] - standardised_.centre[column]) * standardised_.multiplier(run.column);
      const double spread = std::sqrt(cells.noise[t]);
      cells.expected[t] = cells.mean[t] + spread * stream.normal_below((limit - cells.mean[t]) / spread);
    }
  }

 private:
  Table limit_;
  Standardised standardised_;
  NormalTail normal_;
};

/// The gradient and the information of a row's level (a) and of the slope (b).
enum Sum { kA, kAA, kAB, kB, kBB };

/// A column's cells on the curve's scale are `offset` plus `stretch` times their own values.
struct Curve {
  const double* level;
  double slope, offset, stretch;
};

// A value has t = a + b x. A gap has t = -(a + b m) / s, with s^2 = 1 + b^2 Var(x).
HETPCA_INLINE void read_curve(Reading& cells, const NormalTail& normal, const Curve& curve,
                              Observation::Terms terms) {
  const Double4 zero{};
  const double steep = curve.slope * curve.stretch;
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
    const auto inside = Double4{0, 1, 2, 3} < static_cast<double>(cells.run.count - i);
    const Double4 sound = *lanes(cells.sound + i);
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 x = curve.offset + curve.stretch * (mean + sound * (*lanes(cells.value + i) - mean));
    const Double4 certain = *lanes(cells.noise + i) + *lanes(cells.error + i);
    const Double4 variance = seen ? zero : certain + *lanes(cells.doubt + i);
    Double4 shrink = 1 + steep * steep * variance;
    take_inverse_root(shrink);
    const Double4 along_a = seen ? shrink : -shrink;
    const Double4 height = *lanes(curve.level + i) + curve.slope * x;
    Tail tail{along_a * height, steep * shrink};
    normal.at(tail.t, tail.chance, tail.lambda);
    tail.rewrite(cells, i, inside & ~seen);
    const Double4 along_b = along_a * x - tail.t * steep * curve.stretch * variance * shrink * shrink;
    const Double4 lambda = inside ? tail.lambda : zero;
    const Double4 bend = lambda * (lambda + tail.t);
    *lanes(terms[kA] + i) = lambda * along_a;
    *lanes(terms[kAA] + i) = bend * along_a * along_a;
    *lanes(terms[kAB] + i) = bend * along_a * along_b;
    *lanes(terms[kB] + i) = lambda * along_b;
    *lanes(terms[kBB] + i) = bend * along_b * along_b;
    if (cells.log_density == nullptr) continue;
    shrink = seen ? zero + 1 : 1 + steep * steep * certain;
    take_inverse_root(shrink);
    Double4 log{};
    log_chance(normal, {(seen ? shrink : -shrink) * height, steep * shrink},
               seen ? zero : *lanes(cells.doubt + i), log);
    *lanes(cells.log_density + i) += inside ? log : zero;
  }
}

class LowGaps : public Observation {
 public:
  explicit LowGaps(Standardised standardised) : standardised_(std::move(standardised)) {}

  std::vector<Side> sums() const override { return {kRows, kRows, kRows, kRows, kRows}; }

  void read(Reading& cells, const CellParameters& parameters, Terms terms) const override {
    const Curve curve = curve_of(cells.run, parameters);
    vectorised([&] { read_curve(cells, normal_, curve, terms); });
  }

  // A value is lost when a + b x plus a standard normal is negative. Draw that sum, and then x.
  void draw(Reading& cells, const CellParameters& parameters, Stream& stream) const override {
    const Curve curve = curve_of(cells.run, parameters);
    for (Index t = 0; t < cells.run.count; ++t) {
      if (!std::isnan(cells.run.values[t])) continue;
      const double spread = std::sqrt(cells.noise[t]);
      const double steep = curve.slope * curve.stretch * spread;
      const double total = std::sqrt(1 + steep * steep);
      const double height = curve.level[t] + curve.slope * (curve.offset + curve.stretch * cells.mean[t]);
      cells.expected[t] = cells.mean[t] + spread * (steep * stream.normal_below(-height / total) + stream.normal()) / total;
    }
  }

  // One Newton step in the slope, the mean level and the rows' levels together. The rows' are
  // eliminated first, which leaves two equations.
  void learn(const Array* sums, bool rows_only, CellParameters& out) const override {
    auto level = out.level.head(sums[kA].size());
    const double held = 1 / out.level_variance;
    const Array gradient = sums[kA] - held * (level - out.mean_level);
    const Array spread = (sums[kAA] + held).inverse();
    double slope_step = 0;
    double mean_step = 0;
    if (!rows_only) {
      const double mm = held * (sums[kAA] * spread).sum() + 1;
      const double mb = held * (sums[kAB] * spread).sum();
      const double bb = (sums[kBB] - sums[kAB].square() * spread).sum() + 1;
      const double m = held * (level - out.mean_level + gradient * spread).sum();
      const double b = (sums[kB] - sums[kAB] * gradient * spread).sum();
      out.slope = std::clamp(out.slope, kLeastSlope, kMostSlope);
      const double longest = kLongestStep * std::max(out.slope, 1.0);
      slope_step = std::clamp((b - mb * m / mm) / (bb - mb * mb / mm), -longest, longest);
      slope_step = std::clamp(out.slope + slope_step, kLeastSlope, kMostSlope) - out.slope;
      mean_step = (m - mb * slope_step) / mm;
    }
    level += (gradient + held * mean_step - sums[kAB] * slope_step) * spread;
    if (rows_only) return;
    out.slope += slope_step;
    out.mean_level += mean_step;
    out.level_variance = std::max(kLeastLevelVariance, (level - out.mean_level).square().sum() /
                                                           ((sums[kAA] * spread).sum() + 1));
  }

 private:
  Curve curve_of(const Run& run, const CellParameters& parameters) const {
    const double centre = standardised_.centre[standardised_.columns[run.column]];
    return {&parameters.level[run.first], std::clamp(parameters.slope, kLeastSlope, kMostSlope),
            (centre - parameters.centre) / parameters.width,
            1 / (standardised_.multiplier(run.column) * parameters.width)};
  }

  Standardised standardised_;
  NormalTail normal_;
};

}  // namespace

std::unique_ptr<Observation> below_limits(const Table& limit, const Standardised& standardised) {
  return std::make_unique<BelowLimits>(limit, standardised);
}

std::unique_ptr<Observation> low_gaps(const Standardised& standardised) {
  return std::make_unique<LowGaps>(standardised);
}

}  // namespace hetpca
