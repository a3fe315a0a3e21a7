#include "core/genome/genotypes.h"

#include <cstring>
#include <fstream>
#include <stdexcept>

// A byte holds four calls, so its 256 values index a table of sums that serves all four at once
// (Liberty and Zucker, 2009).
namespace hetpca {
namespace {

constexpr Index kBedHeader = 3, kWordsRead = 64;
constexpr std::uint32_t kLowBits = 0x55555555;

using Words = Eigen::Matrix<std::uint32_t, Eigen::Dynamic, Eigen::Dynamic>;

/// Each row is a 16 x 16 matrix of calls, with one line in each word, and is transposed in place.
HETPCA_INLINE void transpose_calls(Words& x) {
  constexpr std::array<std::uint32_t, 4> kKept{0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF};
  for (unsigned stage = 0, apart = 1; stage < 4; ++stage, apart *= 2) {
    for (unsigned line = 0; line < 16; ++line) {
      for (Index at = 0; (line & apart) == 0 && at < x.rows(); at += 8) {
        auto& first = *LanesOf<std::uint32_t, 8>::at(&x(at, line));
        auto& second = *LanesOf<std::uint32_t, 8>::at(&x(at, line + apart));
        const Unsigned8 moved = (first >> 2 * apart ^ second) & kKept[stage];
        second ^= moved;
        first ^= moved << 2 * apart;
      }
    }
  }
}

class BedReader {
 public:
  explicit BedReader(const Bed& bed) : bed_(bed), length_(divide_up(bed.all_people, 4)) {
    if (!bed.path.empty()) file_.open(bed.path, std::ios::binary);
  }

  /// Variant j's calls, 16 people to a word.
  void read(Index j, Eigen::Ref<Words> out) {
    const Index variant = j < static_cast<Index>(bed_.variants.size()) ? bed_.variants[j] : -1;
    if (variant < 0) {
      out.setConstant(kLowBits);
      return;
    }
    if (bed_.path.empty()) {
      std::memcpy(out.data(), bed_.bytes + variant * length_, length_);
    } else {
      if (variant != next_) file_.seekg(kBedHeader + variant * length_);
      if (!file_.read(reinterpret_cast<char*>(out.data()), length_))
        throw std::runtime_error("the .bed file could not be read");
      next_ = variant + 1;
    }
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    out = out.unaryExpr([](std::uint32_t word) { return __builtin_bswap32(word); });
#endif
    if (bed_.is_swapped[j] != 0)
      out = out.unaryExpr(
          [](std::uint32_t word) { return word ^ (~(word ^ word >> 1U) & kLowBits) * 3; });
  }

 private:
  const Bed& bed_;
  Index length_, next_ = -1;
  std::ifstream file_;
};

using ByByte = Float8[4][256];

HETPCA_INLINE void sum_by_byte(const std::uint32_t* words, const Octets& in, ByByte& table) {
  std::memset(table, 0, sizeof(ByByte));
  const float* values = in.data();
  for (const std::uint32_t* end = words + in.cols(); words < end; ++words, values += 8) {
    const Float8 own = *lanes(values);
    const std::uint32_t word = *words;
    HETPCA_UNROLL
    for (unsigned b = 0; b < 4; ++b) table[b][word >> 8 * b & 255U] += own;
  }
}

/// From the sums for each value of a byte to those for each of its four variants' calls.
HETPCA_INLINE void split_by_call(const Float8* by_byte, ByCall* by_call) {
  Float8 low[16] = {};
  for (int high = 0; high < 16; ++high, by_byte += 16) {
    Float8 part[4] = {};
    HETPCA_UNROLL
    for (int at = 0; at < 16; ++at) {
      low[at] += by_byte[at];
      part[at % 4] += by_byte[at];
    }
    const Float8 sum = (part[0] + part[1]) + (part[2] + part[3]);
    by_call[2][high % 4] += sum;
    by_call[3][high / 4] += sum;
  }
  HETPCA_UNROLL
  for (int at = 0; at < 16; ++at) {
    by_call[0][at % 4] += low[at];
    by_call[1][at / 4] += low[at];
  }
}

HETPCA_INLINE void join_by_byte(const ByCall* by_call, Float8* by_byte) {
  Float8 low[16];
  HETPCA_UNROLL
  for (int at = 0; at < 16; ++at) low[at] = by_call[0][at % 4] + by_call[1][at / 4];
  for (int high = 0; high < 16; ++high, by_byte += 16) {
    const Float8 both = by_call[2][high % 4] + by_call[3][high / 4];
    HETPCA_UNROLL
    for (int at = 0; at < 16; ++at) by_byte[at] = low[at] + both;
  }
}

HETPCA_INLINE void add_by_byte(const std::uint32_t* words, const ByByte& table, Octets& out) {
  float* sums = out.data();
  for (const std::uint32_t* end = words + out.cols(); words < end; ++words, sums += 8) {
    const std::uint32_t word = *words;
    *lanes(sums) += (table[0][word & 255U] + table[1][word >> 8U & 255U]) +
                    (table[2][word >> 16U & 255U] + table[3][word >> 24U]);
  }
}

}  // namespace

Genotypes::Genotypes(const Bed& bed, Team& team)
    : variants_(static_cast<Index>(bed.variants.size())),
      words_(bed.people.size(), divide_up(variants_, kPerWord)) {
  team.for_ranges(words(), kWordsRead, [&](Range some, int /*worker*/) {
    BedReader reader(bed);
    Words tiles = Words::Zero(padded(divide_up(bed.all_people, kPerWord)), kPerWord);
    std::vector<Index> place;
    for (const int person : bed.people)
      place.push_back(person % kPerWord * tiles.rows() + person / kPerWord);
    for (Index word = some.first; word < some.end(); ++word) {
      for (Index line = 0; line < kPerWord; ++line)
        reader.read(word * kPerWord + line, tiles.col(line));
      vectorised([&] { transpose_calls(tiles); });
      std::transform(place.begin(), place.end(), &words_(0, word),
                     [&](Index at) { return tiles.data()[at]; });
    }
  });
}

void Genotypes::pass(Range words, const Octets* in, const Change& change, Octets* out) const {
  alignas(64) ByByte table;
  for (Index word = words.first; word < words.end(); ++word) {
    ByCall by_call[kPerWord] = {};
    if (in != nullptr) {
      vectorised([&] {
        sum_by_byte(&words_(0, word), *in, table);
        for (Index b = 0; b < 4; ++b) split_by_call(table[b], by_call + 4 * b);
      });
    }
    const Index first = word * kPerWord;
    const Index count = std::min(kPerWord, variants_ - first);
    for (Index line = 0; line < count; ++line) change(first + line, by_call[line]);
    if (out == nullptr) continue;
    std::memset(by_call + count, 0, (kPerWord - count) * sizeof(ByCall));
    vectorised([&] {
      for (Index b = 0; b < 4; ++b) join_by_byte(by_call + 4 * b, table[b]);
      add_by_byte(&words_(0, word), table, *out);
    });
  }
}

Index pack_genotypes(const DataView& x, std::uint8_t* bytes) {
  const Index length = divide_up(x.rows(), 4);
  std::fill_n(bytes, length * x.cols(), 0);
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      const double value = x(i, j);
      const int call =
          int{std::isnan(value)} * kNoCall + int{value == 1} * kHeterozygous + int{value == 0} * 3;
      if (call == 0 && value != 2) return j * x.rows() + i;
      bytes[j * length + i / 4] |= static_cast<unsigned>(call) << 2 * static_cast<unsigned>(i % 4);
    }
  }
  return -1;
}

}  // namespace hetpca
