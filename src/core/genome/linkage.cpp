#include <cmath>

#include "core/genome/relatedness.h"
#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

/// Each variant is compared with this many on either side. The other two are what one product and
/// one thread take at a time.
constexpr Index kNeighbours = 240, kVariantsMultiplied = 48, kVariantsPerItem = 1920;
/// An r^2 counts if it is over the first figure, and over the second divided by the people.
constexpr double kLeastLinkage = 0.1, kChanceLinkage = 14;
/// Populations make variants correlate too. Their components are found in this many variants, and
/// are taken out if they hold this share of the median one: an inversion holds none of that.
constexpr Index kAncestryVariants = 2048, kMostAncestries = 8;
constexpr double kLeastAncestryShare = 0.02, kChanceAncestry = 4, kMedianChiSquare = 0.455;

using Floats = Eigen::MatrixXf;

/// Variants by people, at every `step` from `first`, less their means and with 0 in the gaps.
Floats centred_calls(const Genotypes& genotypes, const Array& mean, Index first, Index step,
                     Index count) {
  Floats out = Floats::Zero(count, genotypes.people());
  for (Index c = 0, j = first; c < count && j < genotypes.variants(); ++c, j += step) {
    const auto own = static_cast<float>(mean[j]);
    const std::array<float, 4> value{2 - own, 0, 1 - own, -own};
    for (Index i = 0; i < out.cols(); ++i) out(c, i) = value[genotypes.call(i, j)];
  }
  return out;
}

void to_unit_rows(Floats& x) {
  Eigen::ArrayXf squares = Eigen::ArrayXf::Constant(x.rows(), 1e-6F);
  for (Index i = 0; i < x.cols(); ++i) squares += x.col(i).array().square();
  x.array().colwise() *= squares.rsqrt().eval();
}

/// An orthonormal basis, with one row per person.
Floats ancestries(const Genotypes& genotypes, const Array& mean) {
  const Index step = divide_up(genotypes.variants(), kAncestryVariants);
  Floats some = centred_calls(genotypes, mean, 0, step, divide_up(genotypes.variants(), step));
  to_unit_rows(some);
  const Matrix x = some.cast<double>();
  const Index count = std::min(kMostAncestries, x.cols() - 1);
  const Operator gram = [&](const MatrixRef& v) { return cross_product(x, product(x, v)); };
  const Matrix scores =
      leading_eigenpairs(gram, Matrix::Zero(x.cols(), count), count, {1e-2, 4}).vectors;
  Matrix shares = product(x, scores).cwiseAbs2();
  Floats out(x.cols(), count);
  Index kept = 0;
  for (Index c = 0; c < count; ++c) {
    double* own = &shares(0, c);
    std::nth_element(own, own + x.rows() / 2, own + x.rows());
    if (own[x.rows() / 2] / kMedianChiSquare >
        kLeastAncestryShare + kChanceAncestry / static_cast<double>(x.cols()))
      out.col(kept++) = scores.col(c).cast<float>();
  }
  return out.leftCols(kept);
}

/// These rows of a, times b, which has so many columns.
Floats rows_times(const Floats& a, Range rows, Strided<float> b, Index columns) {
  Floats out(rows.count, columns);
  Product<float>{{&a(rows.first, 0), 1, a.rows()}, b, rows.count, columns, a.cols(), false}
      .write_to(out.data());
  return out;
}

}  // namespace

Linkage measure_linkage(const GenotypeSource& source, const std::vector<int>& chromosome,
                        Team& team) {
  const Genotypes& genotypes = source.genotypes(team);
  const Index n = genotypes.people();
  const Index d = genotypes.variants();
  const Array mean = source.summarise(team).mean;
  const Floats basis = ancestries(genotypes, mean);
  const auto least =
      static_cast<float>(std::max(kLeastLinkage, kChanceLinkage / static_cast<double>(n)));
  // Each variant's sum of r^2 with those after it, and with those before it.
  std::vector<Matrix> sums(divide_up(d, kVariantsPerItem));
  team.for_ranges(d, kVariantsPerItem, [&](Range own, int /*worker*/) {
    Floats x = centred_calls(genotypes, mean, own.first, 1,
                             round_up(own.count, kVariantsMultiplied) + kNeighbours);
    if (basis.cols() > 0) {
      const Floats along = rows_times(x, {0, x.rows()}, {basis.data(), 1, n}, basis.cols());
      x -= rows_times(along, {0, x.rows()}, {basis.data(), n, 1}, n);
    }
    to_unit_rows(x);
    Matrix& sum = sums[own.first / kVariantsPerItem] =
        Matrix::Zero(std::min(x.rows(), d - own.first), 2);
    for (Index first = 0; first < own.count; first += kVariantsMultiplied) {
      const Floats r = rows_times(x, {first, kVariantsMultiplied + kNeighbours},
                                  {&x(first, 0), x.rows(), 1}, kVariantsMultiplied);
      for (Index j = first; j < std::min(first + kVariantsMultiplied, own.count); ++j) {
        for (Index later = j + 1; later < std::min(j + kNeighbours + 1, sum.rows()); ++later) {
          const float linkage = r(later - first, j - first) * r(later - first, j - first);
          if (linkage <= least || chromosome[own.first + j] != chromosome[own.first + later])
            continue;
          sum(j, 0) += linkage;
          sum(later, 1) += linkage;
        }
      }
    }
  });
  Matrix all = Matrix::Zero(d, 2);
  Index first = 0;
  for (const Matrix& sum : sums)
    all.middleRows(std::exchange(first, first + kVariantsPerItem), sum.rows()) += sum;
  Linkage out{1 + all.rowwise().sum().array(), Array::Zero(d)};
  for (Index j = 1; j < d; ++j) out.severed[j] = out.severed[j - 1] + all(j - 1, 0) - all(j - 1, 1);
  return out;
}

}  // namespace hetpca
