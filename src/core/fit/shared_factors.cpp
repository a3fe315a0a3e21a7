#include "core/fit/shared_factors.h"

#include <cmath>
#include <map>
#include <numeric>

// Variational Bayes for x_ij = g_i' h_j + noise of variance psi_j / w_ib, in table b. The loadings'
// prior is N(0, psi_j / a_bc), so all columns of a table share one covariance matrix but for psi_j.
// A row that a table lacks has w = 0 there, and a scattered gap holds its prediction.
namespace hetpca {
namespace {

/// A component is dropped when the data determine less than this share of its scores' variance.
constexpr double kLeastSupport = 1e-2;
/// So is one that rests on fewer columns than this, in effect. It is only a column's noise.
constexpr double kFewestColumns = 1.25;
/// Scores that nearly repeat others are not held, since that would magnify their errors. This share
/// of their variance is the ridge.
constexpr double kHoldingRidge = 0.1;
/// A loading's prior variance stays above this share of its sampling error, so that it can recover.
constexpr double kLeastPriorShare = 1e-3;
/// Least-squares loadings must exceed their error by this many standard errors of their mean
/// square. Otherwise a component would be drawn towards the noise of a wide table that it is not
/// in.
constexpr double kChanceErrors = 2;
/// A row's own noise in a table is shrunk towards the others' by this many cells.
/// No row may be so quiet that it draws a component to itself.
constexpr double kRowNoiseCells = 10, kLeastRowNoise = 0.5;
/// The fit starts with this many more components than the tables show, and then drops the least.
constexpr Index kSpareFactors = 2;
/// The steps in which the components are turned, and those in which copies of one merge.
constexpr Stopping kTurning{2e-3, 20}, kPruning{3e-3, 40};
constexpr int kFirstSweeps = 10;
/// The share of the scores' correlations that a step takes out.
constexpr double kDecorrelation = 0.2;
constexpr int kNoiseSteps = 4;
constexpr LanczosLimits kStartingLimits{1e-3, 30};
/// The size that is given to the loadings of a component without support.
constexpr double kUnsupportedSize = 1e-4;

/// What a step does to the components within their span. Left `free`, they drift for ever towards
/// correlated ones that the data hardly prefer. So they end by being `held`.
enum class Basis { turned, free, kept_apart, held };

struct Block {
  Range columns;
  Matrix values, squares;
  std::vector<std::array<Index, 2>> gaps;
  /// By row: w, and its number of cells.
  Array weight, cells;
  /// By column: its variance, and psi.
  Array variance, noise;
  /// Each column's h. Then the sum of E[h h'] / psi, and the rows' sum of w Cov(z).
  Matrix vectors, moment, score_spread;
  /// Each row's sum of x h' / psi.
  Matrix row_sums;
  /// The mean of f f' / psi for loadings by least squares, which the prior has not shrunk.
  Matrix unshrunk;

  double width() const { return static_cast<double>(columns.count); }
};

Eigenpairs leading_scores(const Matrix& x, Index count) {
  const Operator gram = [&](const MatrixRef& v) { return cross_product(x, product(x, v)); };
  Eigenpairs found = leading_eigenpairs(gram, Matrix::Zero(x.cols(), std::min<Index>(4, x.cols())),
                                        count, kStartingLimits);
  found.vectors = product(x, found.vectors) *
                  found.values.cwiseMax(1e-100).cwiseSqrt().cwiseInverse().asDiagonal();
  return found;
}

class SharedFactors {
 public:
  SharedFactors(Problem& problem, const std::vector<int>& table)
      : problem_(problem),
        n_(problem.size(kRows)),
        p_(problem.design.cols()),
        survey_(problem.row_weight.head(n_)) {
    const Matrix all = problem.cells.as_matrix();
    for (Index first = 0, end = 0; first < all.cols(); first = end) {
      while (end < all.cols() && table[end] == table[first]) ++end;
      Block block;
      block.columns = {first, end - first};
      const auto own = all.middleCols(first, end - first).array();
      block.values = own.isNaN().select(0, own);
      block.squares = block.values.cwiseAbs2();
      block.cells = (!own.isNaN()).cast<double>().rowwise().sum();
      block.weight = (block.cells > 0).cast<double>();
      for (Index j = 0; j < own.cols(); ++j) {
        for (Index i = 0; i < n_; ++i) {
          if (std::isnan(own(i, j)) && block.cells[i] > 0) block.gaps.push_back({i, j});
        }
      }
      block.noise = block.variance = block.squares.colwise().sum().transpose().array() /
                                     of(block, problem.counts(kColumns) * problem.dimensions);
      blocks_.push_back(std::move(block));
    }
  }

