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
                               const Pack& variance, Packs factored, const Outputs& out) {
  const Index k = prior.precision.rows();
  const Index ridged = prior.ridge.cols() > 0 ? size : k;
  const ConstPacks ridge = eight_rows(prior.ridge, first);
  const ConstPacks shift = eight_rows(prior.shift, first);
  const Pack weight = load(&prior.weight[first]);
  const Pack precision = inverse(variance);
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      Pack entry = precision * in.gram[triangle(i, j)];
      if (i < k) entry = entry + prior.precision(j, i) * weight;
      factored.set(triangle(i, j), entry);
    }
    out.mean.set(i, precision * in.right[i]);
  }
  for (Index i = k; i < ridged; ++i) {
    factored.set(triangle(i, i), factored[triangle(i, i)] + ridge[i - k]);
    out.mean.set(i, out.mean[i] + shift[i - k]);
  }
  factor(factored, size, kLeastPivot);
  solve(factored, size, out.mean);
  invert(factored, size, Packs(factored.data(triangle(size))), out.covariance);

  Pack length = pack_of(0);
  Pack left = pack_of(0);
  for (Index i = 0; i < k; ++i) {
    Pack along = 0.5 * prior.precision(i, i) * out.mean[i];
    left = left + 0.5 * prior.precision(i, i) * out.covariance[triangle(i, i)];
    for (Index j = 0; j < i; ++j) {
      along = along + prior.precision(j, i) * out.mean[j];
      left = left + prior.precision(j, i) * out.covariance[triangle(i, j)];
    }
    length = length + along * out.mean[i];
  }
  length = 2 * weight * length;
  left = 2 * weight * left;
  Pack penalty = log_precision(size, [&](Index i) { return factored[triangle(i, i)]; });
  for (Index i = k; i < ridged; ++i) {
    const Pack shifted = out.mean[i] * shift[i - k];
    const Pack held = ridge[i - k] * out.mean[i] * out.mean[i] - shifted;
    const Pack spread = ridge[i - k] * out.covariance[triangle(i, i)];
    length = length + held;
    left = left + spread;
    penalty = penalty + held - shifted + spread;
  }
  Pack residual = in.squares[0] - variance * length;
  for (Index i = 0; i < size; ++i) residual = residual - in.right[i] * out.mean[i];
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

/// out = matrix' in
HETPCA_INLINE void change_basis(const Matrix& matrix, Packs in, Packs out) {
  const Index size = matrix.rows();
  for (Index c = 0; c < size; c += 4) {
    Pack sums[4] = {};
    const double* column[4];
    for (Index b = 0; b < 4; ++b) column[b] = &matrix(0, std::min(c + b, size - 1));
    for (Index i = 0; i < size; ++i) {
      HETPCA_UNROLL
      for (int b = 0; b < 4; ++b) sums[b] = sums[b] + column[b][i] * in[i];
    }
    HETPCA_UNROLL
    for (Index b = 0; b < 4; ++b) out.set(std::min(c + b, size - 1), sums[b]);
  }
}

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
    solve_for(load(variance));
    if (step == own.steps) return;
    const Pack squares =
        load(out.residual) + load(variance) * load(out.absorbed) + pack_of(own.squares);
    store(larger(squares * inverse(load(&own.cells[first])), load(&own.floor[first])), variance);
  }
}

}  // namespace

void solve_lines(Cells& cells, const Regression& regression, const VectorPrior& prior,
                 Array& variance, Posterior& out, const OwnVariances& own) {
  const Index lines = out.mean.rows();
  const Index size = regression.unknowns;
  Array penalty(lines);
  out.residual.resize(lines);
  out.absorbed.resize(lines);
  const auto outputs = [&](Index first) {
    return Outputs{eight_rows(out.mean, first), eight_rows(out.covariance.entries, first),
                   &out.residual[first], &out.absorbed[first], &penalty[first]};
  };
  if (cells.complete()) {
    const Array weight = regression.weight.head(cells.size(other(regression.side)));
    const Matrix gram = moments(regression.across, weight, out.mean.cols(), cells.team()).total();
    const SharedBasis basis(gram.topLeftCorner(size, size), prior.precision);
    out.covariance.entries.resize(lines, size);
    out.covariance.basis = basis.vectors;
    for_systems(cells, regression, &gram, [&] {
      return [&, right = PackStore(size), solution = PackStore(size)](Index first,
                                                                      const Systems& in) mutable {
        const Outputs to = outputs(first);
        vectorised([&] {
          change_basis(basis.vectors, in.right, right.packs());
          solve_with_variances(own, first, &variance[first], to, [&](const Pack& noise) {
            solve_shared(right.packs(), in.squares[0], basis, load(&prior.weight[first]), noise,
                         solution.packs(), to);
          });
          change_basis(basis.transposed, solution.packs(), to.mean);
        });
      };
    });
  } else {
    out.covariance.entries.resize(lines, triangle(size));
    out.covariance.basis.resize(0, 0);
    for_systems(cells, regression, nullptr, [&] {
      return [&, factored = PackStore(triangle(size) + 2 * size),
              spread = PackStore(triangle(size))](Index first, const Systems& in) mutable {
        Outputs to = outputs(first);
        // The inversion reads its own output many times, which is slow across a tall matrix.
        const Packs kept = std::exchange(to.covariance, spread.packs());
        vectorised([&] {
          solve_with_variances(own, first, &variance[first], to, [&](const Pack& noise) {
            solve_apart(in, size, prior, first, noise, factored.packs(), to);
          });
          for (Index t = 0; t < triangle(size); ++t) kept.set(t, to.covariance[t]);
        });
      };
    });
  }
  if (prior.multiplicity.size() > 0) penalty *= prior.multiplicity;
  out.penalty = penalty.head(cells.size(regression.side)).sum();
}

}  // namespace hetpca
