#include "core/engine/em_engine.h"
#include "core/fit/shared_factors.h"

namespace hetpca {
namespace {

class TablesEngine : public EmEngine {
 public:
  TablesEngine(Problem own, std::vector<int> table, Index most)
      : EmEngine(std::move(own)), table_(std::move(table)), most_(most) {}

  /// These are the factors' own axes, which are not orthogonal.
  FittedAxes fit_axes(Index rank, const Stopping& stopping) override {
    FittedAxes out = EmEngine::fit_axes(rank, stopping);
    const Matrix loadings = out.model->loadings();
    out.axes = {loadings.colwise().squaredNorm(), loadings.colwise().normalized()};
    return out;
  }

 private:
  Fit find_fit(Index rank, const Stopping& stopping, Index extra) override {
    rank = std::min(rank, problem().largest_rank());
    return rank == 0 ? EmEngine::find_fit(0, stopping, extra)
                     : fit_shared_factors(problem(), table_, rank, most_, stopping);
  }

  std::vector<int> table_;
  Index most_;
};

}  // namespace

std::unique_ptr<Engine> tables_engine(const Dataset& data, const Standardised& columns,
                                      const Spec& spec, Team& team) {
  return std::make_unique<TablesEngine>(Problem(data, columns, spec, team),
                                        pick(data.group[kColumns], columns.columns),
                                        spec.most_factors);
}

}  // namespace hetpca
