#include <cmath>

#include "core/genome/genotypes.h"

namespace hetpca {
namespace {

/// A tally of this many words stays exact in single precision, and is worth a thread's while.
constexpr Index kWordsTallied = 256;
/// A checksum weighs each person by their place, modulo this prime.
constexpr Index kChecksumPeriod = 29;

}  // namespace

Index GenotypeSource::size(Side side) const {
  return static_cast<Index>(side == kRows ? bed_.people.size() : bed_.variants.size());
}

const Genotypes& GenotypeSource::genotypes(Team& team) const {
  const std::lock_guard<std::mutex> lock(reading_);
  if (!genotypes_) genotypes_ = std::make_shared<const Genotypes>(bed_, team);
  return *genotypes_;
}

const Matrix& GenotypeSource::variant_tally(Team& team) const {
  if (variant_tally_.size() > 0) return variant_tally_;
  const Genotypes& calls = genotypes(team);
  const Octets weights = Octets::NullaryExpr(8, calls.people(), [](Index lane, Index i) {
    return static_cast<float>(lane == 0 ? 1 : 1 + i % kChecksumPeriod);
  });
  variant_tally_.resize(5, calls.variants());
  const auto record = [&](Index j, ByCall& sums) {
    variant_tally_.col(j) << sums[0][0], sums[1][0], sums[2][0], sums[3][0],
        sums[0][1] + kPi * sums[1][1] + square(kPi) * sums[2][1];
  };
  team.for_ranges(calls.words(), kWordsTallied, [&](Range words, int /*worker*/) {
    calls.pass(words, &weights, record, nullptr);
  });
  return variant_tally_;
}

Matrix GenotypeSource::person_tally(const std::vector<Index>& columns, Team& team) const {
  const Genotypes& calls = genotypes(team);
  std::vector<float> counts(calls.variants());
  for (const Index j : columns) counts[j] = 1;
  const auto mark = [&](Index j, ByCall& marks) {
    marks[0][0] = marks[3][0] = marks[kHeterozygous][0] = marks[kHeterozygous][1] = counts[j];
  };
  // Whole numbers add up alike in any order.
  std::vector<Matrix> sums(team.size(), Matrix::Zero(2, calls.people()));
  team.for_ranges(calls.words(), kWordsTallied, [&](Range words, int worker) {
    Octets own = Octets::Zero(8, calls.people());
    calls.pass(words, nullptr, mark, &own);
    sums[worker] += own.topRows(2).cast<double>();
  });
  return std::accumulate(sums.begin() + 1, sums.end(), sums[0], std::plus<Matrix>());
}

ColumnSummary GenotypeSource::summarise(Team& team) const {
  const Matrix& tally = variant_tally(team);
  ColumnSummary out(tally.cols());
  for (Index j = 0; j < tally.cols(); ++j) {
    const Eigen::Array3d people(tally(3, j), tally(kHeterozygous, j), tally(0, j));
    const Eigen::Array3d value(0, 1, 2);
    const double count = people.sum();
    const double mean = (people * value).sum() / std::max(count, 1.0);
    const Eigen::Array3d squares = (value - mean).square();
    const double sum = (people * squares).sum();
    out.set(j, {count, (people > 0).select(value, kInfinity).minCoeff(),
                (people > 0).select(value, -kInfinity).maxCoeff(), mean,
                std::sqrt(sum / std::max(count - 1, 1.0)), 0,
                count * (people * squares.square()).sum() / std::max(square(sum), 1e-300)});
  }
  return out;
}

std::shared_ptr<const Pattern> GenotypeSource::pattern(const std::vector<Index>& columns,
                                                       Team& team) const {
  const Matrix& tally = variant_tally(team);
  const Array by_variant = Array::NullaryExpr(static_cast<Index>(columns.size()), [&](Index c) {
    return static_cast<double>(size(kRows)) - tally(kNoCall, columns[c]);
  });
  return std::make_shared<Pattern>(
      std::array<Array, 2>{person_tally(columns, team).row(0), by_variant});
}

std::shared_ptr<const Source> GenotypeSource::subset(const Rows& rows) const {
  Bed some = bed_;
  some.people = pick(bed_.people, rows);
  return std::make_shared<GenotypeSource>(std::move(some), monitor_);
}

Table GenotypeSource::table() const {
  Team alone(1, monitor_);
  genotypes(alone);
  return {{size(kRows), size(kColumns)}, [calls = genotypes_](Index j, Range rows, double* out) {
            for (Index i = 0; i < rows.count; ++i)
              out[i] = kAlleleCount[calls->call(rows.first + i, j)];
          }};
}

}  // namespace hetpca
