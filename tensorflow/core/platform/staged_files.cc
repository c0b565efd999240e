#include "tensorflow/core/platform/staged_files.h"

#include <algorithm>

namespace rillflow::files {
namespace {

// It holds the names of the obsolete entries, each followed by a slash.
constexpr std::string_view kMark = ".complete";

std::string StagingPath(const std::string& directory, const std::string& name) {
  return JoinPath(directory, "." + name + ".staged");
}

bool IsComplete(const std::string& staging) { return Exists(JoinPath(staging, kMark)); }

void RemoveIfPresent(const std::string& path) {
  if (Exists(path)) RemoveTree(path);
}

void SyncTree(const std::string& path) {
  if (IsDirectory(path)) {
    for (const std::string& name : List(path)) SyncTree(JoinPath(path, name));
  }
  Sync(path);
}

void MoveIntoPlace(const std::string& staging, const std::string& directory) {
  for (const bool moves_directories : {true, false}) {
    for (const std::string& name : List(staging)) {
      const std::string from = JoinPath(staging, name), to = JoinPath(directory, name);
      if (name == kMark || IsDirectory(from) != moves_directories) continue;
      if (moves_directories) RemoveIfPresent(to);
      Rename(from, to);
    }
  }
  Sync(directory);
}

std::vector<std::string> ObsoleteEntries(const std::string& staging) {
  const std::string text = ReadFile(JoinPath(staging, kMark));
  std::vector<std::string> names;
  for (size_t at = 0, end; (end = text.find('/', at)) != text.npos; at = end + 1)
    names.push_back(text.substr(at, end - at));
  return names;
}

// Each step may be repeated.
void Finish(const std::string& staging, const std::string& directory) {
  for (const std::string& name : ObsoleteEntries(staging))
    RemoveIfPresent(JoinPath(directory, name));
  MoveIntoPlace(staging, directory);
  RemoveFile(JoinPath(staging, kMark));
}

bool IsPartOf(const std::string& name, std::string_view entry) {
  constexpr std::string_view kModelParts[] = {"assets", "debug", "fingerprint.pb", "variables"};
  const bool is_of_model = std::ranges::find(kModelParts, entry) != std::end(kModelParts);
  if (entry == "." || entry == ".." || entry.find('\0') != entry.npos) return false;
  return entry.starts_with(name + ".") || (name == "saved_model" && is_of_model);
}

// What is staged may have come with a stranger's model, so it may touch nothing else.
std::shared_ptr<void> LockAndFinish(const std::string& directory, const std::string& name) {
  const std::string staging = StagingPath(directory, name);
  FileSystem& system = FileSystemFor(staging, Access::kWrite);
  const std::string parent = system.Resolve(directory.empty() ? "." : directory);
  if (system.Resolve(staging) != JoinPath(parent, BaseName(staging)))
    Throw(Code::kDataLoss, staging, " is a link, which no save leaves. Remove it");
  std::shared_ptr<void> lock = system.LockDirectory(staging);
  if (!IsComplete(staging)) return lock;
  std::vector<std::string> entries = List(staging);
  std::erase(entries, kMark);
  for (const std::vector<std::string>& names : {entries, ObsoleteEntries(staging)}) {
    for (const std::string& entry : names) {
      if (!IsPartOf(name, entry))
        Throw(Code::kDataLoss, staging, " would replace '", entry, "', as no save does. Remove it");
    }
  }
  Finish(staging, directory);
  return lock;
}

}  // namespace

StagedFiles::StagedFiles(const std::string& directory, const std::string& name)
    : directory_(directory), staging_(StagingPath(directory, name)) {
  MakeDirectories(directory);
  lock_ = LockAndFinish(directory, name);
  if (!IsDirectory(staging_)) return;  // An object store has no empty directories.
  for (const std::string& entry : List(staging_)) RemoveTree(JoinPath(staging_, entry));
}

StagedFiles::~StagedFiles() {
  try {
    if (!is_committed_ && !IsComplete(staging_)) RemoveIfPresent(staging_);
  } catch (const std::exception&) {
    // The next writer clears it.
  }
}

void StagedFiles::Commit(const std::vector<std::string>& obsolete) {
  SyncTree(staging_);
  const std::vector<std::string> names = List(staging_);
  std::string removed;
  for (const std::string& name : obsolete) {
    if (!std::binary_search(names.begin(), names.end(), name)) removed += name + '/';
  }
  const auto is_taken = [&](const std::string& name) { return Exists(JoinPath(directory_, name)); };
  if (removed.empty() && std::none_of(names.begin(), names.end(), is_taken)) {
    MoveIntoPlace(staging_, directory_);  // There is nothing to lose.
  } else {
    Sync(directory_);
    WriteFileAtomically(JoinPath(staging_, kMark), removed);
    Finish(staging_, directory_);
  }
  is_committed_ = true;
  RemoveIfPresent(staging_);
  lock_.reset();
}

void RecoverStagedFiles(const std::string& directory, const std::string& name) {
  const std::string staging = StagingPath(directory, name);
  if (!IsComplete(staging)) return;
  const std::shared_ptr<void> lock = LockAndFinish(directory, name);
  RemoveIfPresent(staging);
}

}  // namespace rillflow::files
