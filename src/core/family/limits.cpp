#include "core/family/gaussian.h"
#include "core/family/tails.h"

// A gap lies below its known detection limit.
namespace hetpca {
namespace {

/// `limits` are in the cells' units. `counted` is 1 to count the prediction's variance, or 0.
HETPCA_INLINE void limit_tails(const WorkingRun& cells, const double* limits, double counted,
                               Tails& out) {
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    const auto known = *lanes(limits + i) < kInfinity;
    Double4 steepness = *lanes(cells.noise + i) + *lanes(cells.error + i) +
                        counted * *lanes(cells.mean_variance + i);
    take_inverse_root(steepness);
    *lanes(out.steepness + i) = known ? steepness : Double4{};
    *lanes(out.t + i) =
        known ? (*lanes(limits + i) - *lanes(cells.mean + i)) * steepness : Double4{};
  }
}

HETPCA_INLINE void read_limits(WorkingRun& cells, const NormalTail& normal, const double* limits) {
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

class BelowLimits : public CellModel {
 public:
  explicit BelowLimits(const FamilyInput& input)
      : limit_(input.data.limit), standardised_(input.standardised) {}

  void describe(CellTraits& traits) const override { traits.informative_gaps = true; }

  void read(WorkingRun& cells, Terms /*terms*/) const override {
    alignas(64) double limits[kRun];
    find_limits(cells.run, limits);
    vectorised([&] { read_limits(cells, normal_, limits); });
    if (cells.log_density == nullptr) return;
    Tails tails;
    limit_tails(cells, limits, 0, tails);
    tails.add_log_chances(cells, normal_, false);
  }

  void bound(const WorkingRun& cells, const Bounds& out) const override {
    const Run& run = cells.run;
    alignas(64) double limits[kRun];
    find_limits(run, limits);
    for (Index t = 0; t < run.count; ++t) {
      if (std::isnan(run.values[t]) && limits[t] < kInfinity) out.high[t] = limits[t];
    }
  }

 private:
  void find_limits(const Run& run, double* out) const {
    const Index column = standardised_.columns[run.column];
    limit_.read_beside(run, column, kNaN, out);
    Eigen::Map<Array> limits(out, run.count);
    limits = (limits - standardised_.centre[column]) * standardised_.multiplier(run.column);
  }

  Table limit_;
  Standardised standardised_;
  NormalTail normal_;
};

}  // namespace

std::unique_ptr<CellModel> below_limits(const FamilyInput& input) {
  return std::make_unique<BelowLimits>(input);
}

}  // namespace hetpca