  Trace run(Index rank, Index most, const Stopping& stopping) {
    start(std::min(rank, most), most);
    Trace trace;
    const auto stage = [&](Stopping own, Basis basis) {
      own.iterations = std::min(own.iterations, stopping.iterations);
      trace.converged = iterate(own, basis, trace.iterations);
    };
    stage(kTurning, Basis::turned);
    stage(kPruning, Basis::free);
    keep_leading(rank);
    stage(kTurning, Basis::kept_apart);
    stage(stopping, Basis::held);
    keep_leading(rank);
    return trace;
  }

  Matrix joined_vectors() const {
    Matrix out(problem_.size(kColumns), rank() + p_);
    for (const Block& block : blocks_)
      out.middleRows(block.columns.first, block.columns.count) = block.vectors;
    return out;
  }

  Array noise() const {
    std::vector<Array> parts;
    for (const Block& block : blocks_) parts.push_back(block.noise);
    return joined(parts);
  }

  Array row_variance() const {
    Array cells = Array::Constant(n_, 1e-100);
    Array precision = cells;
    for (const Block& block : blocks_) {
      cells += block.cells;
      precision += block.cells * block.weight;
    }
    return cells / precision;
  }

  /// The leading axes of what the components leave.
  Matrix residual_axes(Index count) const {
    Matrix left(problem_.size(kColumns), n_);
    for (const Block& block : blocks_)
      left.middleRows(block.columns.first, block.columns.count) =
          (block.weight.sqrt().matrix().asDiagonal() * residual(block)).transpose();
    return leading_scores(left, count).vectors;
  }

 private:
  Index rank() const { return scores_.cols(); }
  static Array of(const Block& block, const Array& by_column) {
    return by_column.segment(block.columns.first, block.columns.count);
  }
  Matrix rows() const { return problem_.with_design(scores_).topRows(n_); }
  Matrix residual(const Block& block) const {
    return block.values - product(rows(), block.vectors.transpose());
  }

  void for_blocks(const std::function<void(Block&)>& step) {
    problem_.cells.team().for_each(static_cast<Index>(blocks_.size()),
                                   [&](Index b, int /*worker*/) { step(blocks_[b]); });
  }

  // Each table offers its own leading scores, by the share of it that they hold beyond the edge of
  // its noise. Those below that edge come last.
  void start(Index wanted, Index most) {
    scores_.resize(n_, 0);
    for_blocks([&](Block& block) { update_columns(block); });
    Matrix offered(n_, 0);
    Index shown = 0;
    for (const Block& block : blocks_) {
      const Matrix x = (block.weight * survey_).sqrt().matrix().asDiagonal() * residual(block) *
                       block.noise.rsqrt().matrix().asDiagonal();
      const auto seen = static_cast<double>((block.cells > 0).count());
      const Index count =
          std::clamp<Index>(std::min(block.columns.count, static_cast<Index>(seen)) / 2, 1, wanted);
      const Eigenpairs found = leading_scores(x, count);
      const auto taken = static_cast<double>(count);
      const double noise = (x.squaredNorm() - found.values.sum()) /
                           std::max((seen - taken) * (block.width() - taken), 1.0);
      const double edge =
          std::max(noise, 1e-100) * square(std::sqrt(seen) + std::sqrt(block.width()));
      const Array excess = found.values.array() / edge;
      shown += (excess > 1).count();
      offered.conservativeResize(n_, offered.cols() + count);
      offered.rightCols(count) = found.vectors * ((excess - 1).max(0) * edge / x.squaredNorm() +
                                                  1e-6 * excess.min(1).pow(8))
                                                     .sqrt()
                                                     .matrix()
                                                     .asDiagonal();
    }
    const Index room = std::max(wanted, (n_ - p_) / 2);
    const Index count =
        std::min({std::max(shown, wanted) + kSpareFactors, offered.cols(), room, most});
    scores_ =
        product(offered, symmetric_eigen(cross_product(offered, offered)).vectors.leftCols(count));
    orthonormalise(scores_, 0, count);
    scores_ = (static_cast<double>(n_) / survey_.max(1e-3)).sqrt().matrix().asDiagonal() * scores_;
    // Under noise that still held the signal, the prior would drop the weaker components at once.
    for_blocks([&](Block& block) {
      block.score_spread.setZero(count, count);
      for (int step = 0; step < kNoiseSteps; ++step) update_columns(block);
    });
  }

