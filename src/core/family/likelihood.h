#ifndef HETPCA_CORE_FAMILY_LIKELIHOOD_H
#define HETPCA_CORE_FAMILY_LIKELIHOOD_H

#include "core/data/cells.h"
#include "core/data/layouts.h"
#include "core/family/family.h"

namespace hetpca {

/// Fills in a run's mean, mean_variance and noise.
using Predict = std::function<void(WorkingRun&)>;

/// By side, each line's sums over its cells. Those for columns are under the survey weights.
struct Tally {
  /// The squares are over the crossing line's factor of the noise.
  std::array<Array, 2> squares, dof;
  /// Those that the cell models asked for.
  std::vector<Array> own;
};

/// The cell models of all columns together. It turns the data and a model's predictions into
/// weights and working values. Its other functions are those of CellModel, for every model at once.
class Likelihood {
 public:
  explicit Likelihood(const FamilyInput& input);
  Likelihood(const Likelihood&) = delete;
  Likelihood& operator=(const Likelihood&) = delete;

  /// They follow the last weigh(), and must not outlive this.
  Cells working_cells() const { return {weighted_layout(working_, seen_.layout()), seen_.team()}; }
  /// `variance` holds the two factors of the noise.
  Tally weigh(const Predict& predict, const std::array<Array, 2>& variance);
  /// Hands out every run with its piece, of `pieces`, and changes nothing.
  void read(const Predict& predict, Index pieces, bool with_density,
            const std::function<void(Index piece, WorkingRun&)>& visit) const;
  void read(const Predict& predict, WorkingRun& cells) const;

  /// The share of its way that each change of the working cells and of the packed parameters goes.
  double pace = 1;

  const CellTraits& traits() const { return traits_; }
  void prepare_start(const Run& run) const;
  void set_signal(const Array& variance);
  void learn(const Tally& tally, bool rows_only);
  MeanPrior mean_prior(const Array& mean, const Array& variance, MeanPrior prior) const;
  /// NaN for the columns that have no latent values.
  Array latent_noise() const;
  Array packed() const;
  Array packed_weight() const;
  void move_towards(const Array& packed);
  Parameters saved() const;
  void restore(const Parameters& saved);
  void bound(const WorkingRun& cells, const Bounds& out) const;
  /// The family alone answers for these.
  const CellModel& family_of(Index column) const { return *parts_[parts_of_[column].first].model; }

 private:
  struct Part {
    std::unique_ptr<CellModel> model;
    /// Its places in sums_.
    Range sums;
  };

  template <class Visit>
  void for_parts_of(Index column, const Visit& visit) const {
    for (Index p = parts_of_[column].first; p < parts_of_[column].end(); ++p) visit(parts_[p]);
  }
  std::unique_ptr<double[][kRun]> read_terms(const Predict& predict, WorkingRun& cells) const;

  Cells seen_;
  std::shared_ptr<WorkingCells> working_;
  std::vector<Part> parts_;
  /// By column, the places of its family and that family's modifiers.
  std::vector<Range> parts_of_;
  std::vector<Side> sums_;
  CellTraits traits_;
  /// The survey weights, which count in the sums for columns.
  Array row_weight_;
};

}  // namespace hetpca

#endif
