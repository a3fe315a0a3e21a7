#include "core/genome/relatedness.h"
#include "core/genome/relationship.h"
#include "r_job.h"
#include "r_source.h"

using namespace hetpca;
using Rcpp::Named;

// The `bytes`, and the place from 1 of the first value that is `odd`, or 0.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pack_genotypes(SEXP x) {
  const DataView cells = view_in_place(x);
  Rcpp::RawVector bytes(divide_up(cells.rows(), 4) * cells.cols());
  const auto odd = static_cast<double>(pack_genotypes(cells, bytes.begin()) + 1);
  return Rcpp::List::create(Named("bytes") = bytes, Named("odd") = odd);
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerMatrix cpp_decode_genotypes(const Rcpp::List& job, const Rcpp::List& run) {
  const Genotypes calls = with_team(run, [&](Team& team) { return Genotypes(to_bed(job), team); });
  Rcpp::IntegerMatrix out = Rcpp::unwindProtect([&] {
    return Rf_allocMatrix(INTSXP, static_cast<int>(calls.people()),
                          static_cast<int>(calls.variants()));
  });
  const std::array<int, 4> counts{2, NA_INTEGER, 1, 0};
  for (Index j = 0; j < calls.variants(); ++j)
    calls.decode(j, counts.data(), out.begin() + j * calls.people());
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_tally_genotypes(const Rcpp::List& job, const Rcpp::List& run) {
  const auto [people, variants] = with_team(run, [&](Team& team) {
    const GenotypeSource source(to_bed(job), team.monitor());
    const ColumnSummary found = source.summarise(team);
    Matrix by_variant(found.count.size(), 4);
    by_variant << found.count, found.low, found.high,
        source.variant_tally(team).bottomRows(1).transpose();
    return std::pair(source.person_tally(unchanged_columns(by_variant.rows()).columns, team),
                     Matrix(by_variant.transpose()));
  });
  return Rcpp::List::create(to_r_matrix(people), to_r_matrix(variants));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_linkage(const Rcpp::List& job, const Rcpp::List& run) {
  const Linkage found = with_team(run, [&](Team& team) {
    return measure_linkage(GenotypeSource(to_bed(job), team.monitor()), job["chromosome"], team);
  });
  return Rcpp::List::create(Named("score") = to_r_vector(found.score),
                            Named("severed") = to_r_vector(found.severed));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_relatives(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_matrix(with_team(run, [&](Team& team) {
    return find_relatives(Genotypes(to_bed(job), team), job["independent"], job["least"], team);
  }));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_genome_score_recovery(const Rcpp::List& job, const Rcpp::List& run) {
  return to_r_vector(with_team(run, [&](Team& team) {
    const Spec spec = to_spec(job);
    const Dataset data = to_dataset(job, team);
    const bool evens = spec.noise[kRows] != NoiseKind::equal;
    return genome_score_recovery({data, to_standardised(job), evens, team}, spec.rank);
  }));
}