  /// Says whether it converged, and adds its steps to `count`.
  bool iterate(const Stopping& stopping, Basis basis, int& count) {
    for (int step = 0; step < stopping.iterations && rank() > 0; ++step) {
      ++count;
      const Matrix before = scores_;
      for_blocks([&](Block& block) { update_columns(block); });
      if (basis == Basis::turned || basis == Basis::kept_apart) turn(step == 0 ? kFirstSweeps : 1);
      const Matrix spread = update_rows();
      const Matrix known = cross_product(scores_, survey_.matrix().asDiagonal() * scores_);
      const std::vector<Index> kept = supported(known, spread, basis);
      change_basis(to_unit_variance((known + spread) / static_cast<double>(n_), basis));
      if (basis == Basis::held) change_basis(back_to(before));
      keep(kept);
      const double allowed = square(stopping.tolerance) * static_cast<double>(scores_.size());
      if (before.cols() == rank() && (scores_ - before).squaredNorm() <= allowed) return true;
    }
    return rank() == 0;
  }

  // Least-squares loadings have the prior's variance plus their error, which gives a at once.
  void update_columns(Block& block) const {
    const Index k = rank();
    const Matrix own = rows();
    const Vector weight = block.weight * survey_;
    const Matrix weighted = weight.asDiagonal() * own;
    const Matrix sums = cross_product(block.values, weighted);
    Matrix gram = cross_product(own, weighted);
    gram.topLeftCorner(k, k) += block.score_spread;
    gram.diagonal().array() += 1e-9 * gram.trace() + 1e-100;
    const Matrix identity = Matrix::Identity(k + p_, k + p_);
    const Matrix scaled = block.noise.rsqrt().matrix().asDiagonal() * sums;
    const Matrix products = cross_product(scaled, scaled) / block.width();
    const Matrix error = solve_positive(gram + 1e-2 * identity, identity);
    block.unshrunk = product(error, product(products, error)).topLeftCorner(k, k);
    block.unshrunk.diagonal().array() += 1 / weight.sum();
    // Each a in turn maximises the evidence, given the others (Tipping and Faul, 2003).
    Vector prior = Vector::Zero(k + p_);
    prior.head(k) = block.unshrunk.diagonal().cwiseInverse();
    Matrix covariance = solve_positive(gram + Matrix(prior.asDiagonal()), identity);
    for (Index step = 0; step < 2 * k; ++step) {
      const Index c = step % k;
      const Vector along = covariance.col(c);
      const double precision = std::max(1 / along[c] - prior[c], 1e-9);
      const double excess =
          along.dot(product(products, along).col(0)) / square(along[c]) / precision - 1 -
          kChanceErrors * std::sqrt(2 / block.width());
      const double change = precision / std::max(excess, kLeastPriorShare) - prior[c];
      prior[c] += change;
      covariance -= change / (1 + change * along[c]) * product(along, along.transpose());
    }
    block.vectors = product(sums, covariance);
    update_noise(block, cross_product(block.squares, weight).array() -
                            sums.cwiseProduct(block.vectors).rowwise().sum().array());
    const Matrix unit = block.noise.rsqrt().matrix().asDiagonal() * block.vectors;
    block.moment = cross_product(unit, unit) + block.width() * covariance;
    for (const auto& [i, j] : block.gaps)
      block.squares(i, j) = square(block.values(i, j) = own.row(i).dot(block.vectors.row(j)));
  }

  // A factor's levels share their noise.
  void update_noise(Block& block, const Array& residual_squares) const {
    const auto pooled = [&](const Array& own) {
      Array all = Array::Zero(problem_.size(kColumns));
      all.segment(block.columns.first, block.columns.count) = own;
      return of(block, problem_.groups[kColumns].averaged(std::move(all)));
    };
    const Array squares = pooled(residual_squares.max(0));
    const Array dof = pooled(of(
        block, (problem_.counts(kColumns) - static_cast<double>(p_)).max(1) * problem_.dimensions));
    const Array variance = pooled(block.variance);
    block.noise = column_prior(squares, dof, variance, variance).mode(squares, dof);
  }

