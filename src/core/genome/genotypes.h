#ifndef HETPCA_CORE_GENOME_GENOTYPES_H
#define HETPCA_CORE_GENOME_GENOTYPES_H

#include <string>

#include "core/data/source.h"
#include "core/numeric/simd.h"

namespace hetpca {

/// Some people and variants of a PLINK .bed, which holds each variant's calls in turn, four to a
/// byte. It is the file at `path`, or if that is empty the `bytes` that would follow its header.
struct Bed {
  std::string path;
  const std::uint8_t* bytes;
  Index all_people;
  Rows people;
  /// A variant of -1 is all gaps. One that `is_swapped` counts its other allele.
  std::vector<int> variants, is_swapped;
};

/// What each of PLINK's calls, from 0 to 3, counts of the first allele.
constexpr std::array<double, 4> kAlleleCount{2, kNaN, 1, 0};
constexpr int kNoCall = 1, kHeterozygous = 2;

/// A pass works on eight numbers for each person at once, in single precision.
using Octets = Eigen::Matrix<float, 8, Eigen::Dynamic>;
/// Eight numbers for each call of a variant.
using ByCall = Float8[4];

/// Genotypes at two bits each. A word holds one person's calls of 16 variants.
class Genotypes {
 public:
  static constexpr Index kPerWord = 16;

  Genotypes(const Bed& bed, Team& team);

  Index people() const { return words_.rows(); }
  Index variants() const { return variants_; }
  Index words() const { return words_.cols(); }
  unsigned call(Index i, Index j) const {
    return words_(i, j / kPerWord) >> (2 * static_cast<unsigned>(j % kPerWord)) & 3U;
  }
  /// Writes each person's entry of the four `values`, by their call of variant j.
  template <class Number>
  void decode(Index j, const Number* values, Number* out) const {
    const std::uint32_t* word = &words_(0, j / kPerWord);
    const auto shift = 2 * static_cast<unsigned>(j % kPerWord);
    for (Index i = people(); i-- > 0;) out[i] = values[word[i] >> shift & 3U];
  }

  /// Both products with the table. For each variant j of these words, change(j, by_call) gets the
  /// sums of `in` over the people with each call. What it leaves is then added to `out`, for each
  /// person by their call. Either may be null.
  using Change = std::function<void(Index j, ByCall& by_call)>;
  void pass(Range words, const Octets* in, const Change& change, Octets* out) const;

 private:
  Index variants_;
  Eigen::Matrix<std::uint32_t, Eigen::Dynamic, Eigen::Dynamic> words_;
};

/// Genotypes as counts of an allele. They are read when they are first needed.
class GenotypeSource : public Source {
 public:
  GenotypeSource(Bed bed, Monitor& monitor) : bed_(std::move(bed)), monitor_(monitor) {}

  const Genotypes& genotypes(Team& team) const;
  /// One column for each variant: how many people have each call, and then a checksum.
  const Matrix& variant_tally(Team& team) const;
  /// One column for each person: how many of these variants are called, and are heterozygous.
  Matrix person_tally(const std::vector<Index>& columns, Team& team) const;

  Index size(Side side) const override;
  ColumnSummary summarise(Team& team) const override;
  std::vector<double> values(Index j) const override { return decoded()->values(j); }
  Array row_totals(const std::vector<Index>& columns, Team& team) const override {
    return decoded()->row_totals(columns, team);
  }
  std::shared_ptr<const Pattern> pattern(const std::vector<Index>& columns,
                                         Team& team) const override;
  std::shared_ptr<const Layout> lay_out(const Standardised& standardised, Walk walk,
                                        Team& team) const override {
    return decoded()->lay_out(standardised, walk, team);
  }
  std::shared_ptr<const Source> subset(const Rows& rows) const override;
  Table table() const override;

 private:
  std::shared_ptr<const Source> decoded() const { return dense_source(table()); }

  Bed bed_;
  Monitor& monitor_;
  mutable std::mutex reading_;
  mutable std::shared_ptr<const Genotypes> genotypes_;
  mutable Matrix variant_tally_;
};

/// Writes counts of 0, 1 and 2 as a .bed holds them. Gives the place of the first value that is
/// neither those nor NaN, or -1.
Index pack_genotypes(const DataView& x, std::uint8_t* bytes);

}  // namespace hetpca

#endif
