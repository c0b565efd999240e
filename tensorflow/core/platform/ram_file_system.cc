// ram://, whose files last as long as the process. As in an object store, writing a file makes its
// directories.

#include <cerrno>
#include <ctime>
#include <map>
#include <mutex>

#include "tensorflow/core/platform/built_in_file_systems.h"
#include "tensorflow/core/platform/forks/forks.h"

namespace rillflow::files {
namespace {

// Guards the names and the bytes of all files.
std::mutex mutex;

struct Node {
  void Touch() {
    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    modified = now.tv_sec * 1'000'000'000 + now.tv_nsec;
  }

  bool is_directory = false;
  int64_t modified = 0;
  std::string bytes;
};

class RamFile : public ReadableFile, public WritableFile {
 public:
  explicit RamFile(std::shared_ptr<Node> node) : node_(std::move(node)) {}

  size_t Read(int64_t offset, size_t count, char* to) override {
    const std::lock_guard lock(mutex);
    return offset < std::ssize(node_->bytes) ? node_->bytes.copy(to, count, offset) : 0;
  }

  int64_t Size() override {
    const std::lock_guard lock(mutex);
    return node_->bytes.size();
  }

  void Append(std::string_view bytes) override {
    const std::lock_guard lock(mutex);
    node_->bytes += bytes;
    node_->Touch();
  }

  void Close() override {}

 private:
  std::shared_ptr<Node> node_;
};

class RamFileSystem : public FileSystem {
 public:
  RamFileSystem() {
    Add("ram://", true);
    const auto unlock = [] { mutex.unlock(); };
    AtFork([] { mutex.lock(); }, unlock, unlock);
  }

  std::unique_ptr<ReadableFile> OpenForReading(const std::string& path) override {
    const std::lock_guard lock(mutex);
    return std::make_unique<RamFile>(Find(path, false)->second);
  }

  std::unique_ptr<WritableFile> OpenForWriting(const std::string& path, bool append) override {
    const std::lock_guard lock(mutex);
    const std::shared_ptr<Node> node = Add(Resolve(path), false);
    if (!append) node->bytes.clear();
    return std::make_unique<RamFile>(node);
  }

  std::optional<FileStatus> Stat(const std::string& path) override {
    const std::lock_guard lock(mutex);
    const auto found = nodes_.find(Resolve(path));
    if (found == nodes_.end()) return std::nullopt;
    const Node& node = *found->second;
    return FileStatus{std::ssize(node.bytes), node.modified, node.is_directory};
  }

  std::vector<std::string> List(const std::string& path) override {
    const std::lock_guard lock(mutex);
    const std::string& directory = Find(path, true)->first;
    std::vector<std::string> names;
    for (const std::string& key : Below(directory)) {
      if (DirectoryOf(key) == directory) names.push_back(BaseName(key));
    }
    return names;
  }

  void MakeDirectory(const std::string& path) override {
    const std::lock_guard lock(mutex);
    Add(Resolve(path), true);
  }

  void RemoveFile(const std::string& path) override {
    const std::lock_guard lock(mutex);
    nodes_.erase(Find(path, false));
  }

  void RemoveTree(const std::string& path) override {
    const std::lock_guard lock(mutex);
    const auto top = Find(path);
    for (const std::string& key : Below(top->first)) nodes_.erase(key);
    if (top->first != "ram://") nodes_.erase(top);
  }

  void Rename(const std::string& from, const std::string& to) override {
    const std::lock_guard lock(mutex);
    const auto [source, node] = *Find(from);
    const std::string target = Resolve(to);
    if (source == target) return;
    if (target.starts_with(JoinPath(source, ""))) ThrowFileError(to, EINVAL);
    if (!Below(target).empty()) ThrowFileError(to, node->is_directory ? ENOTEMPTY : EISDIR);
    Add(target, node->is_directory) = node;
    for (const std::string& key : Below(source)) {
      nodes_[target + key.substr(source.size())] = nodes_[key];
      nodes_.erase(key);
    }
    nodes_.erase(source);
  }

 private:
  using Nodes = std::map<std::string, std::shared_ptr<Node>>;

  Nodes::iterator Find(const std::string& path, std::optional<bool> is_directory = std::nullopt) {
    const auto found = nodes_.find(Resolve(path));
    if (found == nodes_.end()) ThrowFileError(path, ENOENT);
    if (is_directory && *is_directory != found->second->is_directory) {
      ThrowFileError(path, *is_directory ? ENOTDIR : EISDIR);
    }
    return found;
  }

  std::shared_ptr<Node>& Add(const std::string& key, bool is_directory) {
    if (!nodes_.contains(key)) {
      if (key != "ram://") Add(DirectoryOf(key), true);
      (nodes_[key] = std::make_shared<Node>(is_directory))->Touch();
    }
    return Find(key, is_directory)->second;
  }

  std::vector<std::string> Below(const std::string& directory) const {
    const std::string start = JoinPath(directory, "");
    std::vector<std::string> keys;
    for (auto at = nodes_.upper_bound(start); at != nodes_.end() && at->first.starts_with(start);
         ++at) {
      keys.push_back(at->first);
    }
    return keys;
  }

  Nodes nodes_;
};

}  // namespace

std::unique_ptr<FileSystem> NewRamFileSystem() { return std::make_unique<RamFileSystem>(); }

}  // namespace rillflow::files