  // Plain steps turn the components slowly. So Jacobi's rotations lower sum_b d_b sum_c log T_bcc,
  // for the unshrunk moments T, which puts each component in as few tables as it can be.
  void turn(int sweeps) {
    Matrix whole = Matrix::Identity(rank() + p_, rank() + p_);
    for (Index at = 0; at < sweeps * rank() * rank(); ++at) {
      const Index a = at % rank();
      const Index b = at / rank() % rank();
      if (a >= b) continue;
      double sine = 0;
      double cosine = 0;
      for (const Block& block : blocks_) {
        const Matrix& t = block.unshrunk;
        const double weight = block.width() / (t(a, a) * t(b, b));
        sine += weight * (t(a, a) - t(b, b)) * t(a, b);
        cosine += weight * (square(t(a, a) - t(b, b)) / 4 - square(t(a, b)));
      }
      const double angle = std::atan2(sine, cosine) / 4;
      const auto rotate = [c = std::cos(angle), s = std::sin(angle), a, b](Matrix& x) {
        for (Index i = 0; i < x.rows(); ++i)
          std::tie(x(i, a), x(i, b)) =
              std::pair(c * x(i, a) + s * x(i, b), c * x(i, b) - s * x(i, a));
      };
      rotate(whole);
      for (Block& block : blocks_) {
        rotate(block.unshrunk);
        block.unshrunk.transposeInPlace();
        rotate(block.unshrunk);
      }
    }
    for (Block& block : blocks_) {
      block.vectors = product(block.vectors, whole);
      block.moment = cross_product(whole, product(block.moment, whole));
    }
  }

  /// Gives the rows' sum of Cov(z).
  Matrix update_rows() {
    const Index k = rank();
    Matrix right = Matrix::Zero(n_, k);
    for_blocks([](Block& block) {
      block.row_sums =
          product(block.values, block.noise.inverse().matrix().asDiagonal() * block.vectors);
    });
    for (Block& block : blocks_) {
      right += block.weight.matrix().asDiagonal() *
               (block.row_sums.leftCols(k) -
                product(problem_.design, block.moment.bottomLeftCorner(p_, k)));
      block.score_spread.setZero(k, k);
    }
    // Rows of equal weights share their covariance.
    std::map<std::vector<double>, Rows> alike;
    std::vector<double> weights(blocks_.size());
    for (int i = 0; i < n_; ++i) {
      for (std::size_t b = 0; b < blocks_.size(); ++b) weights[b] = blocks_[b].weight[i];
      alike[weights].push_back(i);
    }
    Matrix spread = Matrix::Zero(k, k);
    for (const auto& [weight, members] : alike) {
      Matrix precision = Matrix::Identity(k, k);
      for (std::size_t b = 0; b < blocks_.size(); ++b)
        precision += weight[b] * blocks_[b].moment.topLeftCorner(k, k);
      const Matrix covariance = solve_positive(precision, Matrix::Identity(k, k));
      double count = 0;
      for (const int i : members) {
        scores_.row(i) = right.row(i).lazyProduct(covariance);
        count += survey_[i];
      }
      spread += count * covariance;
      for (std::size_t b = 0; b < blocks_.size(); ++b)
        blocks_[b].score_spread += count * weight[b] * covariance;
    }
    if (problem_.groups[kRows].kind() == NoiseKind::own)
      for_blocks([&](Block& block) { update_weights(block); });
    // The design takes over its part of the scores.
    const Matrix weighted = survey_.matrix().asDiagonal() * problem_.design;
    scores_ -= product(problem_.design, slope_on_design(cross_product(weighted, problem_.design),
                                                        cross_product(weighted, scores_)));
    return spread;
  }

  static Matrix to_unit_variance(const Matrix& moment, Basis basis) {
    const Vector scale = moment.diagonal().cwiseSqrt().cwiseInverse();
    const Matrix identity = Matrix::Identity(moment.rows(), moment.rows());
    const Matrix correlation = scale.asDiagonal() * moment * scale.asDiagonal() - identity;
    return scale.asDiagonal() *
           (identity - (basis == Basis::kept_apart ? kDecorrelation / 2 : 0) * correlation);
  }

  // Undoes the mixing of the components in one step, and leaves their sizes alone.
  Matrix back_to(const Matrix& before) const {
    Matrix gram = cross_product(scores_, scores_);
    gram.diagonal().array() += kHoldingRidge * static_cast<double>(n_);
    Matrix change = solve_positive(gram, cross_product(scores_, before - scores_));
    change.diagonal().setOnes();
    return change;
  }

