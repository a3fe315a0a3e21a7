#ifndef HETPCA_CORE_FIT_START_H
#define HETPCA_CORE_FIT_START_H

#include "core/data/cells.h"
#include "core/fit/model.h"
#include "core/fit/variances.h"

namespace hetpca {

/// A first model, from the truncated SVD of the zero-filled data. Lines are weighted so that
/// neither their noise, where the model lets it vary, nor their number of gaps makes a component.
Model start_model(Cells& cells, const RowLevels& levels, bool column_noise, Index rank);

}  // namespace hetpca

#endif
