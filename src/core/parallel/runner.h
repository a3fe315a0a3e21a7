#ifndef HETPCA_CORE_PARALLEL_RUNNER_H
#define HETPCA_CORE_PARALLEL_RUNNER_H

#include "core/parallel/team.h"

namespace hetpca {

/// Runs tasks that each work on the same cells, such as refits, on one thread each.
class Runner {
 public:
  using Task = std::function<void(std::ptrdiff_t item, Team& alone)>;

  virtual ~Runner() = default;
  virtual void run(std::ptrdiff_t count, const Task& task) = 0;
};

/// On the runner if there is one, and otherwise on the team's threads.
inline void run_tasks(Runner* runner, Team& team, std::ptrdiff_t count, const Runner::Task& task) {
  if (runner != nullptr) {
    runner->run(count, task);
    return;
  }
  team.for_each(count, [&](std::ptrdiff_t item, int /*worker*/) {
    Team alone(1, team.monitor());
    task(item, alone);
  });
}

}  // namespace hetpca

#endif
