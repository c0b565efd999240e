// Replacing several entries of a directory as one, whenever the process may die.
//
// The new entries are written to a staging directory. Once they are on disk, a mark there says that
// they are complete, and then they move into place. Before the mark the old entries are untouched,
// and after it any reader or writer can finish the move.
#pragma once

#include "tensorflow/core/platform/file_system.h"

namespace rillflow::files {

class StagedFiles {
 public:
  // Makes `directory` if need be. `name` says what is replaced, such as a checkpoint's prefix
  // within it. Writers of one name take turns.
  StagedFiles(const std::string& directory, const std::string& name);
  StagedFiles(const StagedFiles&) = delete;
  // Discards what was not committed.
  ~StagedFiles();

  // An empty directory at first.
  const std::string& path() const { return staging_; }

  // Each entry of path() replaces the one of its name whole: directories first, and then files in
  // sorted order. The entries named in `obsolete` go away, unless they are replaced.
  void Commit(const std::vector<std::string>& obsolete = {});

 private:
  std::string directory_;
  std::string staging_;
  std::shared_ptr<void> lock_;
  bool is_committed_ = false;
};

// Call this before reading. It finishes a commit that was cut short, or waits for one under way.
void RecoverStagedFiles(const std::string& directory, const std::string& name);

}  // namespace rillflow::files
