#include "r_source.h"

#include "core/file/file_source.h"
#include "core/fit/completion.h"
#include "core/fit/passing_work.h"

using namespace hetpca;
using Rcpp::Named;

namespace {

Rcpp::List to_r(const std::array<Matrix, 2>& pair) {
  return Rcpp::List::create(to_r_matrix(pair[kRows]), to_r_matrix(pair[kColumns]));
}

std::array<Matrix, 2> to_pair(const Rcpp::List& from) { return {view(from[0]), view(from[1])}; }

/// Lines travel as the ends of their unbroken stretches, so a whole file's take two numbers.
std::vector<int> stretches_of(const Rows& lines) {
  std::vector<int> ends;
  for (const int line : lines) {
    if (ends.empty() || ends.back() != line) ends.insert(ends.end(), 2, line);
    ++ends.back();
  }
  return ends;
}

Rows lines_in(const std::vector<int>& ends) {
  Rows lines;
  for (std::size_t at = 0; at < ends.size(); at += 2) {
    for (int line = ends[at]; line < ends[at + 1]; ++line) lines.push_back(line);
  }
  return lines;
}

/// A work travels as its place here.
constexpr std::array kRowWorks{decltype(RowWork::run){}, step_passing_rows, complete_block};

Rcpp::List to_r(const RowWork& work) {
  const auto place = std::find(kRowWorks.begin(), kRowWorks.end(), work.run) - kRowWorks.begin();
  return Rcpp::List::create(to_r_vector(work.settings), to_r_matrix(work.by_column),
                            to_r_matrix(work.by_row), static_cast<int>(work.origin),
                            static_cast<int>(place));
}

RowWork to_row_work(const Rcpp::List& from) {
  return {kRowWorks.at(Rcpp::as<int>(from[4])), to_array(from[0]), view(from[1]), view(from[2]),
          Rcpp::as<int>(from[3])};
}

Rcpp::List to_r(const RowStep& step) {
  return Rcpp::List::create(static_cast<int>(step.task), to_r_matrix(step.shared),
                            to_r_matrix(step.by_row), to_r_vector(step.scales),
                            to_r_vector(step.blend));
}

RowStep to_row_step(const Rcpp::List& from) {
  return {static_cast<RowStep::Task>(Rcpp::as<int>(from[0])), view(from[1]), view(from[2]),
          to_array(from[3]), to_array(from[4])};
}

Rcpp::List to_r(const Share& share) {
  Rcpp::List queries;
  for (const Query& query : share.queries) {
    queries.push_back(Rcpp::List::create(
        Named("kind") = static_cast<int>(query.kind),
        Named("rows") = stretches_of(query.lines[kRows]),
        Named("columns") = stretches_of(query.lines[kColumns]),
        Named("center") = to_r_vector(query.centre),
        Named("multiplier") = to_r_vector(query.multiplier), Named("term") = to_r(query.term),
        Named("side") = static_cast<int>(query.side),
        Named("widths") = std::vector<int>(query.widths.begin(), query.widths.end()),
        Named("table") = to_r_matrix(query.table), Named("weight") = to_r_vector(query.weight),
        Named("settings") = to_r_vector(query.settings), Named("work") = to_r(query.work),
        Named("keeper") = static_cast<int>(query.keeper), Named("step") = to_r(query.step)));
  }
  return Rcpp::List::create(Named("first") = static_cast<int>(share.blocks.first),
                            Named("count") = static_cast<int>(share.blocks.count),
                            Named("queries") = queries);
}

Share to_share(const Rcpp::List& from) {
  Share out{to_range(from), {}};
  for (const Rcpp::List query : Rcpp::List(from["queries"])) {
    const Rcpp::IntegerVector widths = query["widths"];
    out.queries.push_back({static_cast<Query::Kind>(Rcpp::as<int>(query["kind"])),
                           {lines_in(query["rows"]), lines_in(query["columns"])},
                           to_array(query["center"]),
                           to_array(query["multiplier"]),
                           to_pair(query["term"]),
                           {},
                           static_cast<Side>(Rcpp::as<int>(query["side"])),
                           {widths[0], widths[1], widths[2]},
                           view(query["table"]),
                           to_array(query["weight"]),
                           to_array(query["settings"]),
                           to_row_work(query["work"]),
                           Rcpp::as<int>(query["keeper"]),
                           to_row_step(query["step"])});
  }
  return out;
}

/// A file of errors or limits. It is read with each block of the data, and has only that block.
struct BlockBeside {
  Rcpp::List file;
  const double* cells = nullptr;
  std::array<Index, 2> first{};
  Index rows = 0;
};

/// Reads through the functions of R/data-source-file.R.
class RFile : public File {
 public:
  RFile(const Rcpp::List& from, std::vector<std::shared_ptr<BlockBeside>> beside)
      : File(static_cast<Side>(Rcpp::as<int>(from["cut"]) - 1), from["edges"]),
        from_(from),
        link_(function("link")(from)),
        beside_(std::move(beside)) {}

