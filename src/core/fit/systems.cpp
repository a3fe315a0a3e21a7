#include "core/fit/systems.h"

namespace hetpca {
namespace {

HETPCA_INLINE void weigh_moments(ConstPacks mean, Index size, ConstPacks covariance,
                                 Index uncertain, const double* weights, bool has_marks,
                                 Packs marks, Packs values) {
  const Pack weight = load(weights);
  for (Index i = 0; i < size; ++i) {
    const Pack weighted = weight * mean[i];
    values.set(i, weighted);
    for (Index j = 0; has_marks && j <= i; ++j) {
      Pack entry = weighted * mean[j];
      if (i < uncertain) entry = entry + weight * covariance[triangle(i, j)];
      marks.set(triangle(i, j), entry);
    }
  }
}

HETPCA_INLINE void take_out_known(ConstPacks own, Index size, Index unknowns, const Pack& start,
                                  const Systems& out) {
  Pack squares = start;
  for (Index a = size; a-- > unknowns;) {
    squares = squares + own[a] * (own[a] * out.gram[triangle(a, a)] - 2 * out.right[a]);
    for (Index i = 0; i < a; ++i) {
      out.right.set(i, out.right[i] - own[a] * out.gram[triangle(a, i)]);
    }
  }
  out.squares.set(0, squares);
}

/// The part of the records that is the regression's in this place, of `count`.
Records part_for(Index place, Index count, bool has_squares, Records records) {
  for (const Power p : {kMarks, kValues}) records.part[p] += records.width[p] / count * place;
  if (!has_squares) records.width[kSquares] = 0;
  return records;
}

}  // namespace

RecordPacker::RecordPacker(Index size, const Matrix* shared_gram)
    : size_(size),
      marks_(shared_gram == nullptr ? triangle(size) : 0),
      gram_(triangle(size)),
      right_(size),
      squares_(1) {
  for (Index a = 0; shared_gram != nullptr && a < size; ++a) {
    for (Index i = 0; i <= a; ++i)
      std::fill_n(gram_.packs().data(triangle(a, i)), kPackSize, (*shared_gram)(a, i));
  }
}

void RecordPacker::write(ConstPacks mean, ConstPacks covariance, Index uncertain,
                         const double* weights, const Records& table) {
  const Systems held = systems();
  vectorised([&] {
    weigh_moments(mean, size_, covariance, uncertain, weights, marks_ > 0, held.gram, held.right);
    to_records(held.gram, marks_, table.part[kMarks], table.width[kMarks]);
    to_records(held.right, size_, table.part[kValues], table.width[kValues]);
  });
  if (table.width[kSquares] == 0) return;
  for (Index lane = 0; lane < kPackSize; ++lane) *table.at(kSquares, lane) = weights[lane];
}

Systems RecordPacker::read(const Records& sums, ConstPacks own, Index unknowns,
                           const double* squares) {
  const Systems out = systems();
  vectorised([&] {
    to_packs(sums.part[kMarks], sums.width[kMarks], marks_, out.gram);
    to_packs(sums.part[kValues], sums.width[kValues], size_, out.right);
    to_packs(sums.part[kSquares], sums.width[kSquares], sums.width[kSquares], out.squares);
    take_out_known(own, size_, unknowns, squares == nullptr ? out.squares[0] : load(squares), out);
  });
  return out;
}

void for_systems(Cells& cells, const std::vector<const Regression*>& regressions,
                 const Matrix* shared_gram, const std::function<UseSystems()>& make_use) {
  const Regression& leading = *regressions[0];
  const auto count = static_cast<Index>(regressions.size());
  const Index size = leading.own.cols();
  const Index marks = shared_gram == nullptr ? round_up(triangle(size), 4) : 0;
  const auto produce = [&](Range lines, const Records& table) {
    RecordPacker packer(size, shared_gram);
    for (Index r = 0; r < count; ++r) {
      const Posterior& across = regressions[r]->across;
      Matrix scratch;
      const MatrixRef spread =
          marks == 0 ? MatrixRef(scratch) : across.covariance.triangles(lines, scratch);
      const Index uncertain = across.covariance.size();
      for (Index i = 0; i < lines.count; i += kPackSize) {
        packer.write(eight_rows(across.mean, lines.first + i), eight_rows(spread, i), uncertain,
                     &regressions[r]->weight[lines.first + i],
                     part_for(r, count, r == 0, table.from(i)));
      }
    }
  };
  const auto consume = [&](Range lines, const Records& sums) {
    std::vector<RecordPacker> packers;
    for (Index r = 0; r < count; ++r) packers.emplace_back(size, shared_gram);
    std::vector<Systems> systems;
    const UseSystems use = make_use();
    for (Index i = lines.first; i < lines.end(); i += kPackSize) {
      if (size > kSlowRank) cells.team().monitor().check();
      systems.clear();
      for (Index r = 0; r < count; ++r) {
        const Regression& own = *regressions[r];
        systems.push_back(packers[r].read(
            part_for(r, count, own.known_squares.size() == 0, sums.from(i - lines.first)),
            eight_rows(own.own, i), own.unknowns,
            own.known_squares.size() > 0 ? &own.known_squares[i] : nullptr));
      }
      use(i, systems);
    }
  };
  if (leading.sums == nullptr) {
    const Index squares = leading.known_squares.size() > 0 ? 0 : 1;
    cells.sum(leading.side, {count * marks, count * round_up(size, 4), squares}, produce, consume);
    return;
  }
  const Index height = leading.sums->rows();
  cells.team().for_ranges(cells.size(leading.side), kStrip, [&](Range lines, int /*worker*/) {
    double* first = &(*leading.sums)(0, lines.first);
    consume(lines, {{first, first + marks, first}, {height, height, 0}});
  });
}

}  // namespace hetpca
