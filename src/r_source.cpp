#include "r_source.h"

#include "core/file/file_source.h"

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

Rcpp::List to_r(const Fields& fields) {
  Rcpp::List out;
  for (const auto& [name, field] : fields) out.push_back(to_r_matrix(field), name);
  return out;
}

Fields to_fields(const Rcpp::List& from) {
  Fields out;
  for (int at = 0; at < from.size(); ++at)
    out[Rcpp::as<std::string>(Rcpp::CharacterVector(from.names())[at])] = view(from[at]);
  return out;
}

Rcpp::List to_r(const TaskData& data) {
  return Rcpp::List::create(to_r(data.shared), to_r(data.by_line[kRows]),
                            to_r(data.by_line[kColumns]));
}

TaskData to_task_data(const Rcpp::List& from) {
  return {to_fields(from[0]), {to_fields(from[1]), to_fields(from[2])}};
}

Rcpp::List to_r(const Share& share) {
  Rcpp::List queries;
  for (const Query& query : share.queries) {
    queries.push_back(Rcpp::List::create(Named("rows") = stretches_of(query.lines[kRows]),
                                         Named("columns") = stretches_of(query.lines[kColumns]),
                                         Named("kind") = query.task.kind->name,
                                         Named("input") = to_r(query.task.input),
                                         Named("origin") = static_cast<int>(query.task.origin)));
  }
  return Rcpp::List::create(Named("first") = static_cast<int>(share.blocks.first),
                            Named("count") = static_cast<int>(share.blocks.count),
                            Named("queries") = queries);
}

Share to_share(const Rcpp::List& from) {
  Share out{to_range(from), {}};
  for (const Rcpp::List query : Rcpp::List(from["queries"])) {
    out.queries.push_back({{lines_in(query["rows"]), lines_in(query["columns"])},
                           {TaskKind::by_name().at(query["kind"]), to_task_data(query["input"]),
                            Rcpp::as<int>(query["origin"])}});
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
        workers_(Rcpp::as<int>(function("count_workers")())),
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

  Index workers() override { return workers_; }

  std::vector<Answers> send(const std::vector<Share>& shares) override {
    Rcpp::List sent;
    for (const Share& share : shares) sent.push_back(to_r(share));
    std::vector<Answers> out;
    for (const Rcpp::List answers : Rcpp::List(function("send")(from_, sent))) {
      out.emplace_back();
      for (const Rcpp::List answer : answers) out.back().push_back(to_task_data(answer));
    }
    return out;
  }

 private:
  Rcpp::Function function(const char* name) const { return from_[name]; }

  Rcpp::List from_;
  Index workers_;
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

Bed hetpca::to_bed(const Rcpp::List& from) {
  const Rcpp::RawVector bytes = from["bytes"];
  return {from["path"],   bytes.begin(),    Rcpp::as<int>(from["all_people"]),
          from["people"], from["variants"], from["is_swapped"]};
}

CellSources hetpca::to_sources(const Rcpp::List& data, Team& team) {
  std::vector<std::shared_ptr<BlockBeside>> beside;
  CellSources out{nullptr, to_table(data["se"], beside), to_table(data["limit"], beside)};
  SEXP x = data["x"];
  // A file of errors or limits is read along with the blocks of the data.
  const bool is_packed = Rf_inherits(x, "hetpca_packed") && beside.empty();
  if (is_packed) {
    out.cells = std::make_shared<GenotypeSource>(to_bed(Rcpp::List(x)["bed"]), team.monitor());
    return out;
  }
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

// A worker's share of a pass.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_scan(const Rcpp::List& job, const Rcpp::List& run) {
  const Answers found = with_team(run, [&](Team& team) {
    return to_scanner(job["file"], team)->answer(to_share(job["share"]));
  });
  Rcpp::List out;
  for (const TaskData& answer : found) out.push_back(to_r(answer));
  return out;
}
