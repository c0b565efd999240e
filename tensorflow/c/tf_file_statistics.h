#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct TF_FileStatistics {
  int64_t length;
  // The last change, in nanoseconds since 1970.
  int64_t mtime_nsec;
  bool is_directory;
} TF_FileStatistics;
