#ifndef HETPCA_CORE_GENOME_RELATEDNESS_H
#define HETPCA_CORE_GENOME_RELATEDNESS_H

#include "core/genome/genotypes.h"

// Which variants are inherited together, and which people are kin.
namespace hetpca {

struct Linkage {
  /// For each variant: 1 plus the sum of its r^2 with its neighbours, of those beyond chance.
  Array score;
  /// The sum of the r^2 that a cut just before each variant would sever.
  Array severed;
};

/// Variants are neighbours only within a `chromosome`. Time grows with the people, so give a
/// sample.
Linkage measure_linkage(const GenotypeSource& source, const std::vector<int>& chromosome,
                        Team& team);

/// One row for each pair whose kinship is surely over 0, and is over `least`: the two people, the
/// earlier first, and their kinship. The variants count for so many
/// `independent` ones. It is the robust estimator of Manichaikul and others (2010). Each 1,024
/// in turn should be spread over the genome, since a pair may be dropped on those alone.
Matrix find_relatives(const Genotypes& genotypes, double independent, double least, Team& team);

}  // namespace hetpca

#endif
