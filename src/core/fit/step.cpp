#include "core/fit/step.h"

#include <utility>

#include "core/numeric/elementary.h"
#include "core/numeric/packed_solve.h"

namespace hetpca {
namespace {

/// This many pivots can be multiplied without leaving the range of a double.
constexpr Index kPivotsPerLog = 6;
/// Far below any precision in the fit's units.
constexpr double kLeastPivot = 1e-24;
/// Keeps a design whose columns repeat each other solvable, and changes no other.
constexpr double kJitter = 1e-12;

/// Where eight lines' results go.
struct Outputs {
  Packs mean, covariance;
  double *residual, *absorbed, *penalty;
};

/// -sum log(variance(i))
template <class Variance>
HETPCA_INLINE Pack log_precision(Index count, const Variance& variance) {
  Pack sum = pack_of(0);
  for (Index i = 0; i < count; i += kPivotsPerLog) {
    Pack some = pack_of(1);
    for (Index j = i; j < std::min(count, i + kPivotsPerLog); ++j) some = some * variance(j);
    sum = sum - log_of(some);
  }
  return sum;
}

// With A and b the system, v the variance and Q the prior's precision: C = (A / v + Q)^-1 and
// h = C b / v. Then the residual is squares - b'h - v h'Q h, and tr(A C) / v = size - tr(Q C).
HETPCA_INLINE void solve_apart(const Systems& in, Index size, const VectorPrior& prior, Index first,
                               const double* noise, Packs factored, const Outputs& out) {
  const Packs gram = in.gram;
  const Packs right = in.right;
  const Packs mean = out.mean;
  const Packs covariance = out.covariance;
  const Pack variance = load(noise);
  const Index k = prior.precision.rows();
  const Index ridged = prior.ridge.cols() > 0 ? size : k;
  const ConstPacks ridge = eight_rows(prior.ridge, first);
  const ConstPacks shift = eight_rows(prior.shift, first);
  const Pack weight = load(&prior.weight[first]);
  const Pack precision = inverse(variance);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      Pack entry = precision * gram[triangle(i, j)];
      if (i < k) entry = entry + prior.precision(j, i) * weight;
      factored.set(triangle(i, j), entry);
    }
    mean.set(i, precision * right[i]);
  }
  for (Index i = k; i < ridged; ++i) {
    factored.set(triangle(i, i), factored[triangle(i, i)] + ridge[i - k]);
    mean.set(i, mean[i] + shift[i - k]);
  }
  factor(factored, size, kLeastPivot);
  solve(factored, size, mean);
  invert(factored, size, Packs(factored.data(triangle(size))), covariance);

  Pack length = pack_of(0);
  Pack left = pack_of(0);
  for (Index i = 0; i < k; ++i) {
    Pack along = 0.5 * prior.precision(i, i) * mean[i];
    left = left + 0.5 * prior.precision(i, i) * covariance[triangle(i, i)];
    for (Index j = 0; j < i; ++j) {
      along = along + prior.precision(j, i) * mean[j];
      left = left + prior.precision(j, i) * covariance[triangle(i, j)];
    }
    length = length + along * mean[i];
  }
  length = 2 * weight * length;
  left = 2 * weight * left;
  Pack penalty = log_precision(size, [&](Index i) { return factored[triangle(i, i)]; });
  for (Index i = k; i < ridged; ++i) {
    const Pack shifted = mean[i] * shift[i - k];
    const Pack held = ridge[i - k] * mean[i] * mean[i] - shifted;
    const Pack spread = ridge[i - k] * covariance[triangle(i, i)];
    length = length + held;
    left = left + spread;
    penalty = penalty + held - shifted + spread;
  }
  Pack residual = load(in.squares.data(0)) - variance * length;
  for (Index i = 0; i < size; ++i) residual = residual - right[i] * mean[i];
  store(larger(residual, pack_of(0)), out.residual);
  store(pack_of(static_cast<double>(size)) - left, out.absorbed);
  store(penalty, out.penalty);
}

/// The basis in which the gram that all lines share, and the prior's precision, are both diagonal.
struct SharedBasis {
  SharedBasis(Matrix gram, const Matrix& precision) {
    const Index size = gram.rows();
    const Index k = precision.rows();
    Matrix full = Matrix::Zero(size, size);
    full.topLeftCorner(k, k) = precision;
    if (size > k) {
      gram.diagonal().tail(size - k).array() += kJitter * gram.diagonal().tail(size - k).sum();
    }
    // Whiten the one that is sure to be positive definite.
    const Matrix& positive = size == k ? full : gram;
    Eigenpairs pairs = relative_eigen(size == k ? gram : full, positive);
    vectors = std::move(pairs.vectors);
    transposed = vectors.transpose();
    data = prior = Array::Ones(size);
    (size == k ? data : prior) = pairs.values.cwiseMax(0.0);
    if (size > k) prior.tail(size - k).setZero();
    log_scale = log_determinant(positive);
  }

  Matrix vectors, transposed;
  Array data, prior;
  double log_scale;
};

