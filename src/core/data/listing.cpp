#include "core/data/listing.h"

#include <numeric>
#include <utility>

#include "core/numeric/vectors.h"

namespace hetpca {
namespace {

static_assert(kStrip <= 256, "a place in a strip is one byte");

/// Strips of rows are listed this many at a time, since each visit to a column has a cost.
constexpr Index kMostStripsListed = 16;

/// The shorter side's lines are listed in bands of this many, whose records stay in the cache while
/// several strips pass.
constexpr Index kBand = 1024;

/// The cells of a block, column by column.
struct Block {
  Block(Range rows, Range columns, const ListColumn& list) {
    for (Index j = columns.first; j < columns.end(); ++j) {
      list(j, rows, row, value);
      end.push_back(row.size());
    }
  }

  /// Calls visit(row, column within the block, value).
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t j = 0, cell = 0; j < end.size(); ++j) {
      for (; cell < end[j]; ++cell) visit(row[cell], static_cast<int>(j), value[cell]);
    }
  }

  std::vector<std::size_t> end;
  std::vector<int> row;
  std::vector<double> value;
};

/// Orders each band's lines by their number of cells, which lets the processor foresee where each
/// ends. `count` holds those numbers, and gets the lines' starts in their stead.
void place_lines(std::uint32_t* count, Index lines, StripList& list) {
  list.line.resize(lines - std::count(count, count + lines, 0U));
  for (Index first = 0; first < lines; first += kBand) {
    const Index end = std::min(lines, first + kBand);
    std::array<std::uint32_t, kStrip + 2> before{list.band.back()};
    for (Index line = first; line < end; ++line) before[count[line] + 1] += count[line] > 0 ? 1 : 0;
    std::partial_sum(before.begin(), before.end(), before.begin());
    list.band.push_back(before.back());
    for (Index line = first; line < end; ++line) {
      if (count[line] > 0) list.line[before[count[line]]++] = static_cast<int>(line);
    }
  }
  list.start.resize(list.line.size() + 1);
  for (std::size_t l = 0; l < list.line.size(); ++l) {
    list.start[l + 1] = list.start[l] + std::exchange(count[list.line[l]], list.start[l]);
  }
  list.place.resize(list.start.back());
}

/// Sorts a block's cells into its `strips` by counting. `locate(row, column)` gives a cell's strip,
/// its line of the shorter side and its place.
template <class Locate>
void sort_block(const Block& block, Index strips, Index lines, const Locate& locate,
                StripList* lists, std::vector<double>* values) {
  std::vector<std::uint32_t> next(strips * lines);
  block.for_each([&](int i, int j, double /*value*/) {
    const auto [strip, line, place] = locate(i, j);
    ++next[strip * lines + line];
  });
  for (Index s = 0; s < strips; ++s) {
    place_lines(&next[s * lines], lines, lists[s]);
    values[s].resize(lists[s].place.size());
  }
  block.for_each([&](int i, int j, double value) {
    const auto [strip, line, place] = locate(i, j);
    const std::uint32_t to = next[strip * lines + line]++;
    lists[strip].place[to] = static_cast<std::uint8_t>(place);
    values[strip][to] = value;
  });
}

HETPCA_INLINE void term_at_cells(const StripList& list, const Matrix& lines, const double* places,
                                 double* out) {
  const Index size = lines.rows();
  for (std::size_t l = 0; l < list.line.size(); ++l) {
    const double* line = lines.data() + list.line[l] * size;
    for (Index cell = list.start[l]; cell < list.start[l + 1]; ++cell) {
      out[cell] = size == 1 ? *line * places[list.place[cell]]
                            : dot(line, places + list.place[cell] * size, size);
    }
  }
}

}  // namespace

Listing::Listing(const std::array<Index, 2>& size, const ListColumn& list, Team& team)
    : longer_(size[kRows] >= size[kColumns] ? kRows : kColumns) {
  const Index count = divide_up(size[longer_], kStrip);
  const auto strips = std::make_shared<std::vector<StripList>>(count);
  const auto values = std::make_shared<Values>(count);
  const Index batch =
      longer_ == kRows ? std::clamp<Index>(count / (4L * team.size()), 1, kMostStripsListed) : 1;
  team.for_each(divide_up(count, batch), [&](Index item, int /*worker*/) {
    const Index first = item * batch;
    const Range lines{first * kStrip, std::min(batch * kStrip, size[longer_] - first * kStrip)};
    const Range across{0, size[other(longer_)]};
    const auto sort = [&](const Block& block, const auto& locate) {
      sort_block(block, divide_up(lines.count, kStrip), across.count, locate, &(*strips)[first],
                 &(*values)[first]);
    };
    if (longer_ == kRows) {
      sort({lines, across, list}, [&](std::size_t i, Index j) {
        return std::tuple(static_cast<Index>(i / kStrip) - first, j, i % kStrip);
      });
    } else {
      sort({across, lines, list}, [](Index i, Index j) { return std::tuple(0, i, j); });
    }
  });
  for (Index s = 1; s < count; ++s)
    (*strips)[s].before = (*strips)[s - 1].before + (*strips)[s - 1].start.back();
  strips_ = strips;
  values_ = values;
}

