// One run of a program. Its kernel is specialized to how each operand is read, but not to any size.
#pragma once

#include "tensorflow/core/cuda/programs/program.h"

namespace rillflow::cuda {

class ProgramLaunch {
 public:
  // The box is not empty.
  ProgramLaunch(const Program& program, IntSpan box, std::vector<Operand> operands);

  void Queue();

 private:
  // How a thread reaches its few neighbouring elements of an operand.
  enum Access : char {
    // A scalar among the launch's arguments.
    kImmediate = 'i',
    // One element for the whole box.
    kUniform = 'u',
    // With one aligned instruction: at the thread's own place, or at one that strides give.
    kDense = 'd',
    kPacked = 'p',
    // One element for all of a thread's lanes.
    kRepeated = 'r',
    kStrided = 's',
    kPosition = 'n',
  };

  static bool HasStrides(char access) {
    return access != kImmediate && access != kUniform && access != kDense;
  }

  void MergeAxes(IntSpan box);
  DType DTypeOf(int operand) const;
  Access AccessOf(const Operand& operand, int lanes) const;
  void QueueWith(int lanes);
  std::string Source(const std::string& accesses, int lanes, bool is_narrow, int words) const;

  const Program& program_;
  std::vector<Operand> operands_;
  Dims box_;
};

}  // namespace rillflow::cuda
