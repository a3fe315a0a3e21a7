#include "core/impute/augmentation.h"

#include <array>
#include <cmath>
#include <utility>

namespace hetpca {
namespace {

/// A row's gaps are drawn this many at a time, which bounds the cost of a gap.
constexpr Index kJointGaps = 24;
/// Before the data speak, subjects are taken to hold this share of the variance.
constexpr double kSubjectShare = 0.25;
/// Where the predictors rule a level out, it keeps this chance.
constexpr double kLeastLevelChance = 1e-3;

Matrix normal_matrix(Index rows, Index columns, Stream& stream) {
  Matrix out(rows, columns);
  for (Index at = 0; at < out.size(); ++at) out(at) = stream.normal();
  return out;
}

/// A covariance matrix as root root', and its inverse.
struct Covariance {
  Matrix root, precision;
};

// Bartlett's decomposition. The degrees of freedom make the mean `squares` / `rows`, so that the
// chain neither inflates nor shrinks the covariance.
Covariance draw_covariance(const Matrix& squares, double rows, bool diagonal, Stream& stream) {
  const Index size = squares.rows();
  const double dof = std::round(rows) + 2;
  Matrix bartlett = Matrix::Zero(size, size);
  for (Index j = 0; j < size; ++j) {
    bartlett(j, j) = stream.chi(dof + static_cast<double>(diagonal ? 0 : size - 1 - j));
    for (Index i = j + 1; i < size && !diagonal; ++i) bartlett(i, j) = stream.normal();
  }
  if (diagonal) {
    const Array spread = squares.diagonal().array().sqrt() / bartlett.diagonal().array();
    return {spread.matrix().asDiagonal(), spread.square().inverse().matrix().asDiagonal()};
  }
  const Matrix lower = cholesky(squares);
  const Matrix half = cross_product(bartlett, lower_inverse(lower));
  return {product(lower, lower_inverse(bartlett).transpose()), cross_product(half, half)};
}

Matrix outer_square(const Matrix& x) {
  Matrix sum = Matrix::Zero(x.rows(), x.rows());
  add_outer_square(x, sum);
  return sum.selfadjointView<Eigen::Lower>();
}

/// A value of this normal prior, given one cell's evidence. The blurred value is drawn first.
double draw_value(double mean, double spread, double low, double high, double blur,
                  Stream& stream) {
  const double total = blur == 0 ? spread : std::hypot(spread, blur);
  const double z = low == high ? (low - mean) / total
                               : stream.normal_between((low - mean) / total, (high - mean) / total);
  return mean + spread / total * (spread * z + (blur == 0 ? 0 : blur * stream.normal()));
}

/// A factor's log odds in each row are the prior ones, plus some trust times the evidence.
struct LevelOdds {
  /// One column per row.
  Matrix prior, evidence;
  /// Each row's level, or -1.
  std::vector<Index> seen;

  void chances(Index i, double trust, Array& out) const {
    out = prior.col(i) + trust * evidence.col(i);
    out = (out - out.maxCoeff()).exp();
    out /= out.sum();
  }

  // Columns that are not normal make the evidence too sure. So `trust` takes a Newton step towards
  // what the seen levels bear out, under a standard normal prior about 1.
  double draw_trust(double& trust, Stream& stream) const {
    double gradient = 1 - trust;
    double information = 1;
    Array chance;
    for (Index i = 0; i < prior.cols(); ++i) {
      if (seen[i] < 0) continue;
      chances(i, trust, chance);
      const double mean = (chance * evidence.col(i).array()).sum();
      gradient += evidence(seen[i], i) - mean;
      information += (chance * (evidence.col(i).array() - mean).square()).sum();
    }
    trust = std::clamp(trust + gradient / information, trust / 2, 2 * trust);
    return std::max(trust + stream.normal() / std::sqrt(information), 0.0);
  }

