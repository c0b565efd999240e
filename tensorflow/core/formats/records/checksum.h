// CRC-32C, as records and checkpoints store it.
#pragma once

#include <cstdint>
#include <string_view>

namespace rillflow {

// Continues from the checksum of what came before.
uint32_t Checksum(std::string_view bytes, uint32_t before = 0);

// The checksum of two stretches in a row, from that of each.
uint32_t JoinChecksums(uint32_t first, uint32_t second, uint64_t second_length);

// The stored form, which keeps data that holds checksums from having a trivial one itself.
inline uint32_t Masked(uint32_t checksum) {
  return ((checksum >> 15) | (checksum << 17)) + 0xa282ead8u;
}

// A number's bytes, which on all supported machines are in the files' order.
template <typename T>
std::string_view BytesOf(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

}  // namespace rillflow
