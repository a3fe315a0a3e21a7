#include "core/counts/table.h"

#include "core/family/negative_binomial.h"

namespace hetpca {
namespace {

class RowsInMemory : public RowKeeper {
 public:
  explicit RowsInMemory(const CountTable& table) : table_(table) {}

  Matrix step(RowStep step) override { return rows_.step(step); }
  SweepSums sweep(RowStep step, Sweep sweep) override {
    return rows_.sweep(step, std::move(sweep),
                       [&](const Sweep& whole) { return table_.sweeper(whole, *table_.team); });
  }

 private:
  const CountTable& table_;
  KeptRows rows_;
};

}  // namespace

CountTable::CountTable(const Dataset& dataset, const std::vector<Index>& fitted, Team& threads,
                       bool is_robust)
    : data(dataset),
      columns(fitted),
      team(&threads),
      sweeper(data.source->sweeper(fitted)),
      design(Matrix::Ones(data.source->size(kRows), 1 + data.covariates.cols())),
      weight(data.relative_weights().head(design.rows())),
      robust(is_robust) {
  if (data.covariates.cols() > 0) design.rightCols(data.covariates.cols()) = data.covariates;
  if (sweeper) return;
  sweeper = [strips = std::make_shared<const CountStrips>(data.source->table(), fitted, threads)](
                const Sweep& sweep, Team& on) { return run_sweep(sweep, *strips, on); };
}

std::unique_ptr<RowKeeper> CountTable::row_keeper() const {
  std::unique_ptr<RowKeeper> own = data.source->row_keeper(columns);
  return own ? std::move(own) : std::make_unique<RowsInMemory>(*this);
}

RowCurvature::RowCurvature(const CountState& state, const Array& column_weight, bool fits_depth)
    : centre(Vector::Zero(state.rank())), loadings(state.loadings()), second(loadings) {
  if (state.rank() == 0) return;
  const Vector weight = column_weight;
  if (fits_depth) centre = cross_product(loadings, weight) / weight.sum();
  loadings.rowwise() -= centre.transpose();
  const Covariances& covariance = state.covariance;
  const Eigenpairs pairs =
      symmetric_eigen(cross_product(loadings, weight.asDiagonal() * loadings) +
                      covariance.matrix_of(cross_product(covariance.entries, weight)));
  basis = pairs.vectors;
  curvature = pairs.values;
  loadings = product(loadings, basis);
  second = loadings.cwiseAbs2() +
           product(covariance.entries, cross_product(covariance.basis, basis).cwiseAbs2());
}

Matrix RowCurvature::variances(const CountState& state) const {
  return (1 + product(state.information[kRows].matrix(), curvature.matrix().transpose()).array())
      .inverse();
}

Matrix RowCurvature::shared() const {
  Matrix out(centre.size(), centre.size() + 2);
  if (centre.size() > 0) out << basis, centre, curvature.matrix();
  return out;
}

Matrix row_records(const CountTable& table, const CountState& state) {
  const SweepFields at{state.rank(), table.design.cols()};
  Matrix out(table.size(kRows), at.row_extra());
  out.col(0) = state.log_depth;
  out.middleCols(1, at.rank) = state.scores;
  out.middleCols(1 + at.rank, at.design) = table.design;
  out.col(at.information()) = state.information[kRows];
  out.col(at.total()) = state.total[kRows];
  out.col(at.weight()) = table.weight;
  const std::vector<int>& subject = table.data.subject;
  for (Index i = 0; i < out.rows(); ++i)
    out(i, at.unit()) = static_cast<double>(subject.empty() ? i : subject[i]);
  return out;
}

Sweep sweep_of_columns(const CountTable& table, const CountState& state, const RowCurvature& rows,
                       Sweep::Task task) {
  const Index n = table.size(kRows);
  const Index k = state.rank();
  const Index p = table.design.cols();
  const SweepFields at{k, p};
  Sweep out{Array::Zero(Sweep::kSettings),
            {Matrix(), Matrix::Ones(table.size(kColumns), at.column_extra())},
            Matrix(k, k + 2)};
  out.settings[Sweep::kTask] = static_cast<int>(task);
  out.settings[Sweep::kRank] = static_cast<double>(k);
  out.settings[Sweep::kDesign] = static_cast<double>(p);
  out.settings[Sweep::kFitsDepth] = table.fits_depth() ? 1 : 0;
  out.settings[Sweep::kSteps] = 1;
  out.settings[Sweep::kIsRobust] = table.robust ? 1 : 0;
  out.settings[Sweep::kMostSquare] = most_dispersion_square(static_cast<double>(n));

  Matrix& by_column = out.records[kColumns];
  by_column.middleCols(1 + k, p) = state.columns.rightCols(p);
  by_column.col(at.dispersion()) = state.dispersion;
  by_column.col(at.design_variance()) = static_cast<double>(p) / state.total[kColumns];
  if (k == 0) return out;
  by_column.middleCols(1, k) = rows.loadings;
  by_column.middleCols(at.second(), k) = rows.second;
  by_column.middleCols(at.variance(), k) = state.covariance.entries;
  by_column.col(at.share()) =
      product(rows.second, (static_cast<double>(k) * rows.curvature).inverse().matrix());
  out.shared << cross_product(state.covariance.basis, rows.basis), rows.curvature.matrix(),
      rows.loadings.cwiseAbs2().colwise().mean().transpose();
  return out;
}

Sweep make_sweep(const CountTable& table, const CountState& state, const RowCurvature& rows,
                 Sweep::Task task) {
  Sweep out = sweep_of_columns(table, state, rows, task);
  out.records[kRows] = row_records(table, state);
  change_row_basis(rows.shared(), false, out.records[kRows]);
  return out;
}

void read_rows(const Matrix& results, const RowCurvature& rows, CountState& state) {
  const Index k = state.rank();
  state.scores = cross_product(results.middleRows(1, k), rows.basis.transpose());
  state.log_depth = results.row(0).transpose() - product(state.scores, rows.centre);
  state.information[kRows] = results.row(k + 1);
  state.total[kRows] = results.row(k + 2);
  state.total_norm = results.row(k + 2).norm();
}

void set_extra(Sweep& sweep, Side side, const MatrixRef& vectors) {
  const Index first = side == kRows ? sweep.fields().row_extra() : sweep.fields().column_extra();
  Matrix& records = sweep.records[side];
  records.conservativeResize(Eigen::NoChange, first + vectors.cols());
  records.rightCols(vectors.cols()) = vectors;
}

}  // namespace hetpca