  Index draw_level(Index i, double trust, Stream& stream) const {
    Array chance;
    chances(i, trust, chance);
    Index level = 0;
    double left = stream.uniform() - chance[0];
    while (left > 0 && level + 1 < chance.size()) left -= chance[++level];
    return level;
  }
};

class Chain {
 public:
  Chain(const Block& block, const Predictors& predictors, Stream& stream)
      : block_(block), predictors_(predictors), stream_(stream), values_(block.evidence.start) {
    Matrix gram = cross_product(predictors.values, predictors.values);
    gram.diagonal().array() += predictors.ridge;
    whitened_ = product(predictors.values, lower_inverse(cholesky(gram)).transpose());
    prior_mean_ = product(block.coefficients, predictors.values.transpose());
    is_level_.resize(values_.rows());
    trust_.assign(block.factors.size(), 1);
    for (const Factor& factor : block.factors) {
      for (const Index j : factor.columns) is_level_[j] = true;
    }
    if (predictors.subject.empty() || block.varying.empty()) return;
    const std::vector<int>& subject = predictors.subject;
    visits_ = Array::Zero(*std::max_element(subject.begin(), subject.end()) + 1);
    for (const int s : subject) ++visits_[s];
    effects_ = subject_sums(values_ - prior_mean_).array().rowwise() / (visits_ + 1).transpose();
  }

  void sweep() {
    residual_ = values_ - prior_mean_;
    add_effects(-1);
    draw_parameters();
    if (effects_.size() > 0) draw_effects();
    values_ -= residual_;
    for (Index i = 0; i < values_.cols(); ++i) draw_row(i);
    for (std::size_t f = 0; f < trust_.size(); ++f) draw_levels(block_.factors[f], trust_[f]);
    values_ += residual_;
  }

  const Matrix& values() const { return values_; }

 private:
  Index varying() const { return static_cast<Index>(block_.varying.size()); }

  Matrix subject_sums(const Matrix& x) const {
    Matrix sums = Matrix::Zero(varying(), visits_.size());
    for (Index i = 0; i < x.cols(); ++i) {
      for (Index v = 0; v < varying(); ++v)
        sums(v, predictors_.subject[i]) += x(block_.varying[v], i);
    }
    return sums;
  }

  void add_effects(double sign) {
    for (Index i = 0; i < residual_.cols() && effects_.size() > 0; ++i) {
      for (Index v = 0; v < varying(); ++v)
        residual_(block_.varying[v], i) += sign * effects_(v, predictors_.subject[i]);
    }
  }

  // With W the whitened predictors, the coefficients' posterior is R W + root N.
  void draw_parameters() {
    const Matrix along = product(residual_, whitened_);
    noise_ = draw_covariance(
        outer_square(residual_) - outer_square(along) + block_.strength * block_.covariance,
        static_cast<double>(residual_.cols()) + block_.strength, block_.diagonal, stream_);
    const Matrix drawn = product(noise_.root, normal_matrix(along.rows(), along.cols(), stream_));
    residual_ -= product(along + drawn, whitened_.transpose());
  }

  // In the basis that makes both precisions diagonal, each subject's effects are independent.
  void draw_effects() {
    const auto among_varying = [&](const Matrix& x) {
      Matrix out(varying(), varying());
      for (Index at = 0; at < out.size(); ++at)
        out(at) = x(block_.varying[at % varying()], block_.varying[at / varying()]);
      return out;
    };
    const Covariance between = draw_covariance(
        outer_square(effects_) + block_.strength * kSubjectShare * among_varying(block_.covariance),
        static_cast<double>(visits_.size()) + block_.strength, block_.diagonal, stream_);
    add_effects(1);
    const Eigenpairs basis = relative_eigen(among_varying(noise_.precision), between.precision);
    Matrix along = cross_product(basis.vectors, subject_sums(product(noise_.precision, residual_)));
    for (Index at = 0; at < along.size(); ++at) {
      const double precision = 1 + visits_[at / varying()] * basis.values[at % varying()];
      along(at) = along(at) / precision + stream_.normal() / std::sqrt(precision);
    }
    effects_ = product(basis.vectors, along);
    add_effects(-1);
  }

  /// `values_` holds the means meanwhile.
  void draw_row(Index i) {
    const Evidence& known = block_.evidence;
    const Index size = values_.rows();
    double* residual = &residual_(0, i);
    std::array<Index, kJointGaps> gaps{};
    Index count = 0;
    for (Index j = 0; j < size; ++j) {
      const double low = known.low(j, i) - values_(j, i);
      const double high = known.high(j, i) - values_(j, i);
      if (is_level_[j] || (known.low(j, i) == known.high(j, i) && known.blur(j, i) == 0)) continue;
      if (!block_.diagonal && low == -kInfinity && high == kInfinity) {
        gaps[count++] = j;
        if (count == kJointGaps) draw_jointly(gaps.data(), std::exchange(count, 0), i);
        continue;
      }
      const double variance = 1 / noise_.precision(j, j);
      residual[j] = draw_value(residual[j] - variance * slope(j, i),
                               predictors_.row_spread[i] * std::sqrt(variance), low, high,
                               known.blur(j, i), stream_);
    }
    draw_jointly(gaps.data(), count, i);
  }

