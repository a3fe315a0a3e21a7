#include "core/counts/table.h"

#include "core/family/negative_binomial.h"

namespace hetpca {

CountTable::CountTable(const Dataset& dataset, const Standardised& columns,
                       const CellSetting& setting, Team& team)
    : data(dataset),
      fitted_columns(columns.columns),
      cells(data.source->lay_out(columns, Walk::cells, team), team),
      nonzeros(cells.is_streamed() ? nullptr : std::make_shared<const Nonzeros>(cells)),
      is_count(size(kColumns)),
      design(Matrix::Ones(size(kRows), 1 + data.covariates.cols())),
      weight(data.relative_weights().head(size(kRows))),
      robust(setting.robust) {
  if (data.covariates.cols() > 0) design.rightCols(data.covariates.cols()) = data.covariates;
  for (Index j = 0; j < size(kColumns); ++j)
    is_count[j] = &setting.family_of(fitted_columns[j]) == &kCount ? 1 : 0;
  data.dependence = data.dependence.among(kColumns, fitted_columns);
}

Array CountTable::first_depths() const {
  if (fits_depth()) return Array::Zero(size(kRows));
  return Eigen::Map<const Array>(data.offset.data(), size(kRows));
}

SweepSums CountTable::run(const Sweep& sweep, Team& team) const {
  return nonzeros ? run_sweep(sweep, *nonzeros, team) : sweep_file(sweep, cells.on(team));
}

RowCurvature::RowCurvature(const CountTable& table, const CountState& state,
                           const Array& column_weight)
    : centre(Vector::Zero(state.rank())), loadings(state.loadings()), second(loadings) {
  if (state.rank() == 0) return;
  const Vector weight = column_weight;
  const Vector of_counts = column_weight * table.is_count;
  if (table.fits_depth()) centre = cross_product(loadings, of_counts) / of_counts.sum();
  loadings -= product(table.is_count.matrix(), centre.transpose());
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

Sweep make_sweep(const CountTable& table, const CountState& state, const RowCurvature& rows,
                 Sweep::Purpose purpose) {
  const Index n = table.size(kRows);
  const Index k = state.rank();
  const Index p = table.design.cols();
  const RecordFields at{k, p};
  Sweep out{purpose, at, table.fits_depth(), table.robust,
            most_dispersion_square(static_cast<double>(n))};
  const auto units = [&](Side side) {
    return Vector::NullaryExpr(table.size(side), [&, side](Index line) {
      return static_cast<double>(table.data.dependence.unit(side, line));
    });
  };
  Matrix& by_row = out.records[kRows] = Matrix(n, at.row_extra());
  by_row.col(0) = state.log_depth.matrix() + product(state.scores, rows.centre);
  by_row.middleCols(1, k) = product(state.scores, rows.basis);
  by_row.middleCols(1 + k, p) = table.design;
  by_row.col(at.information()) = state.information[kRows];
  by_row.col(at.total()) = state.total[kRows];
  by_row.col(at.weight()) = table.weight;
  by_row.col(at.row_unit()) = units(kRows);

  Matrix& by_column = out.records[kColumns] = Matrix::Ones(table.size(kColumns), at.column_extra());
  by_column.col(0) = by_column.col(at.is_count()) = table.is_count;
  by_column.col(at.column_unit()) = units(kColumns);
  by_column.middleCols(1 + k, p) = state.columns.rightCols(p);
  by_column.col(at.dispersion()) = state.dispersion;
  by_column.col(at.design_variance()) = static_cast<double>(p) / state.total[kColumns];
  out.basis_and_scales.resize(k, k + 2);
  if (k == 0) return out;
  by_column.middleCols(1, k) = rows.loadings;
  by_column.middleCols(at.second(), k) = rows.second;
  by_column.middleCols(at.variance(), k) = state.covariance.entries;
  by_column.col(at.share()) =
      product(rows.second, (static_cast<double>(k) * rows.curvature).inverse().matrix());
  out.basis_and_scales << cross_product(state.covariance.basis, rows.basis),
      rows.curvature.matrix(), rows.loadings.cwiseAbs2().colwise().mean().transpose();
  return out;
}

void read_rows(const Matrix& results, const RowCurvature& rows, CountState& state) {
  const Index k = state.rank();
  state.scores = cross_product(results.middleRows(1, k), rows.basis.transpose());
  state.log_depth = results.row(0).transpose() - product(state.scores, rows.centre);
  state.information[kRows] = results.row(k + 1);
  state.total[kRows] = results.row(k + 2);
}

void set_extra(Sweep& sweep, Side side, const MatrixRef& vectors) {
  const Index first = side == kRows ? sweep.fields.row_extra() : sweep.fields.column_extra();
  Matrix& records = sweep.records[side];
  records.conservativeResize(Eigen::NoChange, first + vectors.cols());
  records.rightCols(vectors.cols()) = vectors;
}

}  // namespace hetpca
