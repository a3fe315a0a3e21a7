#include "core/engine/engine.h"

#include <cmath>

#include "core/genome/genotypes.h"

namespace hetpca {
namespace {

// Beside mostly counts, a scaled measurement is one more column that shares their scores. Where
// counts are the fewer, the components are those of all the columns' latent values.
bool suits_sweeps(const Spec& spec) {
  const std::vector<const Family*>& family = spec.cells.family;
  const auto all = static_cast<Index>(family.size());
  const Index counts = std::count(family.begin(), family.end(), &kCount);
  for (Index j = 0; j < all; ++j) {
    const bool is_scaled_number = is_gaussian(*family[j]) && std::isnan(spec.scaling.scale[j]);
    if (family[j] != &kCount && (!is_scaled_number || spec.cells.robust)) return false;
  }
  return 2 * counts > all;
}

}  // namespace

std::unique_ptr<Engine> make_engine(const Dataset& data, const Standardised& columns,
                                    const Spec& spec, Team& team, const Model* model) {
  if (!data.dependence.timeline().time.empty()) return series_engine(data, columns, spec, team);
  const bool is_packed = dynamic_cast<const GenotypeSource*>(data.source.get()) != nullptr;
  if (is_packed && spec.are_genotypes && model == nullptr)
    return genotype_engine(data, columns, spec, team);
  const bool has_tables = spec.most_factors > 0 && !data.group[kColumns].empty() &&
                          spec.noise[kColumns] == NoiseKind::own;
  if (has_tables && walk_needed(data, spec.cells) == Walk::none)
    return tables_engine(data, columns, spec, team);
  const bool sweeps =
      suits_sweeps(spec) && (model == nullptr || model->cells.count("column_weight") > 0);
  return (sweeps ? count_engine : em_engine)(data, columns, spec, team);
}

}  // namespace hetpca
