#include "core/counts/fit.h"
#include "core/counts/residuals.h"
#include "core/engine/engine.h"

namespace hetpca {
namespace {

/// An eigenvalue's error is about the square of this, and far below the copies' spread.
constexpr LanczosLimits kCountTestLimits{0.01, 30};

/// One column for each key's copy.
Matrix flipped_values(const CountTable& table, const CountResiduals& residuals, Index count,
                      const CopyKeys& keys) {
  Matrix out(count, keys.size());
  table.cells.run_tasks(out.cols(), [&](Index item, Team& alone) {
    const auto [pairs, energy] = residuals.spectrum(count, kCountTestLimits, alone, keys[item]);
    out.col(item) = pairs.values / energy;
  });
  return out;
}

class CountEvidence : public RankEvidence {
 public:
  CountEvidence(const CountTable& table, const CountState& state)
      : table_(table),
        residuals_(table, state),
        size_(static_cast<double>(std::min(table.size(kRows), table.size(kColumns)))) {}

  Vector spectrum(Index count) override {
    const auto [pairs, energy] = residuals_.spectrum(count, kCountTestLimits, table_.cells.team());
    return size_ * pairs.values / energy;
  }

  Array quick(const CopyKeys& keys) override {
    if (keys != last_keys_) last_ = size_ * flipped_values(table_, residuals_, 1, keys).row(0);
    last_keys_ = keys;
    return last_;
  }

  // These copies have lost the fit's dimensions already.
  Array refitted(const CopyKeys& keys) override { return quick(keys); }
  double crowding() const override { return 1; }

 private:
  const CountTable& table_;
  CountResiduals residuals_;
  double size_;
  CopyKeys last_keys_;
  Array last_;
};

class CountEngine : public Engine {
 public:
  explicit CountEngine(CountTable table) : table_(std::move(table)) {}

  const Pattern& pattern() const override { return table_.cells.pattern(); }

  FitReport report(Index rank, const Stopping& stopping) override {
    return report_counts(table_, rank, stopping);
  }

  FittedAxes fit_axes(Index rank, const Stopping& stopping) override {
    return axes_of(fit_counts(table_, margins(), rank, stopping).state);
  }

  Placing place(const Model& model, const Array& /*row_variance*/,
                const PlacingRequest& request) override {
    return place_counts(table_, model, request);
  }

  Signal signal(const Model& model, const Array& /*row_variance*/) override {
    const Placing found =
        place_counts(table_, model, {Matrix::Identity(model.rank(), model.rank()), false});
    return {found.scores, found.errors.cwiseAbs2()};
  }

  RankCandidate candidate(Index rank) override {
    const CountFit found = fit_counts(table_, margins(), rank, kRankStopping);
    return {axes_of(found.state), found.live, false,
            std::make_unique<CountEvidence>(table_, found.state)};
  }

  Matrix spectra(Index count, const CopyKeys& keys) override {
    const CountResiduals residuals(table_, margins());
    const auto [pairs, energy] = residuals.spectrum(count, kCountTestLimits, table_.cells.team());
    Matrix out(count, 1 + keys.size());
    out << pairs.values / energy, flipped_values(table_, residuals, count, keys);
    return out;
  }

 private:
  const CountState& margins() {
    if (!margins_) margins_ = fit_margins(table_);
    return *margins_;
  }

  FittedAxes axes_of(const CountState& state) const {
    return {count_axes(table_, state), count_noise(state)};
  }

  CountTable table_;
  std::optional<CountState> margins_;
};

}  // namespace

std::unique_ptr<Engine> count_engine(const Dataset& data, const Standardised& columns,
                                     const Spec& spec, Team& team) {
  return std::make_unique<CountEngine>(CountTable(data, columns, spec.cells, team));
}

}  // namespace hetpca
