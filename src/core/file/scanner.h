#ifndef HETPCA_CORE_FILE_SCANNER_H
#define HETPCA_CORE_FILE_SCANNER_H

#include "core/file/query.h"
#include "core/parallel/runner.h"

namespace hetpca {

using Queries = std::vector<Query>;
using Answers = std::vector<Answer>;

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
  /// Whether each is sure to get the same blocks in every pass, and to keep what it holds of them.
  virtual bool workers_keep() { return false; }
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
  Answer ask(Query query);
  Answers answer(const Share& share, KeptBlocks& kept);

  /// For Query::keeper.
  Index new_keeper() { return ++keepers_; }
  /// Whether blocks are swept by workers that cannot keep their rows, which then stay here.
  bool rows_must_travel() const { return has_workers_ && !workers_keep_; }

  /// The tasks take turns, and each pass answers the next query of them all.
  void run(Index count, const Task& task) override;

 private:
  struct Request {
    Query query;
    std::optional<Answer> answer;
  };

  /// Whether workers must answer it, and whether they could.
  bool needs_workers(const Query& query) const { return query.keeper > 0 && workers_keep_; }
  bool can_travel(const Query& query) const;
  Range lines_of(Range blocks) const;
  Share share_of(const Queries& queries, Range blocks) const;
  Answers pass(Queries queries);
  void answer_waiting();
  void take_tasks(Index& next, Index count, const Task& task);
  void serve(std::unique_lock<std::mutex>& lock);
  void guard(const std::function<void()>& work);

  std::unique_ptr<File> file_;
  bool has_workers_, workers_keep_;
  Index most_tasks_, keepers_ = 0;
  KeptBlocks kept_;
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