/// The same solution, in that basis: `right` is given in it, and the mean is left in `solution`.
HETPCA_INLINE void solve_shared(Packs right, const Pack& squares, const SharedBasis& basis,
                                const Pack& weight, const Pack& variance, Packs solution,
                                const Outputs& out) {
  const Index size = basis.data.size();
  const Pack precision = inverse(variance);
  Pack residual = squares;
  Pack absorbed = pack_of(0);
  for (Index c = 0; c < size; ++c) {
    const Pack seen = basis.data[c] * precision;
    const Pack held = basis.prior[c] * weight;
    const Pack spread = inverse(seen + held);
    const Pack mean = spread * precision * right[c];
    out.covariance.set(c, spread);
    solution.set(c, mean);
    residual = residual - mean * (right[c] + variance * held * mean);
    absorbed = absorbed + seen * spread;
  }
  store(larger(residual, pack_of(0)), out.residual);
  store(absorbed, out.absorbed);
  store(log_precision(size, [&](Index c) { return out.covariance[c]; }) + pack_of(basis.log_scale),
        out.penalty);
}

/// Solves once, and once more after each update of the lines' own variances.
template <class Solve>
HETPCA_INLINE void solve_with_variances(const OwnVariances& own, Index first, double* variance,
                                        const Outputs& out, const Solve& solve_for) {
  for (int step = 0;; ++step) {
    solve_for();
    if (step == own.steps) return;
    const Pack squares =
        load(out.residual) + load(variance) * load(out.absorbed) + pack_of(own.squares);
    store(larger(squares * inverse(load(&own.cells[first])), load(&own.floor[first])), variance);
  }
}

/// Without gaps, all lines have the same normal matrix. Gives their penalties.
Array solve_complete(Cells& cells, const Regression& regression, const VectorPrior& prior,
                     Array& variance, Posterior& out, const OwnVariances& own) {
  const Array weight = regression.weight.head(cells.size(other(regression.side)));
  const Matrix gram =
      moments(regression.across, weight, regression.own.cols(), cells.team()).total();
  const Index lines = out.mean.rows();
  const Index size = regression.unknowns;
  Array penalty(lines);
  const SharedBasis basis(gram.topLeftCorner(size, size), prior.precision);
  out.covariance.entries.resize(lines, size);
  out.covariance.basis = basis.vectors;
  for_systems(cells, {&regression}, &gram, [&] {
    return [&, right = PackStore(size), solution = PackStore(size)](
               Index first, const std::vector<Systems>& in) mutable {
      const Outputs to{eight_rows(out.mean, first), eight_rows(out.covariance.entries, first),
                       &out.residual[first], &out.absorbed[first], &penalty[first]};
      vectorised([&] {
        change_basis(basis.vectors, in[0].right, right.packs());
        solve_with_variances(own, first, &variance[first], to, [&]() HETPCA_INLINE_LAMBDA {
          solve_shared(right.packs(), in[0].squares[0], basis, load(&prior.weight[first]),
                       load(&variance[first]), solution.packs(), to);
        });
        change_basis(basis.transposed, solution.packs(), to.mean);
      });
    };
  });
  return penalty;
}

}  // namespace

LineSolver::LineSolver(Index size, const VectorPrior& prior, const OwnVariances& own)
    : size_(size),
      prior_(prior),
      own_(own),
      factored_(triangle(size) + 2 * size),
      mean_(size),
      covariance_(triangle(size)) {}

void LineSolver::solve(const Systems& systems, Index first, double* variance) {
  const Outputs to{mean(), covariance(), residual.data(), absorbed.data(), penalty.data()};
  vectorised([&] {
    solve_with_variances(own_, first, variance, to, [&]() HETPCA_INLINE_LAMBDA {
      solve_apart(systems, size_, prior_, first, variance, factored_.packs(), to);
    });
  });
}

void LineSolver::copy_to(Index first, Posterior& out) {
  const auto copy = [&](Packs from, Index count, Matrix& to) {
    vectorised([&, rows = eight_rows(to, first)] {
      for (Index t = 0; t < count; ++t) rows.set(t, from[t]);
    });
  };
  copy(mean(), size_, out.mean);
  copy(covariance(), out.covariance.entries.cols(), out.covariance.entries);
  std::copy(residual.begin(), residual.end(), &out.residual[first]);
  std::copy(absorbed.begin(), absorbed.end(), &out.absorbed[first]);
}

void solve_lines(Cells& cells, const Regression& regression, const VectorPrior& prior,
                 Array& variance, Posterior& out, const OwnVariances& own, Keep keep) {
  const Index lines = out.mean.rows();
  const Index size = regression.unknowns;
  Array penalty(lines);
  out.residual.resize(lines);
  out.absorbed.resize(lines);
  if (cells.complete()) {
    penalty = solve_complete(cells, regression, prior, variance, out, own);
  } else {
    out.covariance.entries.resize(lines, keep == Keep::covariances ? triangle(size) : 0);
    out.covariance.basis.resize(0, 0);
    for_systems(cells, {&regression}, nullptr, [&] {
      return [&, solver = LineSolver(size, prior, own)](Index first,
                                                        const std::vector<Systems>& in) mutable {
        solver.solve(in[0], first, &variance[first]);
        solver.copy_to(first, out);
        std::copy(solver.penalty.begin(), solver.penalty.end(), &penalty[first]);
      };
    });
  }
  if (prior.multiplicity.size() > 0) penalty *= prior.multiplicity;
  out.penalty = penalty.head(cells.size(regression.side)).sum();
}

}  // namespace hetpca
