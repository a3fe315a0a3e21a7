#ifndef HETPCA_CORE_ENGINE_EM_ENGINE_H
#define HETPCA_CORE_ENGINE_EM_ENGINE_H

#include "core/engine/engine.h"
#include "core/engine/flipping.h"

namespace hetpca {

class EmEngine : public Engine {
 public:
  explicit EmEngine(Problem problem) : problem_(std::move(problem)) {}

  const Pattern& pattern() const override { return problem_.seen.pattern(); }
  FitReport report(Index rank, const Stopping& stopping) override;
  FittedAxes fit_axes(Index rank, const Stopping& stopping) override;
  Placing place(const Model& model, const Array& row_variance,
                const PlacingRequest& request) override;
  Signal signal(const Model& model, const Array& row_variance) override;
  RankCandidate candidate(Index rank) override;
  Matrix spectra(Index count, const CopyKeys& keys) override;

 protected:
  virtual Fit find_fit(Index rank, const Stopping& stopping, Index extra) {
    return fit_problem(problem_, rank, stopping, extra);
  }
  /// Plain cells of nearly equal noise, less what a fit with no component predicts.
  Cells cells_without_design();
  Problem& problem() { return problem_; }

 private:
  const Signs& signs();

  Problem problem_;
  std::optional<Signs> signs_;
};

/// As Engine::spectra(), for `cells` and the null copies that are made of `copied`.
Matrix flipped_spectra(const Cells& cells, const Cells& copied, const LineWeights& weight,
                       const Signs& signs, Index count, const CopyKeys& keys);

}  // namespace hetpca

#endif