  // Discriminant analysis: a level's chance is its share, times the density of the row's other
  // values given that level. That density is the joint one over the one of the factor's own
  // columns.
  void draw_levels(const Factor& factor, double& trust) {
    const std::vector<Index>& columns = factor.columns;
    const auto count = static_cast<Index>(columns.size());
    const Matrix root = Matrix::NullaryExpr(
        count, noise_.root.cols(), [&](Index l, Index c) { return noise_.root(columns[l], c); });
    const Matrix own = solve_positive(outer_square(root), Matrix::Identity(count, count));
    LevelOdds odds{Matrix(count, values_.cols()), Matrix(count, values_.cols()), {}};
    Vector residual(count);
    for (Index i = 0; i < values_.cols(); ++i) {
      odds.seen.push_back(-1);
      for (Index l = 0; l < count; ++l) {
        const double middle = (factor.absent[l] + factor.present[l]) / 2;
        if (block_.evidence.low(columns[l], i) > middle) odds.seen.back() = l;
        residual[l] = residual_(columns[l], i) = factor.absent[l] - values_(columns[l], i);
      }
      for (Index l = 0; l < count; ++l) {
        const Index j = columns[l];
        const double step = factor.present[l] - factor.absent[l];
        odds.prior(l, i) = std::log(std::max(-residual[l] / step, kLeastLevelChance));
        odds.evidence(l, i) = -step * (slope(j, i) - own.col(l).dot(residual)) -
                              square(step) * (noise_.precision(j, j) - own(l, l)) / 2;
      }
    }
    const double drawn_trust = odds.draw_trust(trust, stream_);
    for (Index i = 0; i < values_.cols(); ++i) {
      const Index level =
          odds.seen[i] >= 0 ? odds.seen[i] : odds.draw_level(i, drawn_trust, stream_);
      residual_(columns[level], i) += factor.present[level] - factor.absent[level];
    }
  }

  /// Of minus the row's log density, in column j.
  double slope(Index j, Index i) const {
    if (block_.diagonal) return noise_.precision(j, j) * residual_(j, i);
    return noise_.precision.col(j).dot(residual_.col(i));
  }

  // With L L' the gaps' part of the precision, the step is L^-T (normal - L^-1 slope).
  void draw_jointly(const Index* gaps, Index count, Index i) {
    double lower[kJointGaps][kJointGaps];
    double step[kJointGaps];
    for (Index a = 0; a < count; ++a) {
      step[a] = -slope(gaps[a], i);
      for (Index b = 0; b <= a; ++b) {
        double entry = noise_.precision(gaps[b], gaps[a]);
        for (Index c = 0; c < b; ++c) entry -= lower[a][c] * lower[b][c];
        lower[a][b] = b < a ? entry / lower[b][b] : std::sqrt(entry);
        step[a] = b < a ? step[a] - lower[a][b] * step[b] : step[a] / lower[a][a];
      }
    }
    for (Index a = count; a-- > 0;) {
      step[a] += predictors_.row_spread[i] * stream_.normal();
      for (Index b = a + 1; b < count; ++b) step[a] -= lower[b][a] * step[b];
      step[a] /= lower[a][a];
      residual_(gaps[a], i) += step[a];
    }
  }

  const Block& block_;
  const Predictors& predictors_;
  Stream& stream_;
  Matrix values_, residual_, whitened_, prior_mean_, effects_;
  Array visits_;
  std::vector<bool> is_level_;
  std::vector<double> trust_;
  Covariance noise_;
};

}  // namespace

Matrix augment(const Block& block, const Predictors& predictors, Stream& stream, Monitor& monitor) {
  Chain chain(block, predictors, stream);
  for (int sweep = 0; sweep < block.sweeps; ++sweep) {
    monitor.check();
    chain.sweep();
  }
  return chain.values();
}

}  // namespace hetpca
