#ifndef HETPCA_CORE_FILE_SCANNER_H
#define HETPCA_CORE_FILE_SCANNER_H

#include "core/file/query.h"
#include "core/parallel/team.h"

namespace hetpca {

using Queries = std::vector<Query>;
using Answers = std::vector<TaskData>;

/// Some of a pass: the queries' parts that lie in these blocks.
struct Share {
  Range blocks;
  Queries queries;
};

/// A matrix that can only be read in blocks, which cut one of its sides. It is used by one thread
/// alone: the one that made it.
class File {
 public:
  File(Side cut_side, std::vector<Index> block_edges)
      : cut(cut_side), edges(std::move(block_edges)) {}
  virtual ~File() = default;

  virtual void read(Index block, const std::function<void(const DataView&)>& use) = 0;
  /// The number of other processes that can read it too.
  virtual Index workers() { return 0; }
  /// Has them call Scanner::answer() for each share.
  virtual std::vector<Answers> send(const std::vector<Share>& /*shares*/) { return {}; }

  Side cut;
  /// Block b holds the lines from edges[b] up to edges[b + 1].
  std::vector<Index> edges;
};

/// Answers queries by passes over a file. The blocks' answers are joined along one fixed binary
/// tree, of which workers get whole branches, so their number cannot change the rounding.
class Scanner : public Runner {
 public:
  /// `lines` is the number of rows and columns, which a task's memory grows with.
  /// Tasks that share passes each wait on a thread of their own, though only one runs at a time.
  Scanner(std::unique_ptr<File> file, Index lines, Team& team);

  Side cut() const { return file_->cut; }
  TaskData ask(Query query);
  Answers answer(const Share& share);

  /// The tasks take turns, and each pass answers the next query of them all.
  void run(Index count, const Task& task) override;

 private:
  struct Request {
    Query query;
    std::optional<TaskData> answer;
  };

  Range lines_of(Range blocks) const;
  Share share_of(const Queries& queries, Range blocks) const;
  Answers pass(Queries queries);
  void answer_waiting();
  void take_tasks(Index& next, Index count, const Task& task);
  void serve(std::unique_lock<std::mutex>& lock);
  void guard(const std::function<void()>& work);

  std::unique_ptr<File> file_;
  Index most_tasks_;
  Team& team_;
  /// Whichever thread is running holds this.
  std::mutex baton_;
  std::condition_variable_any turn_;
  std::vector<Request*> waiting_;
  std::size_t running_ = 0;
  std::exception_ptr failure_;
};

}  // namespace hetpca

#endif
