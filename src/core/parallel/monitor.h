#ifndef HETPCA_CORE_PARALLEL_MONITOR_H
#define HETPCA_CORE_PARALLEL_MONITOR_H

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

namespace hetpca {

/// Unwinds a thread after another thread of the same call has failed.
class Stopped : public std::exception {};

/// Progress and cancellation, shared by all threads of one call. Only the thread that made it runs
/// the callback, which cancels the work by throwing.
class Monitor {
 public:
  using Callback = std::function<void(double done)>;

  explicit Monitor(Callback report = {}) : report_(std::move(report)) {}

  void advance(std::int64_t items = 1) { done_.fetch_add(items, std::memory_order_relaxed); }
  void stop() { stopped_.store(true, std::memory_order_relaxed); }

  /// Long work calls this often, from any thread.
  void check() {
    if (stopped_.load(std::memory_order_relaxed)) throw Stopped();
    if (!report_ || std::this_thread::get_id() != owner_) return;
    const Clock::time_point now = Clock::now();
    if (now - reported_ < std::chrono::milliseconds(100)) return;
    reported_ = now;
    report_(static_cast<double>(done_.load(std::memory_order_relaxed)));
  }

 private:
  using Clock = std::chrono::steady_clock;

  Callback report_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point reported_ = Clock::now();
  std::atomic<std::int64_t> done_{0};
  std::atomic<bool> stopped_{false};
};

}  // namespace hetpca

#endif
