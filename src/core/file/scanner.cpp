#include "core/file/scanner.h"

#include <utility>

namespace hetpca {
namespace {

/// Tasks share a pass until their rows and columns add up to this, which bounds their memory.
constexpr Index kLinesShared = 1000000;
constexpr Index kMostTasks = 50;

std::array<Range, 2> branches(Range blocks) {
  const Index half = blocks.count / 2;
  return {Range{blocks.first, half}, Range{blocks.first + half, blocks.count - half}};
}

Answers join_all(const Queries& queries, Side cut, Answers before, const Answers& after) {
  for (std::size_t q = 0; q < queries.size(); ++q) {
    before[q] = joined(queries[q], cut, std::move(before[q]), after[q]);
  }
  return before;
}

/// Joins what `leaf` gives for each of at most `parts` branches, a power of two, from the left.
// NOLINTNEXTLINE(misc-no-recursion)
Answers join_branches(const Queries& queries, Side cut, Range blocks, Index parts,
                      const std::function<Answers(Range blocks)>& leaf) {
  if (parts <= 1 || blocks.count == 1) return leaf(blocks);
  const auto [left, right] = branches(blocks);
  Answers before = join_branches(queries, cut, left, parts / 2, leaf);
  return join_all(queries, cut, std::move(before),
                  join_branches(queries, cut, right, parts / 2, leaf));
}

/// Branches that divide evenly among the workers, or nearly so.
Index parts_for(Index workers) {
  Index parts = 1;
  while (parts < workers) parts *= 2;
  return parts == workers ? parts : 4 * parts;
}

}  // namespace

Scanner::Scanner(std::unique_ptr<File> file, Index lines, Team& team)
    : file_(std::move(file)),
      most_tasks_(std::clamp<Index>(kLinesShared / lines, 2, kMostTasks)),
      team_(team) {}

Range Scanner::lines_of(Range blocks) const {
  return {file_->edges[blocks.first], file_->edges[blocks.end()] - file_->edges[blocks.first]};
}

Share Scanner::share_of(const Queries& queries, Range blocks) const {
  Share out{blocks, {}};
  for (const Query& query : queries) out.queries.push_back(part_of(query, cut(), lines_of(blocks)));
  return out;
}

Answers Scanner::answer(const Share& share) {
  const auto answer_one = [&](Range block) {
    team_.monitor().check();
    const Range lines = lines_of(block);
    Answers found;
    file_->read(block.first, [&](const DataView& cells) {
      for (const Query& query : share.queries)
        found.push_back(
            answer_block(part_of(query, cut(), lines), cells, cut(), lines.first, team_));
    });
    return found;
  };
  return join_branches(share.queries, cut(), share.blocks, 2 * share.blocks.count, answer_one);
}

Answers Scanner::pass(Queries queries) {
  const Range all{0, static_cast<Index>(file_->edges.size()) - 1};
  const auto can_be_sent = [](const Query& query) { return query.changes.empty(); };
  if (file_->workers() == 0 || !std::all_of(queries.begin(), queries.end(), can_be_sent))
    return answer({all, std::move(queries)});
  const Index workers = std::min(file_->workers(), all.count);
  std::vector<Share> shares;
  join_branches({}, cut(), all, parts_for(workers), [&](Range blocks) {
    shares.push_back(share_of(queries, blocks));
    return Answers();
  });
  std::vector<Answers> found = file_->send(shares);
  return join_branches(
      queries, cut(), all, parts_for(workers),
      [next = found.begin()](Range /*blocks*/) mutable { return std::move(*next++); });
}

void Scanner::answer_waiting() {
  const std::vector<Request*> served = std::exchange(waiting_, {});
  Queries queries(served.size());
  for (std::size_t q = 0; q < served.size(); ++q) queries[q] = std::move(served[q]->query);
  Answers answers = pass(std::move(queries));
  for (std::size_t q = 0; q < served.size(); ++q) served[q]->answer = std::move(answers[q]);
}

TaskData Scanner::ask(Query query) {
  Request request{std::move(query), {}};
  waiting_.push_back(&request);
  if (running_ == 0) answer_waiting();
  turn_.notify_all();
  if (running_ > 0) turn_.wait(baton_, [&] { return request.answer || failure_; });
  if (failure_ || !request.answer) throw Stopped();
  return std::move(*request.answer);
}

void Scanner::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
  turn_.notify_all();
}

void Scanner::take_tasks(Index& next, Index count, const Task& task) {
  const std::lock_guard<std::mutex> lock(baton_);
  guard([&] {
    Team alone(1, team_.monitor());
    while (next < count && !failure_) task(next++, alone);
  });
  --running_;
}

void Scanner::serve(std::unique_lock<std::mutex>& lock) {
  for (;;) {
    turn_.wait(lock, [&] { return waiting_.size() == running_ || failure_; });
    if (running_ == 0 || failure_) return;
    answer_waiting();
    turn_.notify_all();
  }
}

void Scanner::run(Index count, const Task& task) {
  // A task's own tasks keep to its turn.
  if (running_ > 0) {
    for (Index item = 0; item < count; ++item) task(item, team_);
    return;
  }
  Index next = 0;
  std::vector<std::thread> threads;
  std::unique_lock<std::mutex> lock(baton_);
  guard([&] {
    for (; static_cast<Index>(running_) < std::min(count, most_tasks_); ++running_) {
      threads.emplace_back([&] { take_tasks(next, count, task); });
    }
    serve(lock);
  });
  lock.unlock();
  for (std::thread& thread : threads) thread.join();
  waiting_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace hetpca
