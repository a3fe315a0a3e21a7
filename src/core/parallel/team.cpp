#include "core/parallel/team.h"

#include <algorithm>

namespace hetpca {
namespace {

/// An EM step takes about as long as waking a sleeping thread, so wait awake for a moment first.
template <class Ready>
void spin_until(const Ready& ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

Team::~Team() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
    ++generation_;
  }
  posted_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Team::for_each(Index count, const Body& body) {
  const auto wanted = static_cast<int>(std::min<Index>(size_, count));
  if (wanted <= 1) {
    for (Index item = 0; item < count; ++item) {
      monitor_.check();
      body(item, 0);
    }
    return;
  }
  for (int worker = static_cast<int>(helpers_.size()) + 1; worker < wanted; ++worker) {
    helpers_.emplace_back([this, worker] { serve(worker); });
  }
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    body_ = &body;
    count_ = count;
    next_ = 0;
    ++generation_;
  }
  posted_.notify_all();
  take_items(0);
  wait_for_helpers();
  if (failure_) std::rethrow_exception(failure_);
}

void Team::serve(int worker) {
  std::uint64_t seen = 0;
  const auto has_news = [&] { return generation_ != seen; };
  for (;;) {
    spin_until(has_news);
    std::unique_lock<std::mutex> lock(mutex_);
    posted_.wait(lock, has_news);
    if (closing_) return;
    seen = generation_;
    if (body_ == nullptr) continue;
    ++busy_;
    lock.unlock();
    take_items(worker);
    lock.lock();
    --busy_;
    finished_.notify_one();
  }
}

void Team::take_items(int worker) {
  guard([this, worker] {
    for (Index item = next_++; item < count_; item = next_++) {
      monitor_.check();
      (*body_)(item, worker);
    }
  });
}

void Team::wait_for_helpers() {
  const auto idle = [this] { return busy_ == 0; };
  spin_until(idle);
  std::unique_lock<std::mutex> lock(mutex_);
  while (!finished_.wait_for(lock, std::chrono::milliseconds(50), idle)) {
    lock.unlock();
    guard([this] { monitor_.check(); });
    lock.lock();
  }
  body_ = nullptr;
}

void Team::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    // The cause is stored before stop() lets any thread throw Stopped.
    const std::lock_guard<std::mutex> lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    monitor_.stop();
  }
}

}  // namespace hetpca
