#include "tensorflow/core/kernels/cpu/random/philox.h"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/cpu/random/philox.cc"
#include "hwy/foreach_target.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace rillflow::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kRounds = 10;
constexpr uint32_t kMultipliers[] = {0xD2511F53, 0xCD9E8D57};
constexpr uint32_t kKeySteps[] = {0x9E3779B9, 0xBB67AE85};

namespace {

constexpr hn::ScalableTag<uint64_t> d;
constexpr hn::ScalableTag<uint32_t> d32;
using Vector = hn::Vec<decltype(d)>;

// One block for each lane. A word is the low half of its lane, and the high half is ignored.
struct Blocks {
  Vector a, b, c, e;

  HWY_INLINE Blocks(const Philox& start, Vector offsets) {
    a = hn::Add(hn::Set(d, start.low), offsets);
    c = hn::Sub(hn::Set(d, start.high), hn::VecFromMask(d, hn::Lt(a, offsets)));
    b = hn::ShiftRight<32>(a);
    e = hn::ShiftRight<32>(c);
  }

  HWY_INLINE void Round(Vector first_key, Vector second_key) {
    const Vector first = hn::MulEven(hn::BitCast(d32, a), hn::Set(d32, kMultipliers[0]));
    const Vector second = hn::MulEven(hn::BitCast(d32, c), hn::Set(d32, kMultipliers[1]));
    a = hn::Xor3(hn::ShiftRight<32>(second), b, first_key);
    c = hn::Xor3(hn::ShiftRight<32>(first), e, second_key);
    b = second;
    e = first;
  }

  static HWY_INLINE Vector Join(Vector low, Vector high) {
    return hn::BitCast(d, hn::InterleaveEven(d32, hn::BitCast(d32, low), hn::BitCast(d32, high)));
  }

  HWY_INLINE void Store(uint32_t* words) const {
    hn::StoreInterleaved2(Join(a, b), Join(c, e), d, reinterpret_cast<uint64_t*>(words));
  }
};

// Fills whole pairs of vectors, and returns the number of blocks that they hold.
int64_t FillVectors(const Philox& start, uint64_t step, int64_t count, uint32_t* words) {
  const int64_t lanes = hn::Lanes(d);
  const Vector stride = hn::Set(d, lanes * step);
  Vector offsets = hn::Mul(hn::Iota(d, 0), hn::Set(d, step));
  int64_t done = 0;
  for (; done + 2 * lanes <= count; done += 2 * lanes) {
    // Two at once hide the latency of the multiplications.
    Blocks first(start, offsets), second(start, hn::Add(offsets, stride));
    offsets = hn::Add(offsets, hn::Add(stride, stride));
    Vector first_key = hn::Set(d, start.key), second_key = hn::Set(d, start.key >> 32);
    for (int round = 0; round < kRounds; ++round) {
      first.Round(first_key, second_key);
      second.Round(first_key, second_key);
      first_key = hn::Add(first_key, hn::Set(d, kKeySteps[0]));
      second_key = hn::Add(second_key, hn::Set(d, kKeySteps[1]));
    }
    first.Store(words + 4 * done);
    second.Store(words + 4 * (done + lanes));
  }
  return done;
}

}  // namespace
}  // namespace rillflow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rillflow {

HWY_EXPORT(FillVectors);

namespace {

void ThreeFry(uint64_t key, uint64_t counter, uint32_t* words) {
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const uint32_t first = key, second = key >> 32,
                 keys[] = {first, second, first ^ second ^ 0x1BD11BDA};
  uint32_t a = counter + first, b = (counter >> 32) + second;
#pragma GCC unroll 20
  for (int round = 1; round <= 20; ++round) {
    a += b;
    b = std::rotl(b, kRotations[(round - 1) % 8]) ^ a;
    if (round % 4 == 0) a += keys[round / 4 % 3], b += keys[(round / 4 + 1) % 3] + round / 4;
  }
  words[0] = a, words[1] = b;
}

}  // namespace

std::array<uint32_t, 4> Philox::Block() const {
  if (is_threefry) {
    std::array<uint32_t, 4> block;
    ThreeFry(key, 2 * low, &block[0]);
    ThreeFry(key, 2 * low + 1, &block[2]);
    return block;
  }
  using HWY_NAMESPACE::kKeySteps, HWY_NAMESPACE::kMultipliers, HWY_NAMESPACE::kRounds;
  uint32_t a = low, b = low >> 32, c = high, e = high >> 32;
  uint32_t first_key = key, second_key = key >> 32;
  for (int round = 0; round < kRounds; ++round) {
    const uint64_t first = uint64_t{a} * kMultipliers[0], second = uint64_t{c} * kMultipliers[1];
    a = second >> 32 ^ b ^ first_key;
    c = first >> 32 ^ e ^ second_key;
    b = second;
    e = first;
    first_key += kKeySteps[0];
    second_key += kKeySteps[1];
  }
  return {a, b, c, e};
}

void Philox::Fill(uint64_t step, int64_t count, uint32_t* words) const {
  const int64_t done =
      is_threefry ? 0 : HWY_DYNAMIC_DISPATCH(FillVectors)(*this, step, count, words);
  for (int64_t i = done; i < count; ++i) {
    std::memcpy(words + 4 * i, Skipped(i * step).Block().data(), 4 * sizeof(uint32_t));
  }
}

Philox StreamOfSeed(uint64_t first, uint64_t second) {
  constexpr uint64_t kScramblingKey = 0x02461e293ec8f720;
  const auto block = Philox{kScramblingKey, first, second}.Block();
  return {JoinWords(&block[0]), 0, JoinWords(&block[2])};
}

}  // namespace rillflow
#endif
