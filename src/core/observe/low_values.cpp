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
constexpr double kLongestSlopeStep = 0.5;
/// The slope's normal prior has this precision. A few gaps are often the very lowest values, and
/// would drive the slope up without end.
constexpr double kSlopePrecision = 0.04;
/// Newton's step for the mean level is cut to this, beside what follows the slope.
constexpr double kLongestLevelStep = 1;
constexpr double kLeastLevelVariance = 1e-3;

/// A run's tails.
struct Tails {
  alignas(64) double t[kRun], steepness[kRun], chance[kRun], lambda[kRun];

  /// Rewrites those of four cells that are `low`.
  template <class Flags>
  HETPCA_INLINE void rewrite(Reading& cells, Index i, const Flags& low) const {
    const auto set = [&](double* field, const Double4& value) {
      *lanes(field + i) = low ? value : *lanes(field + i);
    };
    const Double4 noise = *lanes(cells.noise + i);
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 slope = *lanes(lambda + i) * *lanes(steepness + i);
    const Double4 reach = *lanes(steepness + i) * (*lanes(lambda + i) + *lanes(t + i));
    const Double4 weight = slope * reach * noise;
    set(cells.weight, weight);
    set(cells.value, mean - 1 / reach);
    set(cells.expected, mean - (noise + *lanes(cells.doubt + i)) * slope);
    set(cells.squares,
        noise * (weight * weight - slope * *lanes(steepness + i) * noise * *lanes(t + i)));
    set(cells.freedom, weight * weight);
  }

  /// log Phi bends by less than 1, which bounds what the doubt about a prediction can cost. A gap
  /// with no steepness is a random one.
  void add_log_chances(Reading& cells, const NormalTail& normal, bool seen_too) {
    normal.at(t, cells.run.padded(), chance, lambda);
    for (Index i = 0; i < cells.run.count; ++i) {
      const bool seen = !std::isnan(cells.run.values[i]);
      if (seen ? !seen_too : steepness[i] == 0) continue;
      cells.log_density[i] +=
          std::log(chance[i]) - (seen ? 0 : cells.doubt[i] * square(steepness[i]) / 2);
    }
  }
};

/// `limits` are in the cells' units. `doubted` is 1 to count the prediction's variance, or 0.
HETPCA_INLINE void limit_tails(const Reading& cells, const double* limits, double doubted,
                               Tails& out) {
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto known = *lanes(limits + i) < kInfinity;
    Double4 steepness =
        *lanes(cells.noise + i) + *lanes(cells.error + i) + doubted * *lanes(cells.doubt + i);
    take_inverse_root(steepness);
    *lanes(out.steepness + i) = known ? steepness : Double4{};
    *lanes(out.t + i) =
        known ? (*lanes(limits + i) - *lanes(cells.mean + i)) * steepness : Double4{};
  }
}

HETPCA_INLINE void read_limits(Reading& cells, const NormalTail& normal, const double* limits) {
  Tails tails;
  limit_tails(cells, limits, 1, tails);
  normal.at(tails.t, cells.run.padded(), tails.chance, tails.lambda);
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const Double4 limit = *lanes(limits + i);
    const auto low = (limit < kInfinity) & ~(*lanes(cells.run.values + i) >= -kInfinity);
    tails.rewrite(cells, i, low);
    const Double4 expected = *lanes(cells.expected + i);
    *lanes(cells.expected + i) = (low & (expected > limit)) ? limit : expected;
  }
}

class BelowLimits : public Observation {
 public:
  BelowLimits(Table limit, Standardised standardised)
      : limit_(std::move(limit)), standardised_(std::move(standardised)) {}

  void read(Reading& cells, const CellParameters& /*parameters*/, Terms /*terms*/) const override {
    alignas(64) double limits[kRun];
    find_limits(cells.run, limits);
    vectorised([&] { read_limits(cells, normal_, limits); });
    if (cells.log_density == nullptr) return;
    Tails tails;
    limit_tails(cells, limits, 0, tails);
    tails.add_log_chances(cells, normal_, false);
  }

  void bound_gaps(const Run& run, const CellParameters& /*parameters*/, double* high,
                  double* /*variance*/) const override {
    alignas(64) double limits[kRun];
    find_limits(run, limits);
    for (Index t = 0; t < run.count; ++t) {
      if (std::isnan(run.values[t]) && limits[t] < kInfinity) high[t] = limits[t];
    }
  }

