#include "tensorflow/core/cuda/stand_in/machine.h"

#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

std::map<std::string, long>& Counts() {
  static auto& counts = *new std::map<std::string, long>;
  return counts;
}

float WithFraction(float value, int bits) {
  const uint32_t word = std::bit_cast<uint32_t>(value), unit = 1u << (23 - bits);
  const uint32_t rounded = (word + unit / 2 - 1 + (word / unit & 1)) & -unit;
  return value == value ? std::bit_cast<float>(rounded) : value;
}

}  // namespace

void CUstream_st::RunUntil(size_t count) {
  if (finished >= count) return;
  const stand_in::MemoryAccess access;
  while (finished < count) {
    const Work work = std::move(queue.front());
    queue.pop_front();
    ++finished;
    work();
  }
}

extern "C" long StandInCount(const char* name) {
  const auto lock = stand_in::Lock();
  return Counts()[name];
}

namespace stand_in {

std::unique_lock<std::recursive_mutex> Lock() {
  static auto& mutex = *new std::recursive_mutex;
  return std::unique_lock(mutex);
}

void Require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "The GPU's stand-in requires that %s.\n", rule);
  std::abort();
}

long Setting(const char* name, long otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atol(text) : otherwise;
}

void Count(const char* name) { ++Counts()[name]; }

void Queue(CUstream stream, Work work) {
  constexpr size_t kLongestQueue = 4096;
  Require(stream && stream->device == CurrentDevice(), "a stream's context is current");
  if (stream->capture) return stream->capture->works.push_back(std::move(work));
  stream->queue.push_back(std::move(work));
  if (stream->queue.size() > kLongestQueue) stream->Finish();
}

double FloatType::Load(const void* data, long index) const {
  if (bytes == 8) return static_cast<const double*>(data)[index];
  if (bytes == 4) return static_cast<const float*>(data)[index];
  if (!is_brain) return static_cast<const _Float16*>(data)[index];
  return std::bit_cast<float>(uint32_t{static_cast<const uint16_t*>(data)[index]} << 16);
}

void FloatType::Store(void* data, long index, double value) const {
  if (bytes == 8) {
    static_cast<double*>(data)[index] = value;
  } else if (bytes == 4) {
    static_cast<float*>(data)[index] = value;
  } else if (is_brain) {
    static_cast<uint16_t*>(data)[index] = std::bit_cast<uint32_t>(WithFraction(value, 7)) >> 16;
  } else {
    static_cast<_Float16*>(data)[index] = static_cast<_Float16>(value);
  }
}

double ToTensorFloat(double value) { return WithFraction(value, 10); }

}  // namespace stand_in
