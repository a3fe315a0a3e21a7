#include <boost/random/gamma_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>

#include "core/family/family.h"
#include "core/family/negative_binomial.h"
#include "core/numeric/dense.h"

// A negative binomial count, whose logarithmic mean is the prediction plus its row's depth. A table
// of nothing but counts is fitted by core/counts, and comes here for fills, draws and outliers.
namespace hetpca {
namespace {

/// A working value lies at most this far from its prediction, on the logarithmic scale. Newton's
/// step has no bound where little is expected.
constexpr double kFarthestWorkingValue = 3;
/// A prediction's variance raises an expected count's logarithm by at most this.
constexpr double kMostLift = 3;
/// A count is wild if its deviance residual is beyond this.
constexpr double kWildResidual = 5;
/// The latent value's own noise, since the count's is in its known error.
constexpr double kLatentCountNoise = 0.01;

enum CountSum {
  kDepthSlope,
  kDepthWeight,
  kPrediction,
  kScore,
  kInformation,
  kLift,
  kColumnWeight
};

class Count : public CellModel {
 public:
  Count(const FamilyInput& input, const Family& own)
      : unit_(input.standardised.unit),
        fits_depth_(input.data.offset.empty()),
        rows_(input.data.source->size(kRows)),
        seen_(input.seen),
        log_depth_(Array::Zero(round_up(rows_, 8))),
        depth_variance_(log_depth_),
        handed_over_(log_depth_),
        level_(Array::Zero(static_cast<Index>(input.standardised.columns.size()))),
        dispersion_(Array::Constant(level_.size(), kFirstDispersion)),
        lift_(level_),
        is_own_(level_) {
    for (Index j = 0; j < level_.size(); ++j)
      is_own_[j] = &input.setting.family_of(input.standardised.columns[j]) == &own ? 1 : 0;
    start_from_margins(input);
  }

  void describe(CellTraits& traits) const override { traits.latent_values = true; }

  void read(WorkingRun& cells, Terms terms) const override {
    vectorised([&] { read_counts(cells, terms); });
  }

  // The logarithm of the count over what the margins expect, with a half added to both.
  void prepare_start(const Run& run) const override {
    for (Index t = 0; t < run.count && run.weights == nullptr; ++t) {
      const double expected = std::exp(log_depth_[run.row(t)] + level_[run.column]);
      run.values[t] = std::log((run.values[t] * unit_ + 0.5) / (expected + 0.5)) / unit_;
    }
  }

  std::vector<Side> sums() const override {
    return {kRows, kRows, kRows, kColumns, kColumns, kColumns, kColumns};
  }

  void learn(const Array* sums, bool rows_only) override {
    if (fits_depth_) learn_depths(sums, rows_only);
    if (rows_only) return;
    dispersion_ = improved_dispersion(dispersion_, sums[kScore], sums[kInformation], level_,
                                      static_cast<double>(rows_));
    lift_ = sums[kLift] / sums[kColumnWeight].max(1e-100);
  }

  Array packed() const override {
    return joined(
        {logs(dispersion_), log_depth_.head(fitted_depths()), handed_over_.head(fitted_depths())});
  }

  Array packed_weight() const override {
    return joined({Array::Constant(level_.size(), 0.5 / std::sqrt(level_.size())),
                   Array::Constant(2 * fitted_depths(), 0.5 / std::sqrt(rows_))});
  }

  void move_towards(const Array& target) override {
    const Array move = (target - packed()).max(-1.0).min(1.0);
    dispersion_ *= exps(move.head(level_.size()));
    log_depth_.head(fitted_depths()) += move.segment(level_.size(), fitted_depths());
    handed_over_.head(fitted_depths()) += move.tail(fitted_depths());
  }

  void save(Parameters& out) const override {
    out["dispersion"] = dispersion_;
    out["column_level"] = level_;
    out["column_lift"] = lift_;
    out["log_depth"] = log_depth_.head(rows_);
  }

