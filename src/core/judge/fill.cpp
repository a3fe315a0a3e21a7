#include "core/judge/fill.h"

#include "core/fit/predictor.h"

namespace hetpca {

Matrix expected_cells(const Problem& problem, const Model& model, const Scores& scores) {
  Matrix out = product(scores.rows.mean.topRows(problem.size(kRows)),
                       model.columns.mean.topRows(problem.size(kColumns)).transpose());
  if (!problem.gaps_are_low) return out;
  const std::array<Array, 2> variance = noise_factors(model, scores);
  problem.observer->read(predictions(scores.rows, model.columns, variance), problem.seen.pieces(0), false,
      [&](Index /*piece*/, const Reading& cells) {
        std::copy_n(cells.expected, cells.run.count, &out(cells.run.first, cells.run.column));
      });
  return out;
}

}  // namespace hetpca
