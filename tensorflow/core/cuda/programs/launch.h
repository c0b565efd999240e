// Queueing a kernel on the current GPU. Each is compiled when it is first needed.
#pragma once

#include <string>
#include <string_view>

#include "tensorflow/core/cuda/device/gpu.h"
#include "tensorflow/core/kernels/cuda/arguments.h"

namespace rillflow::cuda {

// The dtypes that kernels compute on.
inline constexpr DTypeSet kComputed = kReal | DType::kBool;

// Their C++ names there, and that of a type for moving elements of so many bytes.
std::string_view TypeName(DType dtype);
std::string_view BytesTypeName(int64_t bytes);

// The largest power of two, up to `most`, that divides the address or the count.
inline int64_t AlignmentOf(int64_t number, int64_t most) {
  return (number | most) & -(number | most);
}
inline int64_t AlignmentOf(const void* data, int64_t most) {
  return AlignmentOf(AsAddress(data), most);
}

inline int64_t CeilDivide(int64_t count, int64_t share) { return (count + share - 1) / share; }
// For a thread to each item.
inline int64_t BlocksFor(int64_t items) { return CeilDivide(items, kThreads); }

// `key` tells kernels apart, and starts with the name of the kernel that `write` gives the source
// of, up to the first '<'. There may be fewer blocks than asked for.
void LaunchSource(const std::string& key, FunctionRef<std::string()> write, int64_t blocks,
                  const void* arguments);

// `body` is a function of a header in kernels/cuda, such as "Softmax<float, true>" of "softmax.h".
void LaunchBody(std::string_view header, const std::string& body, int64_t blocks,
                const void* arguments);

// The same from the template's name and parameters, among which a dtype stands for its type.
template <typename Arguments, typename... Parameters>
void Launch(const Arguments& arguments, int64_t blocks, std::string_view header,
            std::string_view name, const Parameters&... parameters) {
  std::string body(name);
  const auto append = [&]<typename T>(const T& parameter) {
    body += body.size() == name.size() ? "<" : ", ";
    if constexpr (std::is_same_v<T, DType>) {
      body += TypeName(parameter);
    } else {
      body += Piece(parameter).text();
    }
  };
  (append(parameters), ...);
  LaunchBody(header, body += '>', blocks, &arguments);
}

}  // namespace rillflow::cuda
