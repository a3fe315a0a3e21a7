#ifndef HETPCA_CORE_OBSERVE_OBSERVATION_H
#define HETPCA_CORE_OBSERVE_OBSERVATION_H

#include <memory>

#include "core/data/columns.h"
#include "core/data/run.h"
#include "core/data/table.h"

namespace hetpca {

/// What the user knows of single cells, in the data's units. An empty table says nothing.
struct CellFacts {
  /// Standard errors, and detection limits. NaN is none. One row stands for all.
  Table error = {}, limit = {};
};

struct CellSetting {
  bool low_gaps = false;
  bool robust = false;
};

/// What the kinds of cell estimate for themselves.
struct CellParameters {
  /// The share of wild cells, and the least variance that a column's cells are judged by.
  double wild_share = 0;
  Array wild_variance = {};
  /// A value x is seen with chance Phi(level + slope (x - centre) / width), in the data's units.
  /// Rows' levels have a normal prior.
  double slope = 0, centre = 0, width = 1, mean_level = 0, level_variance = 1;
  Array level = {};
};

/// The most sums that all kinds of cell together ask for.
constexpr Index kMostSums = 8;

/// A run and its predictions, as the kinds of cell rewrite them in turn.
struct Reading {
  Reading(const Run& cells, double* density) : run(cells), log_density(density) {}

  /// It holds every cell, with NaN in the gaps.
  const Run& run;
  /// A lower bound on the expected log density, or null if it is not wanted.
  double* log_density;
  /// The prediction, its variance, the fitted noise and the known error's variance.
  alignas(64) double mean[kRun], doubt[kRun], noise[kRun], error[kRun];
  /// What the steps get: a precision, times the fitted noise, and a working value.
  alignas(64) double weight[kRun], value[kRun];
  /// The noise is estimated as the sum of these squares over the sum of this freedom.
  alignas(64) double squares[kRun], freedom[kRun];
  /// The chance that a value is sound, and its residual on the scale that it is judged by.
  alignas(64) double sound[kRun], z[kRun];
  /// A gap's expected value.
  alignas(64) double expected[kRun];
};

/// One kind of cell.
class Observation {
 public:
  /// Terms that are summed along a side, kRun for each.
  using Terms = double (*)[kRun];

  virtual ~Observation() = default;

  /// For each of the terms that read() writes, the side whose lines it is summed for.
  virtual std::vector<Side> sums() const { return {}; }
  virtual void read(Reading& cells, const CellParameters& parameters, Terms terms) const = 0;
  /// For the gaps that it speaks of: the value plus normal noise of `variance` is below `high`.
  virtual void bound_gaps(const Run& /*run*/, const CellParameters& /*parameters*/,
                          double* /*high*/, double* /*variance*/) const {}
  /// Improves the parameters, or only those of the rows, from those sums.
  virtual void learn(const Array* /*sums*/, bool /*rows_only*/, CellParameters& /*out*/) const {}
};

std::unique_ptr<Observation> known_errors(const Table& error, const Standardised& standardised);
/// `spread` is each column's robust one, and `cells` is the number of values.
std::unique_ptr<Observation> wild_cells(const Array& spread, double cells);
std::unique_ptr<Observation> below_limits(const Table& limit, const Standardised& standardised);
std::unique_ptr<Observation> low_gaps(const Standardised& standardised);

}  // namespace hetpca

#endif