 private:
  void find_limits(const Run& run, double* out) const {
    const Index column = standardised_.columns[run.column];
    limit_.read_padded(column, {run.first, run.count}, kNaN, out);
    Eigen::Map<Array> limits(out, run.count);
    limits = (limits - standardised_.centre[column]) * standardised_.multiplier(run.column);
  }

  Table limit_;
  Standardised standardised_;
  NormalTail normal_;
};

/// The gradient and the information of a row's level (a) and of the slope (b).
enum CurveSum { kA, kAA, kAB, kB, kBB };

/// A column's cells on the curve's scale are `offset` plus `stretch` times their own values.
struct Curve {
  const double* level;
  double slope, offset, stretch;
};

/// A value has t = a + b x. A gap has t = -(a + b m) / s, with s^2 = 1 + b^2 Var(x). `along` gets
/// the derivatives of t in a and in b. `doubted` is 1 to count the prediction's variance, or 0.
HETPCA_INLINE void curve_tails(const Reading& cells, const Curve& curve, double doubted, Tails& out,
                               Observation::Terms along) {
  const double steep = curve.slope * curve.stretch;
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto seen = *lanes(cells.run.values + i) >= -kInfinity;
    const Double4 mean = *lanes(cells.mean + i);
    const Double4 x = curve.offset + curve.stretch * (mean + *lanes(cells.sound + i) *
                                                                 (*lanes(cells.value + i) - mean));
    Double4 variance =
        *lanes(cells.noise + i) + *lanes(cells.error + i) + doubted * *lanes(cells.doubt + i);
    variance = seen ? Double4{} : variance;
    Double4 shrink = 1 + steep * steep * variance;
    take_inverse_root(shrink);
    const Double4 along_a = seen ? shrink : -shrink;
    const Double4 t = along_a * (*lanes(curve.level + i) + curve.slope * x);
    *lanes(out.t + i) = t;
    *lanes(out.steepness + i) = steep * shrink;
    *lanes(along[kA] + i) = along_a;
    *lanes(along[kB] + i) = along_a * x - t * steep * curve.stretch * variance * shrink * shrink;
  }
}

HETPCA_INLINE void read_curve(Reading& cells, const NormalTail& normal, const Curve& curve,
                              Observation::Terms terms) {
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
    *lanes(terms[kAB] + i) = bend * along_a * along_b;
    *lanes(terms[kB] + i) = lambda * along_b;
    *lanes(terms[kBB] + i) = bend * along_b * along_b;
  }
}

class LowGaps : public Observation {
 public:
  explicit LowGaps(Standardised standardised) : standardised_(std::move(standardised)) {}

  std::vector<Side> sums() const override { return {kRows, kRows, kRows, kRows, kRows}; }

  void read(Reading& cells, const CellParameters& parameters, Terms terms) const override {
    const Curve curve = curve_of(cells.run, parameters);
    if (cells.log_density != nullptr) {
      Tails tails;
      curve_tails(cells, curve, 0, tails, terms);
      tails.add_log_chances(cells, normal_, true);
    }
    vectorised([&] { read_curve(cells, normal_, curve, terms); });
  }

  // A value is lost when a + b x plus a standard normal is negative.
  void bound_gaps(const Run& run, const CellParameters& parameters, double* high,
                  double* variance) const override {
    const Curve curve = curve_of(run, parameters);
    const double steep = curve.slope * curve.stretch;
    for (Index t = 0; t < run.count; ++t) {
      if (!std::isnan(run.values[t])) continue;
      high[t] = -(curve.level[t] + curve.slope * curve.offset) / steep;
      variance[t] = 1 / square(steep);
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
      const double mm = held * (sums[kAA] * spread).sum() + 1e-9;
      const double mb = held * (sums[kAB] * spread).sum();
      const double bb = (sums[kBB] - sums[kAB].square() * spread).sum() + kSlopePrecision;
      const double m = held * (level - out.mean_level + gradient * spread).sum();
      const double b = (sums[kB] - sums[kAB] * gradient * spread).sum() - kSlopePrecision * out.slope;
      out.slope = std::clamp(out.slope, kLeastSlope, kMostSlope);
      const double longest = kLongestSlopeStep * std::max(out.slope, 1.0);
      slope_step = std::clamp((b - mb * m / mm) / (bb - mb * mb / mm), -longest, longest);
      slope_step = std::clamp(out.slope + slope_step, kLeastSlope, kMostSlope) - out.slope;
      mean_step = std::clamp(m / mm, -kLongestLevelStep, kLongestLevelStep) - mb * slope_step / mm;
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
