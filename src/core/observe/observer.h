#ifndef HETPCA_CORE_OBSERVE_OBSERVER_H
#define HETPCA_CORE_OBSERVE_OBSERVER_H

#include "core/data/cells.h"
#include "core/data/source.h"
#include "core/data/weighted_layout.h"
#include "core/observe/observation.h"

namespace hetpca {

/// Fills in a reading's mean, doubt and noise.
using Predict = std::function<void(Reading&)>;

/// By side, each line's sums over its readings.
struct Tally {
  /// The squares are over the crossing line's factor of the noise.
  std::array<Array, 2> squares, freedom;
  /// Those that the kinds of cell asked for.
  std::vector<Array> own;
};

/// Turns the data and a model's predictions into weights and working values, by the kinds of cell
/// that a fit was asked for.
class Observer {
 public:
  /// Null if all cells are plain. `seen` must hold every cell in its runs.
  static std::shared_ptr<Observer> make(const Source& source, const Cells& seen,
                                        const Standardised& standardised, const CellFacts& facts,
                                        const CellSetting& setting);
  static bool is_needed(const CellFacts& facts, const CellSetting& setting);

  explicit Observer(const Cells& seen);

  Cells working_cells() const { return {weighted_layout(working_), seen_.team()}; }
  /// Rewrites the working cells. `variance` holds the two factors of the noise.
  Tally weigh(const Predict& predict, const std::array<Array, 2>& variance);
  void learn(const Tally& tally, bool rows_only);
  /// Hands out every reading with its piece, of `pieces`, and changes nothing.
  void read(const Predict& predict, Index pieces, bool with_density,
            const std::function<void(Index piece, Reading&)>& visit) const;
  /// See Observation::bound_gaps().
  void bound_gaps(const Run& run, double* high, double* variance) const {
    for (const auto& kind : kinds_) kind->bound_gaps(run, parameters, high, variance);
  }

  /// Takes a fitted model's parameters, for new rows.
  void adopt(const CellParameters& fitted);

  CellParameters parameters;
  /// Cells are cut to this size in the start, by column; empty if none is wild.
  Array clip;
  /// If the columns share one scale, a column's value on it is offset + value * stretch.
  Array offset, stretch;

 private:
  void read_run(Reading& cells, const Predict& predict, Observation::Terms terms) const;

  Cells seen_;
  std::shared_ptr<WorkingCells> working_;
  std::vector<std::unique_ptr<Observation>> kinds_;
  /// Each kind's first sum, and the side of each sum.
  std::vector<Index> first_sum_;
  std::vector<Side> sums_;
};

}  // namespace hetpca

#endif
