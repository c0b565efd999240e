#include "tensorflow/core/ops/candidates/distributions.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <vector>

#include "tensorflow/core/ops/checks/checks.h"
#include "tensorflow/core/platform/file_system.h"

namespace rillflow::candidates {
namespace {

int64_t Range(const OpContext& context) { return context.attr("range_max").as_int(); }

class Even : public Distribution {
 public:
  explicit Even(int64_t range) : range_(range) {}
  int64_t Draw(Words& words) const override {
    // The lowest words would make small classes likelier.
    const uint64_t lowest = std::has_single_bit(range_) ? 0 : UINT64_MAX % range_ + 1;
    uint64_t word = words.Next();
    while (word < lowest) word = words.Next();
    return word % range_;
  }
  double Probability(int64_t) const override { return 1.0 / range_; }
  int64_t support() const override { return range_; }

 private:
  const uint64_t range_;
};

class Zipfian : public Distribution {
 public:
  explicit Zipfian(int64_t range) : range_(range), log_range_(std::log1p(range)) {}
  int64_t Draw(Words& words) const override {
    return (static_cast<uint64_t>(std::exp(words.NextDouble() * log_range_)) - 1) % range_;
  }
  double Probability(int64_t value) const override {
    return std::log1p(1 / (value + 1.0)) / log_range_;
  }
  int64_t support() const override { return range_; }

 private:
  const int64_t range_;
  const double log_range_;
};

// A weight, its two nodes, and the first half of the nodes again while they grow.
constexpr int64_t kBytesPerWeight = 4 * sizeof(double);

// A binary tree of sums, so that both drawing and changing a weight take logarithmic time. Node i
// has the children 2i and 2i + 1, and the weights are the second half of the nodes.
class Weighted : public Distribution {
 public:
  Weighted(const std::vector<double>& weights, bool learns)
      : range_(weights.size()), learns_(learns), sums_(range_) {
    sums_.insert(sums_.end(), weights.begin(), weights.end());
    for (int64_t i = range_ - 1; i > 0; --i) sums_[i] = sums_[2 * i] + sums_[2 * i + 1];
    support_ = range_ - std::ranges::count(weights, 0.0);
    RF_REQUIRE(support_ > 0 && std::isfinite(sums_[1]),
               "the weights must have a positive and finite sum, but it is ", sums_[1]);
  }
  int64_t Draw(Words& words) const override {
    double rest = words.NextDouble() * sums_[1];
    int64_t node = 1;
    while (node < range_) {
      node *= 2;
      if (rest >= sums_[node] && sums_[node + 1] > 0) rest -= sums_[node++];
    }
    return node - range_;
  }
  double Probability(int64_t value) const override { return sums_[range_ + value] / sums_[1]; }
  int64_t support() const override { return support_; }
  void Observe(int64_t value) override {
    for (int64_t node = range_ + value; learns_ && node > 0; node /= 2) ++sums_[node];
  }

 private:
  const int64_t range_;
  const bool learns_;
  int64_t support_;
  std::vector<double> sums_;
};

// The number after the last comma of each line.
std::vector<double> ReadVocabulary(const std::string& path) {
  const std::string text = files::ReadFile(path);
  std::vector<double> weights;
  for (size_t start = 0, end; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    std::string_view field = std::string_view(text).substr(start, end - start);
    field.remove_prefix(field.rfind(',') + 1);
    field.remove_prefix(std::min(field.find_first_not_of(" \t"), field.size()));
    field = field.substr(0, field.find_last_not_of(" \t\r") + 1);
    if (field.empty() && end - start <= 1) continue;
    const char* const last = field.data() + field.size();
    const auto parsed = std::from_chars(field.data(), last, weights.emplace_back());
    RF_REQUIRE(parsed.ec == std::errc() && parsed.ptr == last, "entry ", weights.size(), " of ",
               path, " must end in a weight");
  }
  return weights;
}

}  // namespace

uint64_t Words::Next() {
  if (used_ % 2 == 0) block_ = stream_.Skipped(used_ / 2).Block();
  return JoinWords(&block_[used_++ % 2 * 2]);
}

double Words::NextDouble() {
  // The first word gives the high bits of the mantissa.
  return (std::rotl(Next(), 32) & ((uint64_t{1} << 52) - 1)) * 0x1p-52;
}

std::unique_ptr<Distribution> Uniform(const OpContext& context) {
  return std::make_unique<Even>(Range(context));
}

std::unique_ptr<Distribution> LogUniform(const OpContext& context) {
  return std::make_unique<Zipfian>(Range(context));
}

std::unique_ptr<Distribution> FixedUnigram(const OpContext& context) {
  const std::string& path = context.attr("vocab_file").as_string();
  std::vector<double> counts;
  for (const AttrValue& count : context.attr("unigrams").as_list())
    counts.push_back(count.as_float());
  RF_REQUIRE(path.empty() != counts.empty(), "just one of vocab_file and unigrams must be given");
  if (counts.empty()) counts = ReadVocabulary(path);
  const int64_t reserved = context.attr("num_reserved_ids").as_int();
  const int64_t shards = context.attr("num_shards").as_int(),
                shard = context.attr("shard").as_int();
  RF_REQUIRE(reserved >= 0 && shard >= 0 && shard < shards,
             "num_reserved_ids must not be negative and shard must be in [0, num_shards), but they "
             "are ",
             reserved, ", ", shard, " and ", shards);
  const int64_t ids = AddDims(reserved, counts.size());
  const int64_t own = ids / shards + (shard < ids % shards);
  RF_REQUIRE(own == Range(context), "range_max is ", Range(context), ", but there are ", own,
             " weights");
  const double distortion = context.attr("distortion").as_float();
  RequireRoom(own, kBytesPerWeight);
  std::vector<double> weights(own);
  for (int64_t i = 0; i < own; ++i) {
    const int64_t entry = shard + i * shards - reserved;
    if (entry < 0) continue;
    RF_REQUIRE(counts[entry] >= 0, "the weights must not be negative, but one is ", counts[entry]);
    weights[i] = std::pow(counts[entry], distortion);
  }
  return std::make_unique<Weighted>(weights, false);
}

std::unique_ptr<Distribution> LearnedUnigram(const OpContext& context) {
  RF_REQUIRE(Range(context) <= INT32_MAX, "range_max must be below 2^31, but is ", Range(context));
  RequireRoom(Range(context), kBytesPerWeight);
  return std::make_unique<Weighted>(std::vector<double>(Range(context), 1), true);
}

}  // namespace rillflow::candidates
