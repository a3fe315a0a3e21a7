#include "core/family/gaussian.h"
#include "core/numeric/elementary.h"

namespace hetpca {
namespace {

/// An infinite error marks a gap that says nothing, and this does the same without overflow.
constexpr double kLargestVariance = 1e60;

// With t = noise + error, the likelihood is flat in the noise where sum (r^2 - kept t) / t^2 = 0,
// for kept = 1 - mean_variance / t. Solving that for the noise is a step of Fisher scoring. A
// surprising cell bends the likelihood more than scoring expects, and so damps the step.
HETPCA_INLINE void add_errors(WorkingRun& cells, double multiplier) {
  const Double4 zero{};
  for (Index i = 0; i < cells.run.padded(); i += 4) {
    Double4 error = *lanes(cells.error + i) * multiplier;
    error = error > 0 ? error * error : zero;
    error = error < kLargestVariance ? error : zero + kLargestVariance;
    *lanes(cells.error + i) = error;
    const Double4 precision = 1 / (*lanes(cells.noise + i) + error);
    const Double4 weight = *lanes(cells.weight + i) * *lanes(cells.noise + i) * precision;
    Double4 kept = 1 - *lanes(cells.mean_variance + i) * precision;
    kept = kept > 0 ? kept : zero;
    const Double4 squares = *lanes(cells.squares + i);
    if (cells.log_density != nullptr) {
      Double4 log = precision;
      take_log(log);
      const Double4 density =
          log - kLogTwoPi - (squares + *lanes(cells.mean_variance + i)) * precision;
      *lanes(cells.log_density + i) = weight > 0 ? 0.5 * density : zero;
    }
    *lanes(cells.weight + i) = weight;
    Double4 surprise = 2 * (squares * precision - 1);
    surprise = surprise > 0 ? surprise : zero;
    *lanes(cells.squares + i) =
        weight * weight * (squares - kept * error + surprise * *lanes(cells.noise + i));
    *lanes(cells.dof + i) = weight * weight * (kept + surprise);
  }
}

class KnownErrors : public CellModel {
 public:
  explicit KnownErrors(const FamilyInput& input)
      : error_(input.data.error), standardised_(input.standardised) {}

  void read(WorkingRun& cells, Terms /*terms*/) const override {
    const Run& run = cells.run;
    error_.read_beside(run, standardised_.columns[run.column], 0, cells.error);
    vectorised([&] { add_errors(cells, standardised_.multiplier(run.column)); });
  }

 private:
  Table error_;
  Standardised standardised_;
};

}  // namespace

std::unique_ptr<CellModel> known_errors(const FamilyInput& input) {
  return std::make_unique<KnownErrors>(input);
}

}  // namespace hetpca
