// What one use of an op may do to files, the terminal and Python.
#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace rillflow {

class KernelContext;

// It lies in a private attribute of an op with kDoesIo, so every copy of the node has it too.
class IoPermission : public Object {
 public:
  // Runs the op's kernel, or throws a permission-denied error.
  virtual void Run(KernelContext& context) const = 0;
};
inline constexpr std::string_view kPermissionAttr = "_permission";

}  // namespace rillflow
