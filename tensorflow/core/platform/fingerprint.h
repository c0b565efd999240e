// String hashes whose values never change, since trained models and files depend on them.
#pragma once

#include <cstdint>
#include <string_view>

namespace rillflow {

struct Bits128 {
  bool operator==(const Bits128&) const = default;
  uint64_t low;
  uint64_t high;
};

// FarmHash's fingerprints.
uint64_t Fingerprint64(std::string_view bytes);
Bits128 Fingerprint128(std::string_view bytes);

// One fingerprint from two. The order matters.
uint64_t FingerprintCat64(uint64_t first, uint64_t second);

// MurmurHash64A, with TensorFlow's default seed.
uint64_t Hash64(std::string_view bytes, uint64_t seed = 0xDECAFCAFFE);

// SipHash-2-4.
uint64_t SipHash(Bits128 key, std::string_view bytes);

}  // namespace rillflow
