#include "tensorflow/core/platform/fingerprint.h"

#include <bit>
#include <cstring>
#include <utility>

namespace rillflow {
namespace {

static_assert(std::endian::native == std::endian::little);

using std::rotl;
using std::rotr;

constexpr uint64_t kPrime0 = 0xc3a5c85c97cb3127;
constexpr uint64_t kPrime1 = 0xb492b66fbe98f273;
constexpr uint64_t kPrime2 = 0x9ae16a3b2f90404f;
constexpr uint64_t kMurmur = 0xc6a4a7935bd1e995;

// Up to eight bytes as a little-endian number.
uint64_t Load(const char* from, size_t count = 8) {
  uint64_t word = 0;
  if (count > 0) std::memcpy(&word, from, count);
  return word;
}

uint64_t Fold(uint64_t word) { return word ^ (word >> 47); }

uint64_t Merge(uint64_t u, uint64_t v, uint64_t factor = 0x9ddfea08eb382d69) {
  return Fold((v ^ Fold((u ^ v) * factor)) * factor) * factor;
}

// A weak hash of 32 bytes and two seeds.
Bits128 Absorb32(const char* block, uint64_t a, uint64_t b) {
  const uint64_t last = Load(block + 24);
  const uint64_t start = a + Load(block);
  const uint64_t sum = start + Load(block + 8) + Load(block + 16);
  return {sum + last, rotr(b + start + last, 21) + rotr(sum, 44) + start};
}

// What FarmHash carries from one block of 64 bytes to the next.
struct LongState {
  // The last block of a 64-bit hash takes another factor and a weight of 9.
  void Absorb64(const char* block, uint64_t factor = kPrime1, uint64_t weight = 1) {
    x = rotr(x + y + v.low + Load(block + 8), 37) * factor;
    y = rotr(y + v.high + Load(block + 48), 42) * factor;
    x ^= w.high * weight;
    y += v.low * weight + Load(block + 40);
    z = rotr(z + w.low, 33) * factor;
    v = Absorb32(block, v.high * factor, x + w.low);
    w = Absorb32(block + 32, z + w.high, y + Load(block + 16));
    std::swap(x, z);
  }