  void read(Index block, const std::function<void(const DataView&)>& use) override {
    const Rcpp::RObject cells = function("read")(from_, static_cast<int>(block + 1));
    std::vector<Rcpp::RObject> held;
    for (const std::shared_ptr<BlockBeside>& own : beside_) {
      held.emplace_back(function("read")(own->file, static_cast<int>(block + 1)));
      own->cells = view_in_place(held.back()).data();
      own->rows = view_in_place(cells).rows();
      own->first[cut] = edges[block];
    }
    use(view_in_place(cells));
  }

  Index workers() override { return Rcpp::as<int>(link_["workers"]); }
  bool workers_keep() override { return Rcpp::as<bool>(link_["keeps"]); }

  std::vector<Answers> send(const std::vector<Share>& shares) override {
    Rcpp::List sent;
    for (const Share& share : shares) sent.push_back(to_r(share));
    std::vector<Answers> out;
    for (const Rcpp::List answers : Rcpp::List(function("send")(link_, sent))) {
      out.emplace_back();
      for (const Rcpp::List answer : answers) out.back().push_back(to_pair(answer));
    }
    return out;
  }

 private:
  Rcpp::Function function(const char* name) const { return from_[name]; }

  Rcpp::List from_;
  Rcpp::Environment link_;
  std::vector<std::shared_ptr<BlockBeside>> beside_;
};

std::array<Index, 2> to_shape(const Rcpp::List& from) {
  const Rcpp::IntegerVector shape = from["dim"];
  return {shape[0], shape[1]};
}

std::shared_ptr<Scanner> to_scanner(const Rcpp::List& from, Team& team,
                                    std::vector<std::shared_ptr<BlockBeside>> beside = {}) {
  const auto [n, d] = to_shape(from);
  return std::make_shared<Scanner>(std::make_unique<RFile>(from, std::move(beside)), n + d, team);
}

bool is_file(SEXP from) { return Rf_inherits(from, "hetpca_file"); }

std::shared_ptr<const Source> in_memory(SEXP from) {
  if (Rf_isMatrix(from)) return dense_source(Table(view_in_place(from)));
  const Rcpp::List list(from);
  return compressed_source(
      {to_shape(list), INTEGER_RO(list["start"]), INTEGER_RO(list["row"]), REAL_RO(list["value"])},
      to_enum<Unlisted>(list["unlisted"], {"zeros", "gaps"}));
}

Table to_table(SEXP from, std::vector<std::shared_ptr<BlockBeside>>& beside) {
  if (!is_file(from)) return in_memory(from)->table();
  const auto block = beside.emplace_back(std::make_shared<BlockBeside>(BlockBeside{from}));
  return {to_shape(from), [block](Index j, Range rows, double* out) {
            const double* column = block->cells + (j - block->first[kColumns]) * block->rows;
            std::copy_n(column + (rows.first - block->first[kRows]), rows.count, out);
          }};
}

}  // namespace

CellSources hetpca::to_sources(const Rcpp::List& data, Team& team) {
  std::vector<std::shared_ptr<BlockBeside>> beside;
  CellSources out{nullptr, to_table(data["se"], beside), to_table(data["limit"], beside)};
  SEXP x = data["x"];
  out.cells = is_file(x) ? file_source(to_scanner(x, team, std::move(beside)),
                                       to_pair(Rcpp::List(x)["survey"]))
                         : in_memory(x);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_survey_file(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r(with_team(
      run, [&](Team& team) { return survey_file(*to_scanner(job, team), to_shape(job)); }));
}

// Room for the rows that a worker keeps.
// [[Rcpp::export(rng = false)]]
SEXP cpp_kept_blocks() { return Rcpp::XPtr<KeptBlocks>(new KeptBlocks()); }

// A worker's share of a pass.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scan(const Rcpp::List& job, const Rcpp::List& run) {
  const Rcpp::XPtr<KeptBlocks> kept(Rcpp::as<SEXP>(job["kept"]));
  const Answers found = with_team(run, [&](Team& team) {
    return to_scanner(job["file"], team)->answer(to_share(job["share"]), *kept);
  });
  Rcpp::List out;
  for (const Answer& answer : found) out.push_back(to_r(answer));
  return out;
}
