#include "core/genome/relationship.h"

#include <cmath>

#include "core/numeric/rotation.h"

namespace hetpca {
namespace {

/// Up to this many people, the stretches' matrices cost less than the passes that they save.
constexpr Index kMostPeopleHeld = 400;
constexpr Index kVariantsDecoded = 128;
/// Scores are cross-validated in up to this many folds of the stretches.
constexpr Index kMostFolds = 12;
constexpr LanczosLimits kFoldLimits{3e-3, 30};

}  // namespace

Relationship::Relationship(const Dataset& data, const Standardised& columns, bool evens, Team& team)
    : genotypes_(dynamic_cast<const GenotypeSource&>(*data.source).genotypes(team)),
      team_(team),
      values_(Eigen::Matrix4Xf::Zero(4, genotypes_.variants())) {
  const Index n = genotypes_.people();
  const std::vector<int>& label = data.dependence.labels(kColumns);
  for (Index word = 0; word < genotypes_.words(); ++word) {
    const Index j = word * Genotypes::kPerWord;
    if (word == 0 || label[j] != label[j - Genotypes::kPerWord]) stretches_.push_back({word, 0});
    ++stretches_.back().count;
  }
  Array variance = Array::Zero(genotypes_.variants());
  for (std::size_t c = 0; c < columns.columns.size(); ++c) {
    const Index j = columns.columns[c];
    const double mean = columns.centre[j];
    const double multiplier = columns.multiplier(static_cast<Index>(c));
    values_.col(j) = (multiplier * Eigen::Vector4d(2 - mean, 0, 1 - mean, -mean)).cast<float>();
    variance[j] = mean * (1 - mean / 2) * square(multiplier);
  }
  variance /= variance.sum();
  shares_ = by_stretch(variance.sqrt());
  const auto measure = [&](Index j, ByCall& out) {
    for (const int call : {0, 2, 3})
      out[call] = Float8{values_(call, j) * values_(call, j), static_cast<float>(variance[j])};
  };
  const Matrix totals = summed([&](Index s) -> Matrix {
    Octets sums = Octets::Zero(8, n);
    genotypes_.pass(stretches_[s], nullptr, measure, &sums);
    return sums.topRows(2).transpose().cast<double>();
  });
  squares_ = totals.col(0).array().max(1e-100);
  seen_ = totals.col(1).array().max(1e-100);
  // Someone whose few calls all lie on the means must not count for more than their calls.
  weight_ = evens ? Array(squares_.max(seen_ * squares_.sum() / seen_.sum() / 4).rsqrt())
                  : Array::Ones(n);
  design_.setOnes(n, 1 + data.covariates.cols());
  if (data.covariates.cols() > 0) design_.rightCols(data.covariates.cols()) = data.covariates;
  design_basis_ = design_ = (weight_ * seen_).matrix().asDiagonal() * design_;
  orthonormalise(design_basis_, 0, std::min(design_.cols(), n));
  if (n > kMostPeopleHeld) return;
  std::vector<Matrix> parts(stretches());
  whole_ = summed([&](Index s) { return parts[s] = part_of(s); });
  parts_ = std::move(parts);
}

Range Relationship::variants_of(Index s) const {
  const Index first = stretches_[s].first * Genotypes::kPerWord;
  return {first,
          std::min(stretches_[s].count * Genotypes::kPerWord, genotypes_.variants() - first)};
}

Matrix Relationship::part_of(Index s) const {
  const Index size = padded(people());
  const Range variants = variants_of(s);
  Eigen::MatrixXf sum = Eigen::MatrixXf::Zero(size, size);
  Eigen::MatrixXf some = Eigen::MatrixXf::Zero(size, kVariantsDecoded);
  for (Index first = variants.first; first < variants.end(); first += kVariantsDecoded) {
    const Index count = std::min(kVariantsDecoded, variants.end() - first);
    for (Index c = 0; c < count; ++c)
      genotypes_.decode(first + c, &values_(0, first + c), &some(0, c));
    const Strided<float> z{some.data(), 1, size};
    Product<float>{z, z.transposed(), size, size, count, true, true}.write_to(sum.data());
  }
  const Matrix both =
      sum.topLeftCorner(people(), people()).cast<double>().eval().selfadjointView<Eigen::Lower>();
  return weight_.matrix().asDiagonal() * both * weight_.matrix().asDiagonal();
}

/// W times up to eight of the vectors, from `first`.
Octets Relationship::weighed(const MatrixRef& vectors, Index first) const {
  const Index count = std::min<Index>(8, vectors.cols() - first);
  Octets out = Octets::Zero(8, people());
  out.topRows(count) =
      (weight_.matrix().asDiagonal() * vectors.middleCols(first, count)).transpose().cast<float>();
  return out;
}

Matrix Relationship::times(Index s, const MatrixRef& vectors) const {
  if (is_held()) return product(parts_[s], vectors);
  const auto through_loading = [&](Index j, ByCall& sums) {
    const float* value = &values_(0, j);
    const Float8 loading = value[0] * sums[0] + value[2] * sums[2] + value[3] * sums[3];
    for (int call = 0; call < 4; ++call) sums[call] = value[call] * loading;
  };
  Matrix out(people(), vectors.cols());
  for (Index first = 0; first < out.cols(); first += 8) {
    const Index count = std::min<Index>(8, out.cols() - first);
    const Octets in = weighed(vectors, first);
    Octets image = Octets::Zero(8, people());
    genotypes_.pass(stretches_[s], &in, through_loading, &image);
    out.middleCols(first, count) =
        weight_.matrix().asDiagonal() * image.topRows(count).transpose().cast<double>();
  }
  return out;
}

// Terms are added in their order, as soon as all before them have been.
Matrix Relationship::summed(const std::function<Matrix(Index)>& term) const {
  std::vector<Matrix> waiting(stretches() + 1);
  Matrix sum;
  Index next = 0;
  std::mutex adding;
  team_.for_each(stretches(), [&](Index s, int /*worker*/) {
    Matrix own = term(s);
    const std::lock_guard<std::mutex> lock(adding);
    if (s == 0) sum.setZero(own.rows(), own.cols());
    for (waiting[s] = std::move(own); waiting[next].rows() > 0; ++next)
      sum += std::exchange(waiting[next], {});
  });
  return sum;
}

Matrix Relationship::loadings(const MatrixRef& vectors) const {
  Matrix out(genotypes_.variants(), vectors.cols());
  for (Index first = 0; first < out.cols(); first += 8) {
    const Octets in = weighed(vectors, first);
    const auto record = [&](Index j, ByCall& sums) {
      const Float8 loading =
          values_(0, j) * sums[0] + values_(2, j) * sums[2] + values_(3, j) * sums[3];
      for (Index c = first; c < std::min(first + 8, out.cols()); ++c)
        out(j, c) = loading[c - first];
    };
    team_.for_each(stretches(), [&](Index s, int /*worker*/) {
      genotypes_.pass(stretches_[s], &in, record, nullptr);
    });
  }
  return out;
}

Matrix Relationship::by_stretch(const Matrix& loadings) const {
  return Matrix::NullaryExpr(stretches(), loadings.cols(), [&](Index s, Index c) {
    return loadings.col(c).segment(variants_of(s).first, variants_of(s).count).squaredNorm();
  });
}

Eigenpairs Relationship::leading(Index count, const LanczosLimits& limits,
                                 const Array& kept) const {
  if (count == 0) return {Vector(0), Matrix(people(), 0)};
  const Operator apply = [&](const MatrixRef& vectors) {
    const Matrix free = outside(design_basis_, vectors);
    if (is_held() && kept.size() == 0) return outside(design_basis_, product(whole_, free));
    return outside(design_basis_, summed([&](Index s) -> Matrix {
                     return kept.size() == 0 || kept[s] == 1 ? times(s, free)
                                                             : Matrix::Zero(people(), free.cols());
                   }));
  };
  return leading_eigenpairs(apply, Matrix::Zero(people(), std::min<Index>(8, people())), count,
                            limits);
}

double Relationship::trace() const {
  return (weight_.square() * squares_).sum() - loadings(design_basis_).squaredNorm();
}

// With noise of variance 1, a spike l shows as (1 + l)(1 + t) in the stretches that it was found
// in, and as (1 + l) / (1 + t) = 1 + l r in others, where r is its recovery (Paul, 2007). Its turn
// towards the other components is the jackknife's.
Array genome_score_recovery(const Relationship& relationship, Index rank) {
  const Index folds = std::min(kMostFolds, relationship.stretches());
  const Eigenpairs whole = relationship.leading(rank, kFoldLimits);
  const Index left =
      std::max<Index>(relationship.people() - relationship.design().cols() - rank, 1);
  const double noise =
      std::max(relationship.trace() - whole.values.sum(), 1e-100) / static_cast<double>(left);
  Array held_out = Array::Zero(rank);
  Array turn = held_out;
  for (Index fold = 0; fold < folds; ++fold) {
    const Array kept = Array::NullaryExpr(relationship.stretches(), [&](Index s) {
      return s * folds / relationship.stretches() == fold ? 0 : 1;
    });
    const Matrix scores = relationship.leading(rank, kFoldLimits, kept).vectors;
    const Vector variance =
        cross_product(relationship.by_stretch(relationship.loadings(scores)), (1 - kept).matrix());
    const Matrix cosines = cross_product(whole.vectors, scores).cwiseAbs2();
    const std::vector<Index> partner = match_axes(whole.vectors, scores);
    for (Index c = 0; c < rank; ++c) {
      held_out[c] += variance[partner[c]] / noise;
      turn[c] += cosines.col(partner[c]).sum() - cosines(c, partner[c]);
    }
  }
  const Array spike = (whole.values.array() / noise * held_out).sqrt() - 1;
  const Array recovery = (held_out > 1).select((held_out - 1) / spike, 0).min(1);
  // Spearman and Brown's formula leads from all folds but one to them all.
  const auto all = static_cast<double>(folds);
  return all * recovery / (all - 1 + recovery).max(1e-100) / (1 + turn.min(1));
}

}  // namespace hetpca
