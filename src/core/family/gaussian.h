#ifndef HETPCA_CORE_FAMILY_GAUSSIAN_H
#define HETPCA_CORE_FAMILY_GAUSSIAN_H

#include "core/family/family.h"

// The Gaussian family: a value is its prediction plus normal noise.
namespace hetpca {

extern const Family kGaussian;

inline bool is_gaussian(const Family& family) { return &family == &kGaussian; }

/// The cell model with no modifier.
CellModels plain_gaussian(const FamilyInput& input);

/// What the cell models must be handed. It is nothing where every column is Gaussian on some scale,
/// with no modifier, so that the steps can read the data as they are.
Walk walk_needed(const Dataset& data, const CellSetting& setting);

/// The columns' summary, with the means and spreads that the modifiers imply.
ColumnSummary summarise(const Dataset& data, const CellSetting& setting, Team& team);

/// How the user wants Gaussian columns centred and scaled. A scale of NaN is taken from the data.
struct Scaling {
  bool fit_mean = true;
  /// Read only without fit_mean.
  Array centre;
  Array scale;
};

Standardised standardise(const Dataset& data, const ColumnSummary& summary, const Scaling& scaling,
                         const CellSetting& setting);

std::unique_ptr<CellModel> known_errors(const FamilyInput& input);
std::unique_ptr<CellModel> wild_cells(const FamilyInput& input);
std::unique_ptr<CellModel> below_limits(const FamilyInput& input);
std::unique_ptr<CellModel> low_gaps(const FamilyInput& input);

}  // namespace hetpca

#endif
