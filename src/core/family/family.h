#ifndef HETPCA_CORE_FAMILY_FAMILY_H
#define HETPCA_CORE_FAMILY_FAMILY_H

#include "core/data/cells.h"
#include "core/data/dataset.h"
#include "core/family/cell_model.h"

namespace hetpca {

struct Family;

struct CellSetting {
  /// Modifiers of the Gaussian family. Errors and limits come with the data.
  bool low_gaps = false, robust = false;
  /// One per column of the data, or none if all are Gaussian.
  std::vector<const Family*> family = {};

  const Family& family_of(Index column) const;
};

/// What a family is made from. A run's column is a place in `standardised.columns`.
struct FamilyInput {
  const Dataset& data;
  const Standardised& standardised;
  const CellSetting& setting;
  /// The standardised cells, whose walk hands out every value.
  const Cells& seen;
};

/// A family's own cell model, and then its modifiers, in the order that they read a run.
using CellModels = std::vector<std::unique_ptr<CellModel>>;

/// A family's file defines one of these as a constant, which makes it known by its name.
struct Family {
  using Make = CellModels (*)(const FamilyInput& input);
  /// For columns that are Gaussian on a scale of their own: that scale, and the share of a
  /// dimension that each has, from its mean and spread.
  struct Rescaled {
    double (*scale)(double mean, double spread);
    double (*dimension)(double mean);
  };

  Family(const char* name, Make maker, Walk needed = Walk::cells, Rescaled rescaling = {});

  Make make;
  /// What its cell models must be handed. One that learns nothing from gaps is spared those of a
  /// long table, and one that leaves cells plain need not be walked.
  Walk walk;
  /// Without it, a family's values are not centred or scaled. They are only divided by the unit, as
  /// their predictions are.
  Rescaled rescaled;
};

extern const Family kCount;

const Family& family_named(const std::string& name);

}  // namespace hetpca

#endif
