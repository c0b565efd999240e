#include "tensorflow/core/formats/records/checksum.h"

#include <crc32c/crc32c.h>

namespace rillflow {
namespace {

// The product of two polynomials modulo Castagnoli's. The top bit stands for 1.
uint32_t Multiply(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (; a; a <<= 1) {
    if (a >> 31) product ^= b;
    b = (b >> 1) ^ (b & 1 ? 0x82f63b78u : 0);
  }
  return product;
}

}  // namespace

uint32_t Checksum(std::string_view bytes, uint32_t before) {
  return crc32c::Extend(before, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

uint32_t JoinChecksums(uint32_t first, uint32_t second, uint64_t second_length) {
  // Each byte that follows multiplies by x^8.
  for (uint32_t power = 1u << 23; second_length; second_length >>= 1) {
    if (second_length & 1) first = Multiply(first, power);
    power = Multiply(power, power);
  }
  return first ^ second;
}

}  // namespace rillflow
