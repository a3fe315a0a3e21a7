#ifndef HETPCA_CORE_JUDGE_SIGNAL_H
#define HETPCA_CORE_JUDGE_SIGNAL_H

#include "core/fit/scores.h"

namespace hetpca {

/// The posterior of each row's noise-free part along each of the model's axes.
struct Signal {
  Matrix mean, variance;
};

Signal signal_along_axes(Problem& problem, const Model& model, const Scores& scores);

}  // namespace hetpca

#endif
