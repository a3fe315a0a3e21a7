#include <map>

#include "core/engine/em_engine.h"
#include "core/series/frequencies.h"
#include "core/series/smoother.h"

namespace hetpca {
namespace {

/// A quick component can be sure and yet add little to the variance of slow noise. Its amplitude
/// is taken to be at least this share of the variance along it.
constexpr double kLeastSignalShare = 0.05;

/// What is left of a peak, or of a changing level, ties neighbouring frequencies to each other. So
/// their signs are flipped together, unless that would keep a wide table from its Gram matrix.
constexpr Index kWidestBand = 8, kFewestBands = 32, kGramWidth = 10;

/// Gaps are drawn from up to this many components. Later ones are slow to draw, and leave little.
constexpr Index kMostDrawnRank = 8;

/// A factor's contrasts are uncorrelated until they are filtered. Null copies keep what the columns
/// of one set share, so that is taken out again.
void whiten_sets(Matrix& x, const std::vector<int>& labels) {
  std::map<int, std::vector<Index>> sets;
  for (std::size_t j = 0; j < labels.size(); ++j) sets[labels[j]].push_back(static_cast<Index>(j));
  for (const auto& set : sets) {
    const std::vector<Index>& columns = set.second;
    Matrix own = Matrix::NullaryExpr(x.rows(), static_cast<Index>(columns.size()),
                                     [&](Index i, Index c) { return x(i, columns[c]); });
    const Eigenpairs pairs = symmetric_eigen(cross_product(own, own));
    const Array share = pairs.values.array() / std::max(pairs.values.mean(), 1e-100);
    own = product(own, product(pairs.vectors * share.max(1e-6).rsqrt().matrix().asDiagonal(),
                               pairs.vectors.transpose()));
    for (Index c = 0; c < own.cols(); ++c) x.col(columns[c]) = own.col(c);
  }
}

class SeriesEngine : public EmEngine {
 public:
  SeriesEngine(Problem own, NoiseKind column_noise)
      : EmEngine(std::move(own)),
        order_(problem().dependence.timeline()),
        column_noise_(column_noise) {}

  RankCandidate candidate(Index rank) override {
    const Index drawn = pattern().complete() ? 0 : std::min(rank, kMostDrawnRank);
    if (std::exchange(drawn_rank_, drawn) != drawn) tested_ = on_frequencies(drawn_table(drawn));
    RankCandidate found = tested_->candidate(rank);
    found.fit.noise[kRows] = Array::Constant(order_.size(), found.fit.noise[kRows].mean());
    return found;
  }

  // Flipped frequencies leave each column its spectrum, and no relation to the others.
  Matrix spectra(Index count, const CopyKeys& keys) override {
    Matrix x = drawn_table(0);
    take_cosines(x, order_.series(), team());
    const Cells cells(as_source(x)->lay_out(unchanged_columns(x.cols()), Walk::none, team()),
                      team());
    const LineWeights equal{Array::Ones(x.rows()), Array::Ones(x.cols())};
    return flipped_spectra(cells, cells, equal,
                           {cells, {{}, problem().dependence.labels(kColumns)}}, count, keys);
  }

