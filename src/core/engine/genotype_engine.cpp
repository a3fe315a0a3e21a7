#include <cmath>

#include "core/engine/engine.h"
#include "core/genome/relationship.h"
#include "core/random/stream.h"

// Genotypes are fitted by the eigenvectors of the people's relationship matrix.
namespace hetpca {
namespace {

/// The values past the rank are found only roughly, and those that are tested a little better.
constexpr double kNextTolerance = 0.2;
constexpr LanczosLimits kTestedLimits{1e-2, 20};
/// Lanczos steps for a null copy's top eigenvalue, and for a quick look at it.
constexpr Index kCopySteps = 20, kQuickSteps = 5;
/// A component is local if one stretch has this much more of it than its own share.
constexpr double kLocalExcess = 0.3;

/// The top eigenvalue of each of some operators, where apply() takes column c through the c-th.
Array top_eigenvalues(const Operator& apply, Matrix vectors, Index steps) {
  std::vector<Matrix> tridiagonal(vectors.cols(), Matrix::Zero(steps + 1, steps + 1));
  Matrix before = Matrix::Zero(vectors.rows(), vectors.cols());
  vectors.colwise().normalize();
  for (Index step = 0; step < steps; ++step) {
    Matrix next = apply(vectors) - before;
    for (Index c = 0; c < next.cols(); ++c) {
      const double along = tridiagonal[c](step, step) = next.col(c).dot(vectors.col(c));
      next.col(c) -= along * vectors.col(c);
      const double length = tridiagonal[c](step + 1, step) = next.col(c).norm();
      before.col(c) = length * vectors.col(c);
      vectors.col(c) = next.col(c) / std::max(length, 1e-100);
    }
  }
  return Array::NullaryExpr(vectors.cols(), [&](Index c) {
    return symmetric_eigen(tridiagonal[c].topLeftCorner(steps, steps)).values[0];
  });
}

/// Copies that take passes are made this many at a time. They serve for all later components too,
/// if the one that they tested stood less than the second figure above them.
constexpr Index kDearCopies = 8;
constexpr double kWeakComponent = 1.5;

struct KeptCopies {
  Index from_rank = std::numeric_limits<Index>::max();
  Array statistics;
};

/// A null copy is s I + sum_b D_b R_b D_b, for the noise's eigenvalue s, each stretch's residual
/// R_b less its share of s, and random signs D_b. Local components are set aside, and each counts
/// as the next one that is not.
class StretchEvidence : public RankEvidence {
 public:
  StretchEvidence(const Relationship& relationship, const Dependence& dependence,
                  const Eigenpairs& pairs, const std::vector<bool>& is_local, Index rank,
                  double trace, KeptCopies& kept)
      : relationship_(relationship),
        dependence_(dependence),
        basis_(relationship.design_basis()),
        values_(pairs.values),
        rank_(rank),
        kept_(kept) {
    for (Index c = values_.size(); c-- > 0;) {
      if (c >= rank && !is_local[c]) continue;
      basis_.conservativeResize(Eigen::NoChange, basis_.cols() + 1);
      basis_.rightCols(1) = pairs.vectors.col(c);
      trace -= std::exchange(values_[c], c + 1 < values_.size() ? values_[c + 1] : 0);
    }
    values_ = values_.tail(values_.size() - rank).eval();
    const auto left = static_cast<double>(std::max<Index>(basis_.rows() - basis_.cols(), 1));
    noise_ = std::max(trace / left, 1e-100);
    crowding_ = static_cast<double>(basis_.rows()) / left;
  }

  Vector spectrum(Index count) override { return values_.head(count) * crowding_ / noise_; }
  Array refitted(const CopyKeys& keys) override {
    if (rank_ >= kept_.from_rank) return kept_.statistics;
    Array found = copies(keys, kCopySteps);
    if (found.size() == most_copies() && spectrum(1)[0] < kWeakComponent * found.mean())
      kept_ = {rank_, found};
    return found;
  }
  Array quick(const CopyKeys& keys) override {
    return rank_ >= kept_.from_rank ? kept_.statistics : copies(keys, kQuickSteps);
  }
  double crowding() const override { return 1; }
  Index most_copies() const override {
    return relationship_.is_held() ? RankEvidence::most_copies() : kDearCopies;
  }

