#include "core/simulate/reduced.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numeric/vectors.h"

// The data are X = H Z, for the rows' noise levels H, except in the planted columns. Column j has
// the image y_j = X v_j, and T = Y'Y. Each H y_j gives a direction q among the rows, and Z'q a new
// column. With one group, the directions are the coordinates themselves.
namespace hetpca {
namespace {

/// Few trials converge in fewer steps.
constexpr Index kFirstLook = 6;

/// Direction b has at most (b + 1 + lag) * groups coordinates, and zeros after them.
HETPCA_INLINE void remove_directions(const double* basis, Index stride, Index vectors, Index lag,
                                     Index groups, double* x) {
  for (Index b = round_up(vectors, 4); b > 0; b -= 4) {
    remove_four(basis + (b - 4) * stride, stride, x, round_up((b + lag) * groups, 4));
  }
}

/// out = a * b, entry by entry; returns |out|^2.
HETPCA_INLINE double multiply(const double* a, const double* b, double* out, Index count) {
  Double4 sum{};
  for (Index i = 0; i < count; i += 4) {
    const Double4 value = *lanes(a + i) * *lanes(b + i);
    *lanes(out + i) = value;
    sum += value * value;
  }
  return total(sum);
}

/// Copies the rows of a table to a new size.
void regrow(std::vector<double>& table, Index stride, Index new_stride, Index new_rows) {
  std::vector<double> grown(new_stride * new_rows);
  for (Index b = 0; stride > 0 && b < static_cast<Index>(table.size()) / stride; ++b) {
    std::copy_n(&table[b * stride], stride, &grown[b * new_stride]);
  }
  table.swap(grown);
}

}  // namespace

// Makes room for one more column. Directions are removed four at a time, so vectors are padded.
void ReducedSampler::reserve() {
  const Index needed = columns_ + width_ + 8;
  if (needed * groups_ <= stride_) return;
  const Index capacity = round_up(needed * 3 / 2, 4);
  const Index wider = capacity * groups_;
  if (groups_ > 1) regrow(basis_, stride_, wider, capacity);
  regrow(images_, stride_, wider, width_ + 1);
  remainder_.resize(wider);
  level_.resize(wider);
  for (Index i = groups_; i < wider; ++i) level_[i] = level_[i - groups_];
  stride_ = wider;
}

// The next column's standard normal vector in R^n, from coordinate `from` on.
double* ReducedSampler::draw_noise(Index from, Stream& stream) {
  reserve();
  double* xi = image(columns_);
  const Index known = columns_ * groups_;
  for (Index i = from * groups_; i < known; ++i) xi[i] = stream.normal();
  for (Index l = 0; l < groups_; ++l) {
    const double unseen = rows_[l] - static_cast<double>(columns_);
    xi[known + l] = stream.chi(unseen);
    if (unseen >= 0) continue;
    for (auto t = static_cast<Index>(rows_[l]); t < columns_; ++t) xi[t * groups_ + l] = 0;
  }
  if (groups_ > 1) std::fill_n(xi + known + groups_, (width_ + 6) * groups_, 0.0);
  return xi;
}

// The newest image's row of T. It is orthogonal to the images before `oldest`.
void ReducedSampler::record_image(Index oldest, Index from) {
  double* row = projected_.append();
  const double* y = image(columns_) + from;
  vectorised([&] {
    for (Index j = oldest; j <= columns_; ++j) {
      row[columns_ - j] = dot(image(j) + from, y, (j + 1) * groups_ - from);
    }
  });
  ++columns_;
}

// Draws the planted columns, strongest first. False if the data are all zero.
bool ReducedSampler::begin(const Scenario& scenario, Index weighting, Stream& stream) {
  const auto spread = [&](Index l, double theta) {
    return std::sqrt(scenario.weight(l, weighting)) * std::hypot(scenario.sigma[l], theta);
  };
  entering_.clear();
  rows_.clear();
  unit_ = 0;
  for (Index l = 0; l < scenario.rows.size(); ++l) {
    if (scenario.rows[l] == 0 || scenario.weight(l, weighting) == 0) continue;
    entering_.push_back(l);
    rows_.push_back(scenario.rows[l]);
    unit_ = std::max(unit_, spread(l, scenario.theta[order_[0]]));
  }
  if (unit_ == 0) return false;
  if (groups_ != static_cast<Index>(rows_.size()) || width_ != scenario.theta.size()) stride_ = 0;
  groups_ = static_cast<Index>(rows_.size());
  width_ = scenario.theta.size();
  columns_ = directions_ = 0;
  reserve();
  for (Index l = 0; l < groups_; ++l) level_[l] = spread(entering_[l], 0) / unit_;
  for (Index i = groups_; i < stride_; ++i) level_[i] = level_[i - groups_];
  projected_.reset(width_);
  for (const Index c : order_) {
    double* y = draw_noise(0, stream);
    for (Index l = 0; l < groups_; ++l) {
      const double scale = spread(entering_[l], scenario.theta[c]) / unit_;
      for (Index t = 0; t <= columns_; ++t) y[t * groups_ + l] *= scale;
    }
    record_image(0, 0);
  }
  return true;
}

// q = H y less its projection on the earlier directions, at unit length. False if nothing is left.
bool ReducedSampler::add_direction(Index column) {
  if (groups_ == 1) {
    if (level_[0] == 0 || static_cast<double>(directions_) >= rows_[0]) return false;
    ++directions_;
    return true;
  }
  const Index lag = column - directions_;
  const Index length = round_up((column + 4) * groups_, 4);
  double* a = remainder_.data();
  double before = 0;
  double left = 0;
  vectorised([&] {
    before = multiply(level_.data(), image(column), a, length);
    double previous = before;
    // The image was built on this direction, which holds most of what is to be removed.
    if (column >= width_) {
      const double* parent = &basis_[(column - width_) * stride_];
      const Index span = (column - width_ + 1 + lag) * groups_;
      const double along = dot(parent, a, span);
      add_scaled(-along, parent, a, span);
      previous -= along * along;
    }
    for (int pass = 0; pass < 3; ++pass) {
      remove_directions(basis_.data(), stride_, directions_, lag, groups_, a);
      left = dot(a, a, length);
      if (left > 0.1 * previous) break;
      previous = left;
    }
  });
  if (left <= 1e-20 * before) return false;
  for (Index b = directions_; directions_ % 4 == 0 && b < directions_ + 4; ++b) {
    std::fill_n(&basis_[b * stride_], round_up((directions_ + 4 + width_) * groups_, 4), 0.0);
  }
  double* q = &basis_[directions_++ * stride_];
  vectorised([&] { add_scaled(1 / std::sqrt(left), a, q, (column + 1) * groups_); });
  return true;
}

// y = H (r q + xi less its projection on all directions), for the newest direction q.
void ReducedSampler::add_image(double radius, Stream& stream) {
  const Index newest = directions_ - 1;
  double* y = draw_noise(groups_ == 1 ? directions_ : 0, stream);
  if (groups_ == 1) {
    y[newest] = radius;
    for (Index t = newest; t <= columns_; ++t) y[t] *= level_[0];
    return;
  }
  vectorised([&] {
    remove_directions(basis_.data(), stride_, directions_, width_ - 1, groups_, y);
    add_scaled(radius, &basis_[newest * stride_], y, columns_ * groups_);
    multiply(level_.data(), y, y, round_up((columns_ + 1) * groups_, 4));
  });
}

// The worst of the residuals, over what is allowed. Places before `first` are not reported, but
// must have settled for the later ones to be in their places.
double ReducedSampler::excess(double d, Index first, Index wanted) const {
  double worst = 0;
  for (Index place = wanted; place-- > 0;) {
    if (projected_.value(place) == 0) continue;
    const double share = square(projected_.entry(place, std::max(place, first)));
    const double allowed = resolution_.tolerance / std::sqrt(d) * projected_.value(place);
    const double residual = projected_.residual(place);
    // Until the residual is small, a neighbour may still pass its recovery on.
    const bool is_lost =
        share < resolution_.negligible && residual < 0.01 * projected_.value(place);
    if (!is_lost) worst = std::max(worst, residual / allowed);
  }
  return worst;
}

void ReducedSampler::iterate(double d, Index first, Index wanted, Stream& stream,
                             Monitor& monitor) {
  const Index most = resolution_.steps * width_;
  Index look = kFirstLook * width_;
  for (Index done = 1;; ++done) {
    const double unreached = d - static_cast<double>(columns_);
    if (unreached > 0 && add_direction(done - 1)) {
      add_image(stream.chi(unreached), stream);
      record_image(done - 1, groups_ == 1 ? done - 1 : 0);
    }
    const Index length = groups_ == 1 ? width_ : done * groups_;
    work_ += static_cast<double>(700 + length * (groups_ == 1 ? 60 : 40 + done));
    if (length > 256) monitor.check();
    const bool last = done == columns_ || done == most;
    if (!last && done < look) continue;
    projected_.solve(done, wanted);
    work_ += static_cast<double>(done * wanted * (150 + 30 * width_ * width_));
    const double worst = last ? 0 : excess(d, first, wanted);
    if (worst <= 1) return;
    // The residual falls geometrically, from about 1.
    const double fallen = std::max(std::log(std::sqrt(d) / resolution_.tolerance / worst), 0.1);
    const double more = std::min(std::log(worst) / fallen, 0.7);
    look = done + width_ + static_cast<Index>(more * static_cast<double>(done));
  }
}

const std::vector<Outcome>& ReducedSampler::run(const Scenario& scenario, Stream& stream,
                                                Monitor& monitor, std::optional<Index> only) {
  order_by_strength(scenario.theta, order_);
  outcomes_.assign(order_.size(), {0, 0});
  const Index start = only ? std::find(order_.begin(), order_.end(), *only) - order_.begin() : 0;
  const Index end = only ? start + 1 : scenario.theta.size();
  for (Index first = start, last = start + 1; first < end; first = last++) {
    const auto weight = scenario.weight.col(order_[first]);
    while (last < end && scenario.weight.col(order_[last]) == weight) ++last;
    work_ += 3000;
    if (!begin(scenario, order_[first], stream)) continue;
    iterate(scenario.d, first, last, stream, monitor);
    const double rank = std::accumulate(rows_.begin(), rows_.end(), 0.0);
    for (Index place = first; place < last && static_cast<double>(place) < rank; ++place) {
      double cosine = scenario.cosines.size() == 0 ? projected_.entry(place, place) : 0;
      for (Index j = 0; j < scenario.cosines.cols(); ++j) {
        cosine += scenario.cosines(place, j) * projected_.entry(place, j);
      }
      outcomes_[order_[place]] = {std::min(1.0, square(cosine)),
                                  projected_.value(place) / scenario.rows.sum() * unit_ * unit_};
    }
  }
  return outcomes_;
}

}  // namespace hetpca
