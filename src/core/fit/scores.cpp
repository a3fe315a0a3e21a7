#include "core/fit/scores.h"

#include <cmath>

#include "core/fit/row_systems.h"

namespace hetpca {
namespace {

/// EM steps for an unknown variance. A fixed number makes a row's result independent of the others.
constexpr int kVarianceSteps = 25;

/// Every row's system, kept so that it can be solved more than once.
class StoredSystems {
 public:
  StoredSystems(Cells& cells, const Matrix& factors, const Array& weight)
      : rank_(factors.cols() - 1),
        numbers_(kPackSize * (triangle(rank_ + 1) + 1), padded(cells.size(kRows)) / kPackSize) {
    for_row_systems(cells, factors, weight, {}, [this] {
      return [this](Index first, const RowSystems& from) {
        const RowSystems to = at(first);
        std::copy_n(from.gram.data(0), triangle(rank_) * kPackSize, to.gram.data(0));
        std::copy_n(from.right.data(0), rank_ * kPackSize, to.right.data(0));
        std::copy_n(from.squares.data(0), kPackSize, to.squares.data(0));
      };
    });
  }

  RowSystems at(Index first) {
    const Packs all(&numbers_(0, first / kPackSize));
    return {all, Packs(all.data(triangle(rank_))), Packs(all.data(triangle(rank_) + rank_))};
  }

  Matrix gram(Index row) {
    const Eigen::Map<Matrix> packs(at(row).gram.data(0), kPackSize, triangle(rank_));
    return unpack_triangle(packs.row(row % kPackSize), rank_);
  }

 private:
  Index rank_;
  Matrix numbers_;
};

Matrix with_mean(const Matrix& loadings, const Vector& mean) {
  Matrix out = Matrix::Zero(padded(mean.size()), loadings.cols() + 1);
  out.topRows(mean.size()) << loadings, mean;
  return out;
}

void solve_all(StoredSystems& systems, const Model& model, Team& team, Posterior& out) {
  const Index rows = model.row_variance.size();
  team.for_each(divide_up(rows, kStrip), [&](Index s, int /*worker*/) {
    RowSolver solver(model.rank());
    for (Index i = s * kStrip; i < std::min(rows, (s + 1) * kStrip); i += kPackSize) {
      solver.solve(systems.at(i), &model.row_variance[i], i, out);
    }
  });
}

/// The E step, repeated with the update of the unknown variances if there are any.
Posterior infer(Cells& cells, const RowLevels& levels, const Components& fitted, Model& model) {
  const Index n = cells.size(kRows);
  const auto unknown = fitted.row_variance.isNaN();
  model.row_variance.head(n) = unknown.select(fitted.row_centre, fitted.row_variance);
  Posterior posterior(n, model.rank());
  if (!unknown.any()) {
    expect(cells, model, {}, posterior);
    return posterior;
  }
  StoredSystems systems(cells, model.factors, model.column_variance.inverse());
  const VariancePrior prior = row_prior(levels, fitted.row_centre, fitted.row_strength, 0);
  const Array counts = levels.pool(cells.mask().counts(kRows));
  solve_all(systems, model, cells.team(), posterior);
  Array updated(n);
  for (int step = 0; step < kVarianceSteps; ++step) {
    const Array expected = posterior.residual + model.row_variance * posterior.absorbed;
    levels.spread(prior.mode(levels.pool(expected), counts), updated);
    model.row_variance.head(n) = unknown.select(updated, fitted.row_variance);
    solve_all(systems, model, cells.team(), posterior);
  }
  return posterior;
}

/// With B = U'U over the observed columns and s the signal: score = U' r + (I - B) s.
void complete_scores(const RowSystems& in, Index first, Scores& out) {
  const Index k = out.signal.cols();
  const Packs signal = eight_rows(out.signal, first);
  for (Index i = 0; i < k; ++i) {
    Pack score = in.right[i] + signal[i];
    for (Index j = 0; j < k; ++j) {
      score = score - in.gram[j < i ? triangle(i, j) : triangle(j, i)] * signal[j];
    }
    eight_rows(out.projected, first).set(i, score);
  }
}

// The error is U' (residual) plus the error of the signal, which are uncorrelated. With S the
// signal's posterior covariance, its variance is v U' psi U - B S B + S.
Matrix standard_errors(Cells& cells, const Components& fitted, const Model& model,
                       const Posterior& posterior) {
  const Index k = model.rank();
  const Matrix axes = with_mean(fitted.rotation, fitted.mean);
  StoredSystems seen(cells, axes, Array::Ones(axes.rows()));
  StoredSystems noise(cells, axes, model.column_variance);
  Matrix error(cells.size(kRows), k);
  cells.team().for_each(divide_up(error.rows(), kStrip), [&](Index s, int /*worker*/) {
    for (Index i = s * kStrip; i < std::min(error.rows(), (s + 1) * kStrip); ++i) {
      const Matrix spread = fitted.theta.asDiagonal() *
                            unpack_triangle(posterior.covariance.row(i), k) *
                            fitted.theta.asDiagonal();
      const Matrix b = seen.gram(i);
      const Vector variance = model.row_variance[i] * noise.gram(i).diagonal() + spread.diagonal() -
                              product(b, spread).cwiseProduct(b).rowwise().sum();
      error.row(i) = variance.cwiseMax(0.0).cwiseSqrt();
    }
  });
  return error;
}

}  // namespace

Scores score_rows(Cells& cells, const RowLevels& levels, const Components& fitted,
                  bool want_error) {
  const Index n = cells.size(kRows);
  const Index d = cells.size(kColumns);
  Model model{with_mean(fitted.rotation * fitted.theta.asDiagonal(), fitted.mean),
              Array::Ones(padded(n)), Array::Ones(padded(d))};
  model.column_variance.head(d) = fitted.column_variance;
  const Posterior posterior = infer(cells, levels, fitted, model);

  Scores out;
  out.log_likelihood = log_likelihood(cells, model, posterior);
  out.row_variance = model.row_variance.head(n);
  out.signal = posterior.mean * fitted.theta.asDiagonal();
  out.projected.resizeLike(out.signal);
  model.factors.topLeftCorner(d, model.rank()) = fitted.rotation;
  for_row_systems(cells, model.factors, Array::Ones(padded(d)), Array::Zero(padded(n)), [&] {
    return [&](Index first, const RowSystems& systems) { complete_scores(systems, first, out); };
  });
  out.signal.conservativeResize(n, Eigen::NoChange);
  out.projected.conservativeResize(n, Eigen::NoChange);
  if (want_error) out.error = standard_errors(cells, fitted, model, posterior);
  return out;
}

Scores score_training_rows(Cells& cells, const RowLevels& levels, const Fit& fit) {
  const Components& found = fit.components;
  if (fit.closed_form) {
    return {cells.times(kRows, found.rotation), {}, {}, found.row_variance, fit.trace.objective[0]};
  }
  if (levels.kind() != RowNoise::row) return score_rows(cells, levels, found, false);
  Components unknown = found;
  unknown.row_variance.setConstant(kNaN);
  return score_rows(cells, levels, unknown, false);
}

}  // namespace hetpca