 private:
  // Lanczos stops short of a bulk's edge by up to 1 - cos(pi / steps) of its reach, which is made
  // good. So is the variance that a copy loses by being spread over all of the people.
  Array copies(const CopyKeys& keys, Index steps) const {
    const Index n = basis_.rows();
    const auto count = static_cast<Index>(keys.size());
    Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic> signs(
        n, count * relationship_.stretches());
    for (Index c = 0; c < signs.cols(); ++c) {
      for (Index i = 0; i < n; ++i)
        signs(i, c) =
            hashed_bits(keys[c % count], c / count, dependence_.unit(kRows, i)) % 2 == 0 ? 1 : -1;
    }
    const Operator apply = [&](const MatrixRef& vectors) {
      return relationship_.summed([&](Index s) -> Matrix {
        const Matrix sign = signs.middleCols(s * count, count).cast<double>();
        const Matrix free = outside(basis_, sign.cwiseProduct(vectors));
        return sign.cwiseProduct(outside(basis_, relationship_.times(s, free)) / noise_ -
                                 relationship_.shares()[s] * free);
      });
    };
    Stream stream(keys[0]);
    const Array reach = top_eigenvalues(
        apply, Matrix::NullaryExpr(n, count, [&] { return stream.normal(); }), std::min(steps, n));
    return crowding_ *
           (1 + reach * std::sqrt(crowding_) / std::cos(kPi / static_cast<double>(steps)));
  }

  const Relationship& relationship_;
  const Dependence& dependence_;
  Matrix basis_;
  Vector values_;
  Index rank_;
  KeptCopies& kept_;
  double noise_ = 1, crowding_ = 1;
};

class GenotypeEngine : public Engine {
 public:
  GenotypeEngine(Dataset data, Standardised columns, Spec spec, Team& team)
      : data_(std::move(data)),
        columns_(std::move(columns)),
        spec_(std::move(spec)),
        team_(team),
        relationship_(data_, columns_, spec_.noise[kRows] != NoiseKind::equal, team),
        pattern_({relationship_.seen() * static_cast<double>(columns_.columns.size()),
                  Array::Constant(static_cast<Index>(columns_.columns.size()),
                                  relationship_.seen().sum())}) {}

  const Pattern& pattern() const override { return pattern_; }

  FittedAxes fit_axes(Index rank, const Stopping& stopping) override {
    rank = std::min(rank, largest_rank());
    const Eigenpairs pairs = relationship_.leading(rank, {stopping.tolerance, stopping.iterations});
    return axes_of(pairs.values, relationship_.loadings(pairs.vectors));
  }

  // A person with a share q of the calls has q times their score in the zero-filled table.
  FitReport report(Index rank, const Stopping& stopping) override {
    const Index n = relationship_.people();
    const Index d = pattern_.size(kColumns);
    const Matrix& design = relationship_.design();
    const Array& seen = relationship_.seen();
    rank = std::min(rank, largest_rank());
    Eigenpairs pairs =
        relationship_.leading(std::min(rank + kNextValues, largest_rank()),
                              {stopping.tolerance, stopping.iterations, rank, kNextTolerance});
    Matrix vectors(n, rank + design.cols());
    vectors.leftCols(rank) = pairs.vectors.leftCols(rank);
    vectors.rightCols(design.cols()) =
        solve_positive(cross_product(design, design), design.transpose()).transpose();
    Matrix columns = relationship_.loadings(vectors);
    const FittedAxes found = axes_of(pairs.values.head(rank), columns.leftCols(rank));
    const Matrix& axes = found.axes.vectors;
    columns = fitted_rows(columns);
    const Matrix along = cross_product(columns.leftCols(rank), axes).diagonal();
    FitReport out;
    out.scores =
        design.col(0).cwiseInverse().asDiagonal() * vectors.leftCols(rank) * along.asDiagonal();
    const Matrix effects = columns.rightCols(design.cols());
    const Matrix known = design.col(0).cwiseInverse().asDiagonal() * design;
    const Array total =
        relationship_.squares() / seen -
        product(known, cross_product(effects, effects)).cwiseProduct(known).rowwise().sum().array();
    const Array left = (total - out.scores.rowwise().squaredNorm().array())
                           .max(total.mean() / static_cast<double>(n));
    const double unit = static_cast<double>(n) / design.col(0).squaredNorm();
    out.scree = {out.scores.colwise().squaredNorm(), left.sum(),
                 unit * pairs.values.tail(pairs.values.size() - rank)};
    const double noise = left.mean() / static_cast<double>(std::max<Index>(d - rank, 1));
    out.row_variance = spec_.noise[kRows] == NoiseKind::equal ? Array(Array::Constant(n, noise))
                                                              : Array(left * noise / left.mean());
    out.row_weight = pattern_.counts(kRows);
    out.shrinkage = Array::Ones(rank);
    out.log_likelihood = kNaN;
    const Vector theta = (found.axes.values.array() - noise).max(0).sqrt();
    columns.leftCols(rank) = axes * theta.asDiagonal();
    out.fit = {{{padded_rows(columns), {}},
                Matrix::Identity(rank, rank),
                Array::Ones(d),
                {noise},
                axes,
                theta},
               out.row_variance,
               {{}, 1, pairs.converged},
               0,
               true};
    out.fit.noise = noise;
    return out;
  }

