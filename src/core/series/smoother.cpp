#include "core/series/smoother.h"

#include <utility>

#include "core/numeric/lanczos.h"

namespace hetpca {
namespace {

constexpr int kLearningRounds = 8, kRoundsBeforeDraw = 3;
/// Conjugate gradients stop when the squared error, on the posterior's scale, is this for a score.
constexpr double kSolvedError = 1e-7;
constexpr int kMostSolvingSteps = 200;
constexpr Index kColumnsSmoothed = 16;
/// A column's noise keeps this share of its variance, and a loading's prior counts for this many
/// values.
constexpr double kLeastNoiseKept = 1e-8, kLoadingRidge = 1;

/// Adds Q values, for the precision matrix Q of a process at the places where `seen` has a value.
template <class Correlation>
void add_precision_times(const double* values, const double* seen, const Order& order,
                         const Autoregression& process, const Correlation& correlation,
                         double* out) {
  order.for_each_value(seen, [&](Index t, Index before, double step) {
    const double rho = correlation(t, step);
    const double change = (values[t] - rho * values[before]) / process.innovation(rho);
    out[t] += change;
    out[before] -= rho * change;
  });
}

Vector draw_process(const Autoregression& process, const Order& order, Stream& stream) {
  Vector out(order.size());
  for (Index t = 0; t < out.size(); ++t) {
    const double rho = process.correlation(order.step(t));
    out[t] = (t > 0 ? rho * out[t - 1] : 0) + std::sqrt(process.innovation(rho)) * stream.normal();
  }
  return out;
}

/// Fills each gap with its conditional mean given the values on either side.
void bridge(Eigen::Ref<Vector> values, const Order& order, const Autoregression& process) {
  const Vector seen = values;
  const auto fill = [&](Index before, Index after, double whole) {
    double since = 0;
    for (Index t = before + 1; t < after; ++t) values[t] = since += order.step(t);
    double until = after < order.size() ? 0 : kInfinity;
    const double across = process.correlation(whole);
    for (Index t = after - 1; t > before; --t) {
      until += t + 1 < order.size() ? order.step(t + 1) : 0;
      const double a = process.correlation(values[t]);
      const double b = process.correlation(until);
      values[t] = ((a > 0 ? (a - b * across) * seen[before] : 0) +
                   (b > 0 ? (b - a * across) * seen[after] : 0)) /
                  (1 - square(across));
    }
  };
  Index last = -1;
  order.for_each_value(seen.data(), [&](Index t, Index /*before*/, double step) {
    if (t > last + 1) fill(last, t, step);
    last = t;
  });
  fill(last, order.size(), kInfinity);
}

/// Solves T x = b in place, for the tridiagonal T with 1 on its diagonal and -`beside` next to it.
void solve_tridiagonal(double beside, Eigen::Ref<Vector> x) {
  Vector pivot = Vector::Ones(x.size());
  for (Index t = 1; t < x.size(); ++t) {
    pivot[t] = 1 - square(beside) / pivot[t - 1];
    x[t] += beside * x[t - 1] / pivot[t - 1];
  }
  for (Index t = x.size(); t-- > 0;)
    x[t] = (x[t] + (t + 1 < x.size() ? beside * x[t + 1] : 0)) / pivot[t];
}

Matrix leading_scores(Matrix x, Index rank) {
  x.rowwise() -= x.colwise().mean().eval();
  const Operator gram = [&](const MatrixRef& v) { return cross_product(x, product(x, v)); };
  return product(x,
                 leading_eigenpairs(gram, Matrix::Zero(x.cols(), rank), rank, {1e-2, 20}).vectors);
}

}  // namespace

Smoother::Smoother(const Matrix& x, const Order& order, const Matrix& scores, Stream& stream,
                   Team& team)
    : x_(x),
      order_(order),
      team_(team),
      noise_(x.cols()),
      correlation_(Matrix::Zero(x.rows(), x.cols())) {
  fit_columns(Matrix(x.rows(), 0), nullptr);
  start_from(scores, stream);
}

Smoother::Smoother(const Matrix& x, const Order& order, Index rank, Stream& stream, Team& team)
    : Smoother(x, order, Matrix(), stream, team) {
  if (rank > 0) start_from(leading_scores(mean(), rank), stream);
}

void Smoother::start_from(const Matrix& scores, Stream& stream) {
  if (scores.cols() == 0) return;
  fit_columns(scores, nullptr);
  for (int round = 0; round < kLearningRounds; ++round) learn(stream, false);
}

void Smoother::learn(Stream& stream, bool is_proper) {
  fit_columns(find_scores(&stream), is_proper ? &stream : nullptr);
}

// Generalised least squares of each column on the scores, by the innovations of its noise.
void Smoother::fit_columns(const Matrix& scores, Stream* stream) {
  const Index k = scores.cols();
  Matrix design(x_.rows(), k + 1);
  design.leftCols(k) = scores.rowwise() - scores.colwise().mean();
  design.col(k).setOnes();
  scores_.resize(k);
  for (Index c = 0; c < k; ++c) {
    design.col(c) *= std::sqrt(x_.rows()) / std::max(design.col(c).norm(), 1e-100);
    scores_[c] = fit_autoregression(design.col(c), order_);
  }
  const Matrix normal = Matrix::NullaryExpr(
      k + 1, x_.cols(), [&] { return stream == nullptr ? 0 : stream->normal(); });
  loadings_.resize(x_.cols(), k);
  mean_.resize(x_.cols());
  team_.for_ranges(x_.cols(), kColumnsSmoothed, [&](Range columns, int /*worker*/) {
    Matrix weighed_design(x_.rows(), k + 1);
    for (Index j = columns.first; j < columns.end(); ++j) {
      weighed_design.setZero();
      for (Index c = 0; c <= k; ++c) {
        add_precision_times(
            &design(0, c), &x_(0, j), order_, noise_[j],
            [&](Index t, double /*step*/) { return correlation_(t, j); }, &weighed_design(0, c));
      }
      const Vector values = x_.col(j).array().isNaN().select(0, x_.col(j));
      const double size =
          values.squaredNorm() /
              static_cast<double>((x_.col(j).array() == x_.col(j).array()).count()) +
          1e-100;
      Matrix gram = cross_product(design, weighed_design);
      gram.diagonal().array() += 1e-12 * gram.trace();
      gram.diagonal().head(k).array() += kLoadingRidge / size;
      const Matrix root = lower_inverse(cholesky(gram));
      const Vector coefficients =
          cross_product(root, product(root, cross_product(weighed_design, values)) + normal.col(j));
      loadings_.row(j) = coefficients.head(k);
      mean_[j] = coefficients[k];
      noise_[j] = fit_autoregression(x_.col(j) - product(design, coefficients), order_);
      noise_[j].variance = std::max(noise_[j].variance, kLeastNoiseKept * size);
      order_.for_each_value(&x_(0, j), [&](Index t, Index /*before*/, double step) {
        correlation_(t, j) = noise_[j].correlation(step);
      });
    }
  });
}

Matrix Smoother::weighed(Matrix values) const {
  team_.for_ranges(x_.cols(), kColumnsSmoothed, [&](Range columns, int /*worker*/) {
    for (Index j = columns.first; j < columns.end(); ++j) {
      const Vector own = values.col(j);
      values.col(j).setZero();
      add_precision_times(
          own.data(), &x_(0, j), order_, noise_[j],
          [&](Index t, double /*step*/) { return correlation_(t, j); }, &values(0, j));
    }
  });
  return values;
}

// Conjugate gradients on the scores' posterior precision. With even steps and no gaps that has the
// k x k blocks A on its diagonal and -B beside it, which one basis makes diagonal. That case is
// solved exactly, as the preconditioner.
Matrix Smoother::solve(const Matrix& right) const {
  const Index k = right.cols();
  Matrix diagonal = Matrix::Zero(k, k);
  Matrix beside = diagonal;
  const auto add_blocks = [&](const Autoregression& process, const Vector& along) {
    const Matrix outer = product(along, along.transpose()) / process.innovation(process.phi);
    diagonal += (1 + square(process.phi)) * outer;
    beside += process.phi * outer;
  };
  for (Index c = 0; c < k; ++c) add_blocks(scores_[c], Vector::Unit(k, c));
  for (Index j = 0; j < x_.cols(); ++j) add_blocks(noise_[j], loadings_.row(j));
  const Eigenpairs basis = relative_eigen(beside, diagonal);

  Matrix solution = Matrix::Zero(right.rows(), k);
  Matrix residual = right;
  Matrix direction = solution;
  double last = 1;
  for (int step = 0; step < kMostSolvingSteps; ++step) {
    Matrix guess = product(residual, basis.vectors);
    for (Index c = 0; c < k; ++c) solve_tridiagonal(std::min(basis.values[c], 0.5), guess.col(c));
    guess = product(guess, basis.vectors.transpose());
    const double error = guess.cwiseProduct(residual).sum();
    if (!(error > kSolvedError * static_cast<double>(right.size()))) break;
    direction = guess + error / std::exchange(last, error) * direction;
    Matrix image = product(weighed(product(direction, loadings_.transpose())), loadings_);
    for (Index c = 0; c < k; ++c) {
      const auto correlation = [&](Index /*t*/, double lag) { return scores_[c].correlation(lag); };
      add_precision_times(&direction(0, c), &direction(0, c), order_, scores_[c], correlation,
                          &image(0, c));
    }
    const double length = error / direction.cwiseProduct(image).sum();
    solution += length * direction;
    residual -= length * image;
  }
  return solution;
}

// A draw is one from the prior, plus the conditional mean of what the data differ from it by.
Matrix Smoother::find_scores(Stream* stream) const {
  Matrix scores = Matrix::Zero(x_.rows(), loadings_.cols());
  if (scores.size() == 0) return scores;
  Matrix left = x_.rowwise() - mean_.transpose();
  if (stream != nullptr) {
    for (Index c = 0; c < scores.cols(); ++c)
      scores.col(c) = draw_process(scores_[c], order_, *stream);
    for (Index j = 0; j < x_.cols(); ++j) left.col(j) -= draw_process(noise_[j], order_, *stream);
    left -= product(scores, loadings_.transpose());
  }
  return scores + solve(product(weighed(std::move(left)), loadings_));
}

Matrix Smoother::completed(Stream* stream) const {
  Matrix out = product(find_scores(stream), loadings_.transpose()).rowwise() + mean_.transpose();
  for (Index j = 0; j < x_.cols(); ++j) {
    if (stream != nullptr && x_.col(j).hasNaN())
      out.col(j) += draw_process(noise_[j], order_, *stream);
    Vector left = x_.col(j) - out.col(j);
    bridge(left, order_, noise_[j]);
    out.col(j) += left;
  }
  return out;
}

Matrix Smoother::mean() const { return completed(nullptr); }

Matrix Smoother::draw(Stream& stream) {
  for (int round = 0; round < (loadings_.cols() > 0 ? kRoundsBeforeDraw : 1); ++round)
    learn(stream, true);
  return completed(&stream);
}

}  // namespace hetpca
