#include <cmath>

#include "core/family/gaussian.h"

// A factor's level, as a column of 0 and 1. One of share p is divided by sqrt(p), as in multiple
// correspondence analysis, which gives the factor a variance of 1 in each of its directions.
namespace hetpca {
namespace {

// A factor's columns have an exact sum, so its noise fills one dimension less than it has levels.
double dimension(double share) { return 1 - share; }

// The spread is sqrt(p (1 - p)), with the divisor that scaled numbers have too.
double scale(double share, double spread) { return spread / std::sqrt(1 - share); }

class Level : public CellModel {
 public:
  explicit Level(const FamilyInput& input) : standardised_(input.standardised) {}

  void read(WorkingRun& cells, Terms /*terms*/) const override {
    Eigen::Map<Array>(cells.dof, cells.run.padded()) *=
        dimension(standardised_.to_data(cells.run.column, 0));
  }

 private:
  Standardised standardised_;
};

CellModels make_nominal(const FamilyInput& input) {
  CellModels out = plain_gaussian(input);
  out.push_back(std::make_unique<Level>(input));
  return out;
}

const Family kNominal("nominal", make_nominal, Walk::none, {scale, dimension});

}  // namespace
}  // namespace hetpca
