#ifndef HETPCA_CORE_ENGINE_ENGINE_H
#define HETPCA_CORE_ENGINE_ENGINE_H

#include <cstdint>

#include "core/fit/placing.h"
#include "core/fit/scree.h"

namespace hetpca {

/// The keys of some null copies. Each copy's random signs follow from its key alone.
using CopyKeys = std::vector<std::uint64_t>;

/// What a fit leaves, and null copies of the data that hold no component beyond that fit's. Each
/// statistic is an eigenvalue of the residual, in units of its noise, over the mean eigenvalue.
class RankEvidence {
 public:
  virtual ~RankEvidence() = default;

  /// The data's leading statistics. It is called first.
  virtual Vector spectrum(Index count) = 0;
  /// Each copy's top statistic after a refit, so that it loses what the data lost.
  virtual Array refitted(const CopyKeys& keys) = 0;
  /// The same for the flipped residuals alone, in a fraction of the time. They have not lost the
  /// fit's dimensions, which raises the data's statistics by a factor of at most crowding().
  virtual Array quick(const CopyKeys& keys) = 0;
  virtual double crowding() const = 0;
  /// If copies are so dear that there can only be this many, their spread decides the test.
  virtual Index most_copies() const { return std::numeric_limits<Index>::max(); }
};

/// A fit without its scores.
struct FittedAxes {
  /// With the variances along them.
  Eigenpairs axes;
  /// The rows' and the columns' factors of the noise.
  std::array<Array, 2> noise;
  /// Left out where it would take more work.
  std::optional<Model> model = {};
};

/// The rank test reads only residuals, which settle long before the axes do.
constexpr Stopping kRankStopping{1e-3, 50};

/// A fit for the rank test.
struct RankCandidate {
  FittedAxes fit;
  /// The components that the data support. The prior has switched off any others.
  Index live;
  /// Whether what is left is too small to resolve.
  bool exhausted;
  std::unique_ptr<RankEvidence> evidence;
};

/// One way to fit one data set. Whatever is built on a fit, from the bindings to the rank test and
/// the refits, is written against this alone. A rank is cut to what the table's shape allows.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual const Pattern& pattern() const = 0;
  virtual FitReport report(Index rank, const Stopping& stopping) = 0;
  virtual FittedAxes fit_axes(Index rank, const Stopping& stopping) = 0;

  /// The rows under a fitted model. A NaN in `row_variance` is estimated.
  virtual Placing place(const Model& model, const Array& row_variance,
                        const PlacingRequest& request) = 0;
  virtual Signal signal(const Model& model, const Array& row_variance) = 0;

  /// The evidence must not outlive the engine.
  virtual RankCandidate candidate(Index rank) = 0;
  /// For Horn's rule: the leading eigenvalues before any component is fitted. The first column has
  /// the data's, and the others those of null copies with no component.
  virtual Matrix spectra(Index count, const CopyKeys& keys) = 0;
};

/// The one place where an engine is chosen. Rows that are placed by a `model` get the one that made
/// it.
std::unique_ptr<Engine> make_engine(const Dataset& data, const Standardised& columns,
                                    const Spec& spec, Team& team, const Model* model = nullptr);

/// Any table, by the closed form or the EM iteration of core/fit.
std::unique_ptr<Engine> em_engine(const Dataset& data, const Standardised& columns,
                                  const Spec& spec, Team& team);
/// Rows in time, whose frequencies are fitted and tested as rows of unequal noise.
std::unique_ptr<Engine> series_engine(const Dataset& data, const Standardised& columns,
                                      const Spec& spec, Team& team);
/// Packed genotypes in stretches, by the eigenvectors of the people's relationships.
std::unique_ptr<Engine> genotype_engine(const Dataset& data, const Standardised& columns,
                                        const Spec& spec, Team& team);
/// Plain cells whose columns are in groups that are tables, by the factors that those share.
std::unique_ptr<Engine> tables_engine(const Dataset& data, const Standardised& columns,
                                      const Spec& spec, Team& team);
/// Counts, by the sweeps of core/counts, which cost k a cell instead of k^2.
std::unique_ptr<Engine> count_engine(const Dataset& data, const Standardised& columns,
                                     const Spec& spec, Team& team);

}  // namespace hetpca

#endif