  RankCandidate candidate(Index rank) override {
    if (is_local_.empty()) find_tested();
    return {axes_of(tested_.values.head(rank), tested_loadings_.leftCols(rank)), rank,
            trace_ - tested_.values.head(rank).sum() < 1e-6 * trace_,
            std::make_unique<StretchEvidence>(relationship_, data_.dependence, tested_, is_local_,
                                              rank, trace_, kept_)};
  }

  // The model is an ordinary one, so the rest needs nothing of the packed calls.
  Placing place(const Model& model, const Array& row_variance,
                const PlacingRequest& request) override {
    return em_engine(data_, columns_, spec_, team_)->place(model, row_variance, request);
  }
  Signal signal(const Model& model, const Array& row_variance) override {
    return em_engine(data_, columns_, spec_, team_)->signal(model, row_variance);
  }
  Matrix spectra(Index count, const CopyKeys& keys) override {
    return em_engine(data_, columns_, spec_, team_)->spectra(count, keys);
  }

 private:
  Index largest_rank() const {
    return std::clamp<Index>(relationship_.people() - relationship_.design().cols(), 0,
                             pattern_.size(kColumns));
  }

  Matrix fitted_rows(const Matrix& by_variant) const {
    return Matrix::NullaryExpr(pattern_.size(kColumns), by_variant.cols(), [&](Index j, Index c) {
      return by_variant(columns_.columns[j], c);
    });
  }

  FittedAxes axes_of(const Vector& values, const Matrix& loadings) const {
    Matrix axes = fitted_rows(loadings);
    orthonormalise(axes, 0, axes.cols());
    fix_signs(axes);
    return {
        {values / relationship_.design().col(0).squaredNorm(), std::move(axes)},
        {relationship_.squares() / pattern_.counts(kRows), Array::Ones(pattern_.size(kColumns))}};
  }

  void find_tested() {
    tested_ =
        relationship_.leading(std::min(spec_.rank + 1, relationship_.people()), kTestedLimits);
    tested_loadings_ = relationship_.loadings(tested_.vectors);
    trace_ = relationship_.trace();
    const Matrix parts = relationship_.by_stretch(tested_loadings_);
    for (Index c = 0; c < parts.cols(); ++c)
      is_local_.push_back(
          (parts.col(c).array() / parts.col(c).sum() - relationship_.shares()).maxCoeff() >
          kLocalExcess);
  }

  Dataset data_;
  Standardised columns_;
  Spec spec_;
  Team& team_;
  Relationship relationship_;
  Pattern pattern_;
  /// The components that the rank test goes through.
  Eigenpairs tested_;
  Matrix tested_loadings_;
  std::vector<bool> is_local_;
  double trace_ = 0;
  KeptCopies kept_;
};

}  // namespace

std::unique_ptr<Engine> genotype_engine(const Dataset& data, const Standardised& columns,
                                        const Spec& spec, Team& team) {
  return std::make_unique<GenotypeEngine>(data, columns, spec, team);
}

}  // namespace hetpca
