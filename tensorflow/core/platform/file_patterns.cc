#include <fnmatch.h>

#include <algorithm>

#include "tensorflow/core/platform/file_system.h"

namespace rillflow::files {
namespace {

constexpr std::string_view kWildcards = "*?[\\";

std::vector<std::string> ListIfAllowed(const std::string& directory) {
  if (!IsDirectory(directory)) return {};
  try {
    return List(directory);
  } catch (const Error& error) {
    if (error.code() != Code::kPermissionDenied && error.code() != Code::kNotFound) throw;
    return {};
  }
}

// Adds the matches of `rest` in `directory`, which is empty or ends with a slash.
void Collect(const std::string& directory, std::string_view rest, std::vector<std::string>& found) {
  const size_t wildcard = rest.find_first_of(kWildcards);
  if (wildcard == rest.npos) {
    if (std::string path = directory + std::string(rest); Exists(path)) found.push_back(path);
    return;
  }
  const size_t start = rest.rfind('/', wildcard) + 1;
  const size_t end = std::min(rest.find('/', wildcard), rest.size());
  const std::string parent = directory + std::string(rest.substr(0, start));
  const std::string part(rest.substr(start, end - start));
  const auto descend = [&](const std::string& name) {
    if (end == rest.size()) return found.push_back(parent + name);
    Collect(parent + name + '/', rest.substr(end + 1), found);
  };
  const std::vector<std::string> names = ListIfAllowed(parent);
  const size_t count = found.size();
  for (const std::string& name : names) {
    if (fnmatch(part.c_str(), name.c_str(), 0) == 0) descend(name);
  }
  if (found.size() == count && std::binary_search(names.begin(), names.end(), part)) descend(part);
}

}  // namespace

std::vector<std::string> Match(const std::string& pattern) {
  std::vector<std::string> found;
  // As in TensorFlow, matches start with "./" if the working directory is searched.
  const bool searches_here = pattern.find_first_of(kWildcards) < pattern.find('/');
  if (!pattern.empty()) Collect(searches_here ? "./" : "", pattern, found);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace rillflow::files
