#include "tensorflow/core/formats/limits/limits.h"

#include <cstdlib>

#include "tensorflow/core/platform/errors.h"

namespace rillflow {

int64_t LimitFromEnvironment(const char* variable, int64_t usual) {
  const char* text = std::getenv(variable);
  if (!text || !*text) return usual;
  char* end;
  const int64_t limit = std::strtoll(text, &end, 10);
  RF_REQUIRE(!*end && limit >= 0, variable, " must be a number of bytes, not '", text, "'");
  return limit;
}

}  // namespace rillflow