double Listing::count() const {
  return strips_->empty()
             ? 0
             : static_cast<double>(strips_->back().before + strips_->back().start.back());
}

void Listing::add(Side side, Range lines, Range across, const Records& table,
                  const Records& sums) const {
  const bool for_strip = side == longer_;
  const Range longer = for_strip ? lines : across;
  for (Index band = 0; band < divide_up((for_strip ? across : lines).count, kBand); ++band) {
    for (Index at = 0; at < longer.count; at += kStrip) {
      const Index s = (longer.first + at) / kStrip;
      add_listed((*strips_)[s], band, (*values_)[s].data(), for_strip,
                 for_strip ? table : table.from(at), for_strip ? sums.from(at) : sums);
    }
  }
}

Range Listing::places(Range rows, Range columns) const {
  const StripList& list = (*strips_)[(longer_ == kRows ? rows : columns).first / kStrip];
  return {list.before, list.start.back()};
}

void Listing::add_numbers(const double* numbers, Power power, Side side, Range lines, Range across,
                          const Records& table, const Records& sums) const {
  const StripList& list = (*strips_)[(side == longer_ ? lines : across).first / kStrip];
  for (Index band = 0; band + 1 < static_cast<Index>(list.band.size()); ++band)
    add_listed(list, band, numbers, side == longer_, table.as_values(power), sums.as_values(power));
}

void Listing::visit_strip(Index strip, const VisitRun& visit, double* changed) const {
  const StripList& list = (*strips_)[strip];
  const double* value = (*values_)[strip].data();
  alignas(64) double values[kRun];
  int offsets[kRun];
  Index places[kRun];
  // locate(t) gives the place in the list of the column's cell t, and its offset.
  const auto visit_column = [&](Index column, Index first_row, Range cells, const auto& locate) {
    for (Index from = cells.first; from < cells.end(); from += kRun) {
      const Run run{column,  first_row, std::min(kRun, cells.end() - from), values, offsets,
                    nullptr, places};
      std::fill_n(values + run.padded() - 8, 8, kNaN);
      for (Index t = 0; t < run.count; ++t) {
        values[t] = value[locate(from + t).first];
        offsets[t] = locate(from + t).second;
        places[t] = list.before + locate(from + t).first;
      }
      visit(run);
      for (Index t = 0; changed != nullptr && t < run.count; ++t) {
        changed[locate(from + t).first] = values[t];
      }
    }
  };
  if (longer_ == kRows) {
    for (std::size_t l = 0; l < list.line.size(); ++l) {
      visit_column(list.line[l], strip * kStrip, {list.start[l], list.start[l + 1] - list.start[l]},
                   [&](Index cell) { return std::pair(cell, list.place[cell]); });
    }
    return;
  }
  std::array<Index, kStrip + 1> start{};
  for (const std::uint8_t place : list.place) ++start[place + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::array<Index, kStrip + 1> next = start;
  std::vector<std::pair<std::uint32_t, int>> by_column(list.place.size());
  for (std::size_t l = 0; l < list.line.size(); ++l) {
    for (std::uint32_t cell = list.start[l]; cell < list.start[l + 1]; ++cell) {
      by_column[next[list.place[cell]]++] = {cell, list.line[l]};
    }
  }
  for (Index j = 0; j < kStrip; ++j) {
    visit_column(strip * kStrip + j, 0, {start[j], start[j + 1] - start[j]},
                 [&](Index cell) { return by_column[cell]; });
  }
}

void Listing::walk(Range rows, Range columns, const VisitRun& visit) const {
  visit_strip((longer_ == kRows ? rows : columns).first / kStrip, visit, nullptr);
}

Listing Listing::rewritten(const std::function<void(Index, double*)>& rewrite, Team& team) const {
  const auto values = std::make_shared<Values>(values_->size());
  team.for_each(static_cast<Index>(values->size()), [&](Index s, int /*worker*/) {
    (*values)[s] = (*values_)[s];
    rewrite(s, (*values)[s].data());
  });
  Listing out = *this;
  out.values_ = values;
  return out;
}

Listing Listing::changed(const VisitRun& change, Team& team) const {
  return rewritten([&](Index s, double* values) { visit_strip(s, change, values); }, team);
}

Listing Listing::combined(const LowRank& term,
                          const std::function<void(double*, const double*, Index)>& combine,
                          Team& team) const {
  const Matrix lines = term.vectors(other(longer_)).transpose();
  const auto rewrite = [&](Index s, double* values) {
    const Range strip = strip_of(term.vectors(longer_).rows(), s);
    const Matrix places = term.vectors(longer_).middleRows(strip.first, strip.count).transpose();
    Vector terms((*strips_)[s].start.back());
    vectorised([&] { term_at_cells((*strips_)[s], lines, places.data(), terms.data()); });
    combine(values, terms.data(), terms.size());
  };
  return rewritten(rewrite, team);
}

}  // namespace hetpca
