#include "core/counts/batch.h"

#include <cstring>

#include "core/random/stream.h"

namespace hetpca {
namespace {

/// A tile's few arrays stay in the first cache.
constexpr Index kTileColumns = 48;
/// Conjugate gradients in each Newton step of a row.
constexpr int kConjugateSteps = 2;
/// A row is at rest when no score moves by more than this.
constexpr float kAtRest = 3e-5F;
/// A row counts as having this much more than its counts, so that its depth is never 0.
constexpr float kLeastTotal = 0.01F;
/// A row whose residuals have a larger mean square than this is scaled down to it.
constexpr float kLoudestRow = 2;

Index padded_width(Index count) { return count == 0 ? 0 : round_up(count, kWidest); }

Index extra_vectors(const Sweep& sweep, Side side) {
  const RecordFields fields = sweep.fields;
  return sweep.records[side].cols() - (side == kRows ? fields.row_extra() : fields.column_extra());
}

/// A tile's cells, as the factor that the rows' records are summed by.
Scalars cells_of(const float* tile, Index columns) {
  return {tile, columns, kBatchRows, kBatchRows, 1};
}

}  // namespace

ColumnRecords::ColumnRecords(const Sweep& sweep) : width(sweep.records[kColumns].cols()) {
  const Matrix& from = sweep.records[kColumns];
  const auto singles = [](const auto& values) {
    std::vector<float> out(values.size());
    Eigen::Map<Eigen::MatrixXf>(out.data(), values.rows(), values.cols()) =
        values.template cast<float>();
    return out;
  };
  numbers = singles(from.transpose());
  dispersion = singles(from.col(sweep.fields.dispersion()));
  is_count = singles(from.col(sweep.fields.is_count()));
  poisson_dispersion = singles((1 - from.col(sweep.fields.is_count()).array()) *
                               from.col(sweep.fields.dispersion()).array());
  design_variance = singles(from.col(sweep.fields.design_variance()));
  for (Index j = 0; j < from.rows() && sweep.flip_key > 0; ++j) {
    const auto unit = static_cast<std::uint64_t>(from(j, sweep.fields.column_unit()));
    bits.push_back(static_cast<std::uint32_t>(hashed_bits(sweep.flip_key, unit, kColumns)));
  }
}

std::vector<Index> ColumnTotals::parts_of(const Sweep& sweep) {
  const Index unknowns = sweep.fields.mean() - 1;
  if (sweep.purpose == Sweep::Purpose::score) return {};
  if (sweep.purpose == Sweep::Purpose::residuals) {
    return {std::max(extra_vectors(sweep, kRows), extra_vectors(sweep, kColumns)), 1};
  }
  return {unknowns, sweep.fields.rank + 2, 2,
          sweep.purpose == Sweep::Purpose::curvature ? triangle(unknowns) : 0};
}

ColumnTotals::ColumnTotals(const Sweep& sweep, Index columns) : used_(parts_of(sweep)) {
  const std::size_t unpadded = sweep.purpose == Sweep::Purpose::residuals ? 1 : 2;
  for (const Index used : used_) {
    widths_.push_back(widths_.size() == unpadded ? used : padded_width(used));
    parts_.emplace_back(columns * widths_.back());
  }
}

void ColumnTotals::add_to(Range columns, Matrix& out) const {
  Index first = 0;
  for (std::size_t part = 0; part < parts_.size(); first += used_[part++]) {
    const Eigen::Map<const Eigen::MatrixXf> sums(parts_[part].data(), widths_[part], out.cols());
    out.block(first, columns.first, used_[part], columns.count) +=
        sums.block(0, columns.first, used_[part], columns.count).cast<double>();
  }
}

RowBatch::RowBatch(const Sweep& sweep, const ColumnRecords& columns, const Nonzeros& cells)
    : sweep_(sweep),
      fields_(sweep.fields),
      columns_(columns),
      cells_(cells),
      rank_(fields_.rank),
      fits_depth_(sweep.fits_depth),
      shared_(sweep.basis_and_scales.cast<float>()),
      records_(kBatchRows, sweep.records[kRows].cols()),
      halves_(kBatchRows, 2 * rank_),
      counts_(cells.columns() * kBatchRows),
      cell_weights_(cells.columns() * kBatchRows),
      mean_(kTileColumns * kBatchRows),
      half_variance_(kTileColumns * kBatchRows),
      slope_(kTileColumns * kBatchRows) {}

template <class Visit>
void RowBatch::for_each_tile(const Visit& visit) {
  for (Index first = 0; first < cells_.columns(); first += kTileColumns) {
    const Range some{first, std::min(kTileColumns, cells_.columns() - first)};
    multiply(columns_.fields(some, {0, fields_.mean()}), records_.data(), kBatchRows, mean_.data());
    multiply(columns_.fields(some, {fields_.second(), 2 * rank_}), halves_.data(), kBatchRows,
             half_variance_.data());
    CountTile tile{some.count,
                   counts_.data() + first * kBatchRows,
                   mean_.data(),
                   half_variance_.data(),
                   &columns_.dispersion[first],
                   &columns_.is_count[first]};
    alignas(64) float tamed[kTileColumns * kBatchRows];
    if (sweep_.is_robust) {
      with_singles([&](auto s) { tamed_counts<decltype(s)>(tile, tamed); });
      tile.counts = tamed;
    }
    visit(some, tile);
  }
}

void RowBatch::load(Index batch) {
  rows_ = cells_.rows_of(batch);
  cells_.unpack(batch, counts_.data());
  records_.setZero();
  records_.topRows(rows_.count) =
      sweep_.records[kRows].middleRows(rows_.first, rows_.count).cast<float>();
  set_variances();
}

void RowBatch::set_variances() {
  for (Index c = 0; c < rank_; ++c)
    halves_.col(c) = 0.5F / (1 + shared_(c, rank_) * records_.col(fields_.information()));
  if (rank_ == 0) return;
  multiply({shared_.data(), rank_, rank_, 1, rank_}, &records_(0, 1), kBatchRows,
           &halves_(0, rank_));
  halves_.rightCols(rank_) *= 0.5F * halves_.rightCols(rank_);
}

void RowBatch::weigh(bool as_poisson) {
  slopes_.setZero(kBatchRows, rank_ + 1);
  weights_.setZero(kBatchRows, rank_ + 2);
  for_each_tile([&](Range some, CountTile tile) {
    float* weight = cell_weights_.data() + some.first * kBatchRows;
    if (as_poisson) tile.dispersion = &columns_.poisson_dispersion[some.first];
    with_singles([&](auto s) { derivatives<decltype(s)>(tile, slope_.data(), weight); });
    multiply_add(columns_.fields(some, {0, rank_ + 1}).transposed(), slope_.data(), kBatchRows,
                 slopes_.data());
    multiply_add(columns_.fields(some, {fields_.variance(), rank_ + 2}).transposed(), weight,
                 kBatchRows, weights_.data());
  });
  slopes_.col(0) += kLeastTotal * (weights_.col(rank_ + 1) > 0).cast<float>();
  weights_.col(rank_ + 1) += kLeastTotal;
}

// The scores raise v, by z' D z for the column's covariance D. This is the sum of w D z.
RowBatch::ByRow RowBatch::columns_penalty(const ByRow& scores) const {
  const Scalars turn{shared_.data(), rank_, rank_, 1, rank_};
  ByRow turned(kBatchRows, rank_);
  ByRow out(kBatchRows, rank_);
  multiply(turn, scores.data(), kBatchRows, turned.data());
  turned *= weights_.leftCols(rank_);
  multiply(turn.transposed(), turned.data(), kBatchRows, out.data());
  return out;
}

RowBatch::ByRow RowBatch::gradient() const {
  const ByRow scores = records_.middleCols(1, rank_);
  ByRow out = slopes_;
  out.rightCols(rank_) -= scores + columns_penalty(scores);
  return out;
}

RowBatch::ByRow RowBatch::curvature_times(const ByRow& direction) {
  ByRow out = ByRow::Zero(kBatchRows, rank_ + 1);
  for (Index first = 0; first < cells_.columns(); first += kTileColumns) {
    const Range some{first, std::min(kTileColumns, cells_.columns() - first)};
    const Scalars loadings = columns_.fields(some, {0, rank_ + 1});
    float* change = mean_.data();
    const float* weight = cell_weights_.data() + first * kBatchRows;
    multiply(loadings, direction.data(), kBatchRows, change);
    with_singles([=](auto singles) {
      using S = decltype(singles);
      for (Index at = 0; at < some.count * kBatchRows; at += S::kCount)
        *S::at(change + at) *= *S::at(weight + at);
    });
    multiply_add(loadings.transposed(), change, kBatchRows, out.data());
  }
  const ByRow scores = direction.rightCols(rank_);
  out.col(0) += kLeastTotal * direction.col(0);
  out.rightCols(rank_) += scores + columns_penalty(scores);
  return out;
}

// Newton's step, by conjugate gradients with the mean row's curvature as their preconditioner. It
// is cut to move the row's predictions by at most 1, in the root mean square. Gives its length.
RowBatch::PerRow RowBatch::step(const PerRow& is_moving) {
  weigh(false);
  const PerRow total = weights_.col(rank_ + 1);
  const PerRow information = weights_.col(rank_).max(1e-10F);
  ByRow inverse(kBatchRows, rank_ + 1);
  inverse.col(0) = (fits_depth_ ? 1.0F : 0.0F) / total;
  for (Index c = 0; c < rank_; ++c) inverse.col(c + 1) = 1 / (1 + shared_(c, rank_) * information);
  ByRow residual = gradient();
  ByRow direction = inverse * residual;
  ByRow move = rank_ == 0 ? direction : ByRow::Zero(kBatchRows, rank_ + 1);
  PerRow size = (direction * residual).rowwise().sum();
  PerRow gain = PerRow::Zero();
  for (int done = 0; done < std::min<Index>(kConjugateSteps, rank_ == 0 ? 0 : rank_ + 1); ++done) {
    const ByRow image = curvature_times(direction);
    const PerRow length = size / (direction * image).rowwise().sum().max(1e-30F);
    move += direction.colwise() * length;
    residual -= image.colwise() * length;
    gain += length * size;
    const PerRow next = (inverse * residual.square()).rowwise().sum();
    direction = inverse * residual + direction.colwise() * PerRow(next / size.max(1e-30F));
    size = next;
  }
  PerRow reach = move.col(0).square();
  for (Index c = 0; c < rank_; ++c) reach += shared_(c, rank_ + 1) * move.col(c + 1).square();
  const PerRow share = is_moving / reach.max(gain / (total + 1)).max(1.0F).sqrt();
  records_.leftCols(rank_ + 1) += move.colwise() * share;
  // More information lowers v, and so the weights. A whole step could swing.
  auto held = records_.col(fields_.information());
  const PerRow growth = (information / held.max(1e-10F)).sqrt();
  held = (is_moving > 0).select(information / growth.sqrt(), held);
  records_.col(fields_.total()) = (is_moving > 0).select(total, records_.col(fields_.total()));
  set_variances();
  return move.abs().rowwise().maxCoeff().max(0.01F * (growth - 1).abs());
}

// A row that rests is left alone, so that its result does not depend on its neighbours.
void RowBatch::move_rows() {
  if (sweep_.resets_depth && fits_depth_) {
    weigh(true);
    records_.col(0) += (1 + slopes_.col(0) / weights_.col(rank_ + 1)).max(1e-6F).log();
  }
  PerRow is_moving = PerRow::Zero();
  is_moving.head(rows_.count) = 1;
  const auto steps = sweep_.steps;
  for (int done = 0; done < steps && is_moving.sum() > 0; ++done) {
    is_moving = (step(is_moving) > kAtRest).select(is_moving, 0);
  }
}

// The kernel's vectors then run along a row's record.
const float* RowBatch::by_row(const ByRow& records, Index slot) {
  const Index width = padded_width(records.cols());
  turned_[slot] = SingleStore(kBatchRows * width);
  Eigen::Map<Eigen::ArrayXXf>(turned_[slot].data(), width, kBatchRows).topRows(records.cols()) =
      records.transpose();
  return turned_[slot].data();
}

void RowBatch::sum_for_columns(ColumnTotals& totals) {
  const Index unknowns = fields_.mean() - 1;
  const PerRow weight = records_.col(fields_.weight());
  const auto vectors = records_.middleCols(1, unknowns);
  const ByRow weighted = vectors.colwise() * weight;
  ByRow spreads(kBatchRows, rank_ + 2);
  spreads.leftCols(rank_) = 2 * halves_.leftCols(rank_);
  spreads.col(rank_) =
      (spreads.leftCols(rank_) + vectors.leftCols(rank_).square()).rowwise().sum() /
      static_cast<float>(std::max<Index>(rank_, 1));
  spreads.col(rank_ + 1) = 1;
  ByRow pairs(kBatchRows, totals.width(3) > 0 ? triangle(unknowns) : 0);
  for (Index a = 0; a < unknowns && pairs.cols() > 0; ++a)
    pairs.middleCols(triangle(a), a + 1) = vectors.leftCols(a + 1).colwise() * weighted.col(a);
  const float* for_slopes = by_row(weighted, 0);
  const float* for_weights = by_row(spreads.colwise() * weight, 1);
  const float* for_curvature = by_row(pairs, 2);
  const PerRow depth_variance =
      (fits_depth_ ? 1.0F : 0.0F) / records_.col(fields_.total()).max(kLeastTotal);
  for_each_tile([&](Range some, const CountTile& tile) {
    float* cell_weight = cell_weights_.data();
    const DispersionInput in{weight.data(), depth_variance.data(),
                             &columns_.design_variance[some.first],
                             static_cast<float>(sweep_.squared_residual_cap)};
    with_singles([&](auto s) {
      derivatives_and_dispersion<decltype(s)>(tile, in, slope_.data(), cell_weight,
                                              totals.at(2, some.first));
    });
    const auto add = [&](const float* cells, const float* records, Index part) {
      multiply_add(cells_of(cells, some.count), records, totals.width(part),
                   totals.at(part, some.first));
    };
    add(slope_.data(), for_slopes, 0);
    add(cell_weight, for_weights, 1);
    add(cell_weight, for_curvature, 3);
  });
}

void RowBatch::sum_residuals(ColumnTotals& totals) {
  const Index d = cells_.columns();
  float* residuals = cell_weights_.data();
  PerRow squares = PerRow::Zero();
  for_each_tile([&](Range some, const CountTile& tile) {
    with_singles([&](auto s) {
      tempered_residuals<decltype(s)>(tile, residuals + some.first * kBatchRows, squares.data());
    });
  });
  const PerRow factor =
      (records_.col(fields_.weight()) / (squares / (kLoudestRow * static_cast<float>(d))).max(1.0F))
          .sqrt();
  alignas(64) float row_bits[kBatchRows] = {};
  const auto key = sweep_.flip_key;
  for (Index i = 0; i < rows_.count; ++i) {
    const auto unit =
        static_cast<std::uint64_t>(sweep_.records[kRows](rows_.first + i, fields_.row_unit()));
    const auto bits = static_cast<std::uint32_t>(hashed_bits(key, unit, kRows));
    std::memcpy(&row_bits[i], &bits, sizeof bits);
  }
  with_singles([&](auto s) {
    scale_and_flip<decltype(s)>(d, factor.data(), row_bits,
                                key > 0 ? columns_.bits.data() : nullptr, residuals,
                                totals.at(1, 0));
  });
  const Index given = extra_vectors(sweep_, kRows);
  const Index count = extra_vectors(sweep_, kColumns);
  ByRow image = ByRow::Zero(kBatchRows, std::max(given, count));
  image.leftCols(given) = records_.rightCols(given);
  multiply_add(columns_.fields({0, d}, {fields_.column_extra(), count}).transposed(), residuals,
               kBatchRows, image.data());
  multiply_add(cells_of(residuals, d), by_row(image, 0), totals.width(0), totals.at(0, 0));
}

void RowBatch::report(Matrix& row_results) {
  auto out = row_results.middleCols(rows_.first, rows_.count);
  const auto write = [&](Index first, const auto& values) {
    out.middleRows(first, values.cols()) =
        values.topRows(rows_.count).transpose().template cast<double>();
  };
  write(0, records_.leftCols(rank_ + 1));
  write(rank_ + 1, records_.middleCols(fields_.information(), 2));
  Eigen::Array<double, kBatchRows, 1> density = Eigen::Array<double, kBatchRows, 1>::Zero();
  if (sweep_.wants_density) {
    for_each_tile([&](Range /*some*/, const CountTile& tile) {
      vectorised([&] { add_log_densities(tile, density.data()); });
    });
  }
  write(rank_ + 3, density);
  ByRow sums(kBatchRows, extra_vectors(sweep_, kColumns));
  if (sums.cols() == 0) return;
  weigh(false);
  multiply(
      columns_.fields({0, cells_.columns()}, {fields_.column_extra(), sums.cols()}).transposed(),
      cell_weights_.data(), kBatchRows, sums.data());
  write(rank_ + 4, sums);
}

void RowBatch::sweep(Index batch, ColumnTotals& totals, Matrix& row_results) {
  load(batch);
  if (sweep_.purpose == Sweep::Purpose::residuals) return sum_residuals(totals);
  move_rows();
  if (sweep_.purpose != Sweep::Purpose::score) sum_for_columns(totals);
  report(row_results);
}

}  // namespace hetpca