  // The support is what the data say of a component beyond the others. Of two copies of one, only
  // the weaker goes.
  std::vector<Index> supported(const Matrix& known, const Matrix& spread, Basis basis) const {
    const Vector total = (known + spread).diagonal();
    Array support =
        (solve_positive(known + Matrix(1e-9 * total.asDiagonal()), Matrix::Identity(rank(), rank()))
             .diagonal()
             .array() *
         total.array())
            .inverse();
    if (basis != Basis::turned) support = (effective_columns() > kFewestColumns).select(support, 0);
    std::vector<Index> kept(rank());
    std::iota(kept.begin(), kept.end(), 0);
    Index weakest = 0;
    if (support.minCoeff(&weakest) < kLeastSupport) kept.erase(kept.begin() + weakest);
    return kept;
  }

  /// By column and component.
  Matrix variance_shares(const Block& block) const {
    return block.variance.inverse().matrix().asDiagonal() *
           block.vectors.leftCols(rank()).cwiseAbs2();
  }

  Array effective_columns() const {
    Array sum = Array::Zero(rank());
    Array squares = sum;
    for (const Block& block : blocks_) {
      const Matrix shares = variance_shares(block);
      sum += shares.colwise().sum().transpose().array();
      squares += shares.colwise().squaredNorm().transpose().array();
    }
    return sum.square() / squares;
  }

  void change_basis(const Matrix& change) {
    scores_ = product(scores_, change);
    for (Block& block : blocks_)
      block.score_spread = cross_product(change, product(block.score_spread, change));
  }

  void update_weights(Block& block) const {
    const Matrix own = rows();
    const Array squares =
        product(block.squares, block.noise.inverse().matrix()) +
        (product(own, block.moment) - 2 * block.row_sums).cwiseProduct(own).rowwise().sum();
    const Array variance =
        (squares * block.cells.sum() / squares.cwiseProduct(block.cells.min(1)).max(1e-100).sum() +
         kRowNoiseCells) /
        (block.cells + kRowNoiseCells);
    block.weight = (block.cells > 0).select(variance.max(kLeastRowNoise).inverse(), 0);
  }

  void keep(const std::vector<Index>& components) {
    const auto k = static_cast<Index>(components.size());
    Matrix picking = Matrix::Zero(rank() + p_, k + p_);
    for (Index c = 0; c < k; ++c) picking(components[c], c) = 1;
    picking.bottomRightCorner(p_, p_).setIdentity();
    const Matrix own = picking.topLeftCorner(rank(), k);
    scores_ = product(scores_, own);
    for (Block& block : blocks_) {
      block.vectors = product(block.vectors, picking);
      block.score_spread = cross_product(own, product(block.score_spread, own));
    }
  }

  void keep_leading(Index most) {
    Array share = Array::Zero(rank());
    for (const Block& block : blocks_)
      share += variance_shares(block).colwise().mean().transpose().array();
    const std::vector<Index> place = sorted_places(-share);
    std::vector<Index> order(rank());
    for (Index c = 0; c < rank(); ++c) order[place[c]] = c;
    order.resize(std::min(most, rank()));
    keep(order);
  }

  Problem& problem_;
  Index n_, p_;
  Array survey_;
  std::vector<Block> blocks_;
  Matrix scores_;
};

}  // namespace

Fit fit_shared_factors(Problem& problem, const std::vector<int>& table, Index rank, Index most,
                       const Stopping& stopping) {
  const Index d = problem.size(kColumns);
  const Index p = problem.design.cols();
  SharedFactors factors(problem, table);
  Trace trace = factors.run(rank, most, stopping);
  const Matrix found = factors.joined_vectors();
  const Index live = found.cols() - p;
  Matrix axes(d, rank);
  axes.leftCols(live) = found.leftCols(live);
  if (live < rank) axes.rightCols(rank - live) = factors.residual_axes(rank - live);
  orthonormalise(axes, 0, rank);
  Matrix columns(d, rank + p);
  columns << found.leftCols(live), kUnsupportedSize * axes.rightCols(rank - live),
      found.rightCols(p);
  const Matrix within = cross_product(axes, columns.leftCols(rank));
  axes = product(axes, symmetric_eigen(product(within, within.transpose())).vectors);
  fix_signs(axes);
  const Vector theta = cross_product(axes, columns.leftCols(rank)).rowwise().norm();
  const Array noise = factors.noise();
  Fit fit{{{padded_rows(columns), {Matrix::Zero(padded(d), triangle(rank + p)), {}}},
           Matrix::Identity(rank, rank),
           noise / noise.mean(),
           {noise.mean(), kRowNoiseCells},
           std::move(axes),
           theta},
          noise.mean() * factors.row_variance(),
          std::move(trace),
          rank - live};
  fit.noise = noise.mean();
  fit.amplitude = theta;
  return fit;
}

}  // namespace hetpca