 private:
  // The frequencies give the axes. The rest of the model is that of the rows as they are.
  Fit find_fit(Index rank, const Stopping& stopping, Index /*extra*/) override {
    const Index n = order_.size();
    const Index d = problem().size(kColumns);
    rank = std::min({rank, d, std::max<Index>(n - problem().design.cols() - 1, 0)});
    Matrix x = table_of(problem().seen);
    Stream stream(0);
    if (x.hasNaN()) x = smoother(Matrix(x), rank, stream).mean();
    FitReport weighed = on_frequencies(x)->report(rank, stopping);
    Matrix& axes = weighed.fit.model.rotation;
    rank = axes.cols();
    const Matrix design = order_.sorted(problem().design);
    const Matrix coefficients =
        slope_on_design(cross_product(design, design), cross_product(design, x));
    x -= product(design, coefficients);
    const Matrix scores = product(x, axes);
    const Array left = (x - product(scores, axes.transpose())).colwise().squaredNorm().array() / n +
                       kLeastVariance;
    const double noise = left.sum() / static_cast<double>(std::max<Index>(d - rank, 1));
    const Array along = scores.colwise().squaredNorm() / n;
    const Vector theta = (along - noise).max(kLeastSignalShare * along).sqrt();
    const Index size = rank + design.cols();
    Matrix columns = Matrix::Zero(padded(d), size);
    columns.topLeftCorner(d, rank) = axes * theta.asDiagonal();
    columns.topRightCorner(d, design.cols()) = coefficients.transpose();
    Fit fit{{{std::move(columns), {Matrix::Zero(padded(d), triangle(size)), {}}},
             Matrix::Identity(rank, rank),
             column_noise_ == NoiseKind::equal ? Array(Array::Ones(d)) : Array(left / left.mean()),
             {noise},
             std::move(axes),
             theta},
            Array::Constant(n, noise),
            std::move(weighed.fit.trace)};
    fit.noise = noise;
    fit.amplitude = theta;
    return fit;
  }

  Team& team() { return problem().cells.team(); }

  static std::shared_ptr<const Source> as_source(Matrix x) {
    return dense_source(Table(std::make_shared<const Matrix>(std::move(x))));
  }

  // The ordinary fit starts it, since that one finds its way through gaps that come in blocks.
  Smoother smoother(const Matrix& x, Index rank, Stream& stream) {
    rank = std::min(rank, 2 * x.cols() / 3);
    Matrix scores;
    if (rank > 0) {
      const Fit fit = EmEngine::find_fit(rank, kRankStopping, 0);
      scores = order_.sorted(score_training_rows(problem(), fit).projected);
    }
    return {x, order_, scores, stream, team()};
  }

  Matrix table_of(const Cells& cells) { return order_.sorted(cells.as_matrix()); }

  // Gaps that are drawn from a model of some rank add no component beyond it.
  Matrix drawn_table(Index rank) {
    Matrix x = table_of(problem().seen);
    if (problem().likelihood) {
      const Matrix working = table_of(cells_without_design());
      x = problem().traits.informative_gaps ? working : x.array().isNaN().select(x, working).eval();
    }
    Stream stream(0);
    return x.hasNaN() ? smoother(x, rank, stream).draw(stream) : x;
  }

  std::unique_ptr<Engine> on_frequencies(const Matrix& x) {
    Matrix rows = independent_rows(x, order_.sorted(problem().design), order_, team());
    whiten_sets(rows, problem().dependence.labels(kColumns));
    // The fit's floors and tolerances are for a mean variance of 1.
    rows *= std::sqrt(rows.size()) / std::max(rows.norm(), 1e-100);
    const Index band = std::min(rows.rows() / kFewestBands, kWidestBand);
    std::vector<int> bands(band > 1 && rows.cols() < kGramWidth * rows.rows() ? rows.rows() : 0);
    for (std::size_t i = 0; i < bands.size(); ++i) bands[i] = static_cast<int>(i / band);
    Dataset data{as_source(std::move(rows))};
    data.dependence = {std::move(bands), problem().dependence.labels(kColumns)};
    const Spec spec{0,
                    {false, Array::Zero(x.cols()), Array::Ones(x.cols())},
                    {NoiseKind::own, column_noise_},
                    kRankStopping};
    return em_engine(data, unchanged_columns(x.cols()), spec, team());
  }

  Order order_;
  NoiseKind column_noise_;
  std::unique_ptr<Engine> tested_;
  Index drawn_rank_ = -1;
};

}  // namespace

std::unique_ptr<Engine> series_engine(const Dataset& data, const Standardised& columns,
                                      const Spec& spec, Team& team) {
  return std::make_unique<SeriesEngine>(Problem(data, columns, spec, team), spec.noise[kColumns]);
}

}  // namespace hetpca