  void restore(const Parameters& saved) override {
    dispersion_ = saved.at("dispersion");
    level_ = saved.at("column_level");
    handed_over_.setZero();
    if (fits_depth_) set_depths();
  }

  bool judge_values(WorkingRun& cells) const override {
    const double size = 1 / dispersion_[cells.run.column];
    for (Index t = 0; t < cells.run.count; ++t) {
      const double x = cells.run.values[t] * unit_;
      const double mean = cells.expected[t] * unit_;
      const double half_deviance = (x > 0 ? x * std::log(x / mean) : 0) -
                                   (x + size) * std::log1p((x - mean) / (mean + size));
      cells.z[t] = std::copysign(std::sqrt(2 * std::max(half_deviance, 0.0)), x - mean);
      cells.sound[t] = std::abs(cells.z[t]) > kWildResidual ? 0 : 1;
      cells.mean[t] = cells.expected[t];
    }
    return true;
  }

  double latent_variance(double /*noise*/) const override {
    return kLatentCountNoise / square(unit_);
  }

  // Unlike the working value, this has the right mean under any weights that the chain gives it.
  void bound(const WorkingRun& cells, const Bounds& out) const override {
    for (Index t = 0; t < cells.run.count; ++t) {
      if (cells.weight[t] == 0) continue;
      const double mean = std::max(cells.expected[t] * unit_, 1e-6);
      out.low[t] = out.high[t] = cells.mean[t] + (cells.run.values[t] * unit_ / mean - 1) / unit_;
      out.variance[t] = (1 / mean + dispersion_[cells.run.column]) / square(unit_);
    }
  }

  double draw(Index row, Index column, double latent, Stream& stream) const override {
    BoostGenerator generator{stream};
    const double alpha = dispersion_[column];
    const double rate = std::exp(log_depth_[row] + level_[column] + latent * unit_) *
                        boost::random::gamma_distribution<>(1 / alpha, alpha)(generator);
    if (!(rate > 0 && rate < 1e15)) return std::round(rate) / unit_;
    using Poisson = boost::random::poisson_distribution<std::int64_t>;
    return static_cast<double>(Poisson(rate)(generator)) / unit_;
  }

 private:
  /// Of the logarithm of a fitted depth, about the mean row's.
  static constexpr double kDepthPrecision = 0.05;

  Index fitted_depths() const { return fits_depth_ ? rows_ : 0; }

  // What all the counts' predictions share in a row belongs to its depth, and only the loadings'
  // prior would move it there, very slowly. So it is handed over: the working values lose it, and
  // the depths gain it. The loadings answer to the same residuals as the depths, so each goes half
  // of the way.
  void learn_depths(const Array* sums, bool rows_only) {
    const Array weight = sums[kDepthWeight] + kDepthPrecision;
    auto depth = log_depth_.head(rows_);
    auto handed = handed_over_.head(rows_);
    const Array step = (sums[kDepthSlope] - kDepthPrecision * depth) / weight;
    depth += (rows_only ? 1 : 0.5) * step.max(-1.0).min(1.0) + handed * unit_;
    depth_variance_.head(rows_) = weight.inverse();
    if (!rows_only) handed = (sums[kPrediction] / is_own_.sum() - handed) / 2;
  }

  template <class Visit>
  void for_each_count(const Visit& visit) const {
    seen_.walk(1, [&](Index /*piece*/, const Run& run) {
      for (Index t = 0; t < run.count && is_own_[run.column] > 0; ++t) {
        if (!std::isnan(run.values[t])) visit(run.row(t), run.column, run.values[t] * unit_);
      }
    });
  }

  void set_levels() {
    Array total = Array::Constant(level_.size(), 0.5);
    Array depth = total;
    const Array row_depth = exps(log_depth_);
    for_each_count([&](Index i, Index j, double x) {
      total[j] += x;
      depth[j] += row_depth[i];
    });
    level_ = logs(total / depth);
  }

