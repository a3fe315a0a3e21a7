#ifndef HETPCA_CORE_DATA_BLOCK_TASK_H
#define HETPCA_CORE_DATA_BLOCK_TASK_H

#include <functional>
#include <map>
#include <string>

#include "core/data/run.h"

namespace hetpca {

class Cells;
struct BlockTask;

/// Matrices by name. A single number is a matrix of one entry.
using Fields = std::map<std::string, Matrix>;

inline Matrix number_field(double value) { return Matrix::Constant(1, 1, value); }

/// What a task is given, or what it gives back.
struct TaskData {
  Fields shared = {};
  /// For the rows, and for the columns. Inputs have one row per line, of which a block is given its
  /// own. Results have one column per line. The blocks' results are put side by side along the side
  /// that they cut, and all others are added up.
  std::array<Fields, 2> by_line = {};

  double number(const char* name) const { return shared.at(name)(0, 0); }
};

/// A kind of task is a constant. That makes it known by its name, on a worker too.
struct TaskKind {
  using Function = TaskData (*)(const BlockTask& task, Cells& block);

  TaskKind(const char* own_name, Function own_function) : name(own_name), run(own_function) {
    by_name()[name] = this;
  }
  static std::map<std::string, const TaskKind*>& by_name() {
    static std::map<std::string, const TaskKind*> kinds;
    return kinds;
  }

  std::string name;
  Function run;
};

/// Work that each block of a file can do alone, on any machine. A table in memory is one block.
struct BlockTask {
  const TaskKind* kind = nullptr;
  TaskData input = {};
  /// The place of the block's first line among all, on the side that is cut.
  Index origin = 0;
};

}  // namespace hetpca

#endif