  uint64_t x, y, z;
  Bits128 v = {0, 0}, w = {0, 0};
};

uint64_t HashUpTo16(const char* text, size_t size) {
  const uint64_t factor = kPrime2 + 2 * size;
  if (size >= 8) {
    const uint64_t head = Load(text) + kPrime2, tail = Load(text + size - 8);
    return Merge(rotr(tail, 37) * factor + head, (rotr(head, 25) + tail) * factor, factor);
  }
  if (size >= 4) return Merge(size + (Load(text, 4) << 3), Load(text + size - 4, 4), factor);
  if (size == 0) return kPrime2;
  const uint64_t front = Load(text, 1) + (Load(text + size / 2, 1) << 8);
  const uint64_t back = size + (Load(text + size - 1, 1) << 2);
  return Fold(front * kPrime2 ^ back * kPrime0) * kPrime2;
}

uint64_t HashUpTo64(const char* text, size_t size) {
  const char* end = text + size;
  const uint64_t factor = kPrime2 + 2 * size;
  const uint64_t a = Load(text) * (size <= 32 ? kPrime1 : kPrime2), b = Load(text + 8);
  const uint64_t c = Load(end - 8) * factor;
  const uint64_t y = rotr(a + b, 43) + rotr(c, 30) + Load(end - 16) * kPrime2;
  const uint64_t z = Merge(y, a + rotr(b + kPrime2, 18) + c, factor);
  if (size <= 32) return z;
  const uint64_t e = Load(text + 16) * factor, f = Load(text + 24);
  const uint64_t g = (y + Load(end - 32)) * factor, h = (z + Load(end - 24)) * factor;
  return Merge(rotr(e + f, 43) + rotr(g, 30) + h, e + rotr(f + a, 18) + g, factor);
}

Bits128 SeededBelow128(const char* text, size_t size, Bits128 seed) {
  auto [a, b] = seed;
  uint64_t c, d;
  if (size <= 16) {
    a = Fold(a * kPrime1) * kPrime1;
    c = b * kPrime1 + HashUpTo16(text, size);
    d = Fold(a + (size >= 8 ? Load(text) : c));
  } else {
    c = Merge(Load(text + size - 8) + kPrime1, a);
    d = Merge(b + size, c + Load(text + size - 16));
    a += d;
    for (size_t at = 0; at + 16 < size; at += 16) {
      a = (a ^ Fold(Load(text + at) * kPrime1) * kPrime1) * kPrime1;
      b ^= a;
      c = (c ^ Fold(Load(text + at + 8) * kPrime1) * kPrime1) * kPrime1;
      d ^= c;
    }
  }
  a = Merge(a, c);
  b = Merge(d, b);
  return {a ^ b, Merge(b, a)};
}

Bits128 Seeded128(const char* text, size_t size, Bits128 seed) {
  if (size < 128) return SeededBelow128(text, size, seed);
  LongState state = {seed.low, seed.high, size * kPrime1};
  auto& [x, y, z, v, w] = state;
  v.low = rotr(y ^ kPrime1, 49) * kPrime1 + Load(text);
  v.high = rotr(v.low, 42) * kPrime1 + Load(text + 8);
  w = {rotr(y + z, 35) * kPrime1 + x, rotr(x + Load(text + 88), 53) * kPrime1};
  const size_t left = size % 128;
  for (size_t at = 0; at < size - left; at += 64) state.Absorb64(text + at);
  x += rotr(v.low + z, 49) * kPrime0;
  y = y * kPrime0 + rotr(w.high, 37);
  z = z * kPrime0 + rotr(w.low, 27);
  w.low *= 9;
  v.low *= kPrime0;
  // The rest is read backwards, 32 bytes at a time.
  for (size_t done = 0; done < left; done += 32) {
    const char* block = text + size - done - 32;
    y = rotr(x + y, 42) * kPrime0 + v.high;
    w.low += Load(block + 16);
    x = x * kPrime0 + w.low;
    z += w.high + Load(block);
    w.high += v.low;
    v = Absorb32(block, v.low + z, v.high);
    v.low *= kPrime0;
  }
  x = Merge(x, v.low);
  y = Merge(y + z, w.low);
  return {Merge(x + v.high, w.high) + y, Merge(x + w.high, y + v.high)};
}

}  // namespace

uint64_t Fingerprint64(std::string_view bytes) {
  const char* text = bytes.data();
  const size_t size = bytes.size();
  if (size <= 16) return HashUpTo16(text, size);
  if (size <= 64) return HashUpTo64(text, size);
  constexpr uint64_t kSeed = 81, kStart = kSeed * kPrime1 + 113;
  LongState state = {kSeed * kPrime2 + Load(text), kStart, Fold(kStart * kPrime2 + 113) * kPrime2};
  auto& [x, y, z, v, w] = state;
  for (size_t at = 0; at + 64 < size; at += 64) state.Absorb64(text + at);
  const uint64_t factor = kPrime1 + 2 * (z & 0xff);
  w.low += (size - 1) % 64;
  v.low += w.low;
  w.low += v.low;
  state.Absorb64(text + size - 64, factor, 9);
  return Merge(Merge(v.low, w.low, factor) + Fold(y) * kPrime0 + z,
               Merge(v.high, w.high, factor) + x, factor);
}

Bits128 Fingerprint128(std::string_view bytes) {
  const char* text = bytes.data();
  if (bytes.size() < 16) return Seeded128(text, bytes.size(), {kPrime0, kPrime1});
  return Seeded128(text + 16, bytes.size() - 16, {Load(text), Load(text + 8) + kPrime0});
}

uint64_t FingerprintCat64(uint64_t first, uint64_t second) {
  const uint64_t mixed = (first ^ kMurmur ^ Fold(second * kMurmur) * kMurmur) * kMurmur;
  return Fold(Fold(mixed) * kMurmur);
}

uint64_t Hash64(std::string_view bytes, uint64_t seed) {
  uint64_t hash = seed ^ (bytes.size() * kMurmur);
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = (hash ^ Fold(Load(bytes.data()) * kMurmur) * kMurmur) * kMurmur;
  }
  if (!bytes.empty()) hash = (hash ^ Load(bytes.data(), bytes.size())) * kMurmur;
  return Fold(Fold(hash) * kMurmur);
}

uint64_t SipHash(Bits128 key, std::string_view bytes) {
  uint64_t a = key.low ^ 0x736f6d6570736575, b = key.high ^ 0x646f72616e646f6d;
  uint64_t c = key.low ^ 0x6c7967656e657261, d = key.high ^ 0x7465646279746573;
  auto mix = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) {
      a += b;
      c += d;
      b = rotl(b, 13) ^ a;
      d = rotl(d, 16) ^ c;
      a = rotl(a, 32) + d;
      c += b;
      b = rotl(b, 17) ^ c;
      d = rotl(d, 21) ^ a;
      c = rotl(c, 32);
    }
  };
  auto absorb = [&](uint64_t word) {
    d ^= word;
    mix(2);
    a ^= word;
  };
  const uint64_t size = bytes.size();
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) absorb(Load(bytes.data()));
  absorb(Load(bytes.data(), bytes.size()) | size << 56);
  c ^= 0xff;
  mix(4);
  return a ^ b ^ c ^ d;
}

}  // namespace rillflow
