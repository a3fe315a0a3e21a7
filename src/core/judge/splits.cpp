#include "core/judge/splits.h"

#include <map>
#include <utility>

namespace hetpca {

// A subject counts in the stratum and group of its first row. One that is alone there cannot be
// split, so all such subjects are split together.
Sample::Sample(const Dataset& data) : strata_(1) {
  std::vector<Rows> units;
  std::vector<int> unit_of(data.dependence.units(kRows, data.source->size(kRows)), -1);
  std::map<std::pair<int, int>, std::vector<int>> by_group;
  const auto label_of = [](const std::vector<int>& labels, int i) {
    return labels.empty() ? 0 : labels[i];
  };
  for (int i = 0; i < data.source->size(kRows); ++i) {
    int& unit = unit_of[data.dependence.unit(kRows, i)];
    if (unit < 0) {
      unit = static_cast<int>(units.size());
      units.emplace_back();
      by_group[{label_of(data.stratum, i), label_of(data.group[kRows], i)}].push_back(unit);
    }
    units[unit].push_back(i);
  }
  units_ = std::make_shared<const std::vector<Rows>>(std::move(units));
  for (auto& [label, members] : by_group) {
    if (members.size() == 1) {
      strata_[0].push_back(members[0]);
    } else {
      strata_.push_back(std::move(members));
    }
  }
}

// Deals each group's shuffled subjects to the halves in turn.
std::array<Sample, 2> Sample::halves(Stream& stream) const {
  Sample empty;
  empty.units_ = units_;
  empty.strata_.resize(strata_.size());
  std::array<Sample, 2> out{empty, empty};
  std::size_t dealt = 0;
  for (std::size_t s = 0; s < strata_.size(); ++s) {
    std::vector<int> members = strata_[s];
    for (auto left = static_cast<Index>(members.size()); left > 0; --left) {
      std::swap(members[stream.below(left)], members[left - 1]);
      out[dealt++ % 2].strata_[s].push_back(members[left - 1]);
    }
  }
  return out;
}

Rows Sample::rows() const {
  Rows out;
  for (const std::vector<int>& members : strata_) {
    for (const int unit : members) {
      out.insert(out.end(), (*units_)[unit].begin(), (*units_)[unit].end());
    }
  }
  std::sort(out.begin(), out.end());
  return out;
}

}  // namespace hetpca
