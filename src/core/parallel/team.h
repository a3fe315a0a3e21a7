#ifndef HETPCA_CORE_PARALLEL_TEAM_H
#define HETPCA_CORE_PARALLEL_TEAM_H

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <vector>

#include "core/parallel/monitor.h"
#include "core/types.h"

namespace hetpca {

/// The one parallel loop. Its threads start on first use and are joined when it is destroyed, so
/// none outlives a call and a forked process inherits none.
class Team {
 public:
  /// `worker` is below size() and picks scratch space. Results must depend on `item` alone.
  using Body = std::function<void(Index item, int worker)>;

  Team(int threads, Monitor& monitor) : size_(threads), monitor_(monitor) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int size() const { return size_; }
  Monitor& monitor() const { return monitor_; }

  /// Runs items 0 to count - 1. The first exception stops all threads and is thrown again here.
  void for_each(Index count, const Body& body);
  /// The same, with each item a range of up to `width` of the numbers below `count`.
  void for_ranges(Index count, Index width, const std::function<void(Range, int worker)>& body) {
    for_each(divide_up(count, width), [&](Index item, int worker) {
      body({item * width, std::min(width, count - item * width)}, worker);
    });
  }

 private:
  void serve(int worker);
  void take_items(int worker);
  void wait_for_helpers();
  void guard(const std::function<void()>& work);

  int size_;
  Monitor& monitor_;
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  const Body* body_ = nullptr;
  Index count_ = 0;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::atomic<Index> next_{0};
  std::atomic<std::uint64_t> generation_{0};
  std::atomic<int> busy_{0};
};

/// Runs tasks that each work on the same cells, such as refits, on one thread each.
class Runner {
 public:
  using Task = std::function<void(Index item, Team& alone)>;

  virtual ~Runner() = default;
  virtual void run(Index count, const Task& task) = 0;
};

/// On the runner if there is one, and otherwise on the team's threads.
inline void run_tasks(Runner* runner, Team& team, Index count, const Runner::Task& task) {
  if (runner != nullptr) {
    runner->run(count, task);
    return;
  }
  team.for_each(count, [&](Index item, int /*worker*/) {
    Team alone(1, team.monitor());
    task(item, alone);
  });
}

}  // namespace hetpca

#endif
