// The distributions over the classes [0, range) that candidate samplers draw from.
#pragma once

#include <memory>

#include "tensorflow/core/framework/op_context.h"
#include "tensorflow/core/kernels/cpu/random/philox.h"

namespace rillflow::candidates {

// A stream, read 64 bits at a time.
class Words {
 public:
  explicit Words(Philox stream) : stream_(stream) {}
  uint64_t Next();
  // In [0, 1).
  double NextDouble();

 private:
  Philox stream_;
  std::array<uint32_t, 4> block_;
  uint64_t used_ = 0;
};

class Distribution {
 public:
  virtual ~Distribution() = default;
  virtual int64_t Draw(Words& words) const = 0;
  virtual double Probability(int64_t value) const = 0;
  // How many classes can be drawn.
  virtual int64_t support() const = 0;
  // Hears of each true class after a call's draws.
  virtual void Observe(int64_t value) {}
};

// Each reads the op's attributes.
std::unique_ptr<Distribution> Uniform(const OpContext& context);
std::unique_ptr<Distribution> LogUniform(const OpContext& context);
std::unique_ptr<Distribution> FixedUnigram(const OpContext& context);
std::unique_ptr<Distribution> LearnedUnigram(const OpContext& context);

}  // namespace rillflow::candidates