  void set_depths() {
    Array total = Array::Constant(rows_, 0.5);
    Array expected = total;
    const Array mean = exps(level_);
    for_each_count([&](Index i, Index j, double x) {
      total[i] += x;
      expected[i] += mean[j];
    });
    log_depth_.head(rows_) = logs(total / expected);
  }

  void start_from_margins(const FamilyInput& input) {
    std::copy(input.data.offset.begin(), input.data.offset.end(), log_depth_.data());
    set_levels();
    if (!fits_depth_) return;
    set_depths();
    log_depth_.head(rows_) -= log_depth_.head(rows_).mean();
    set_levels();
  }

  HETPCA_INLINE void read_counts(WorkingRun& cells, Terms terms) const {
    const Run& run = cells.run;
    const double alpha = dispersion_[run.column];
    const CountDensity density(alpha);
    const double squared_residual_cap = most_dispersion_square(static_cast<double>(rows_));
    alignas(64) double scratch[3][kRun];
    const double* log_depth = run.gather(log_depth_.data(), scratch[0]);
    const double* handed_over = run.gather(handed_over_.data(), scratch[1]);
    const double* depth_variance = run.gather(depth_variance_.data(), scratch[2]);
    const Double4 zero{};
    for (Index i = 0; i < run.padded(); i += 4) {
      const Double4 x = *lanes(run.values + i) * unit_;
      const auto seen = x >= -kInfinity;
      Double4 log_mean =
          *lanes(log_depth + i) + level_[run.column] + *lanes(cells.mean + i) * unit_;
      log_mean = log_mean < 100 ? log_mean : zero + 100;
      Double4 lift = *lanes(cells.mean_variance + i) * (square(unit_) / 2);
      lift = lift < kMostLift ? lift : zero + kMostLift;
      Double4 mean = log_mean + lift;
      take_exp(mean);
      const Double4 inverse = 1 / (1 + alpha * mean);
      const Double4 slope = seen ? (x - mean) * inverse : zero;
      const Double4 fisher = seen ? mean * inverse : zero;
      const Double4 least = (slope > 0 ? slope : -slope) / kFarthestWorkingValue;
      Double4 weight = fisher * (1 + alpha * x) * inverse;
      weight = seen ? (weight > least ? weight : least) : zero;
      *lanes(cells.weight + i) = weight * square(unit_) * *lanes(cells.noise + i);
      *lanes(cells.value + i) =
          seen ? *lanes(cells.mean + i) - *lanes(handed_over + i) + slope / (weight * unit_) : zero;
      *lanes(cells.squares + i) = *lanes(cells.dof + i) = zero;
      *lanes(cells.expected + i) = mean / unit_;
      *lanes(terms[kDepthSlope] + i) = slope;
      *lanes(terms[kDepthWeight] + i) = weight;
      *lanes(terms[kPrediction] + i) = *lanes(cells.mean + i);
      const Double4 variance = 2 * lift + *lanes(depth_variance + i);
      Double4 score;
      Double4 information;
      dispersion_terms(slope, fisher, inverse, variance, squared_residual_cap, score, information);
      *lanes(terms[kScore] + i) = score;
      *lanes(terms[kInformation] + i) = information;
      *lanes(terms[kLift] + i) = fisher * lift;
      *lanes(terms[kColumnWeight] + i) = fisher;
      if (cells.log_density == nullptr) continue;
      density.expected(x, log_mean, lift, score);
      *lanes(cells.log_density + i) = score;
    }
  }

  double unit_;
  bool fits_depth_;
  Index rows_;
  Cells seen_;
  /// By row, padded.
  Array log_depth_, depth_variance_, handed_over_;
  /// By column: the logarithmic mean that predictions are added to, the dispersion, the mean of
  /// v / 2, and 1 for a count.
  Array level_, dispersion_, lift_, is_own_;
};

}  // namespace

const Family kCount("count", [](const FamilyInput& input) {
  CellModels out;
  out.push_back(std::make_unique<Count>(input, kCount));
  return out;
});

}  // namespace hetpca
