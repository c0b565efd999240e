// Ends or fails a save at each of its steps in turn.
#include <gtest/gtest.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "tensorflow/core/formats/checkpoint/bundle_reader.h"
#include "tensorflow/core/formats/checkpoint/bundle_writer.h"

namespace rillflow {
namespace {

enum class Fault { kKill, kFullDisk };

class Saboteur : public files::FileGuard {
 public:
  Saboteur(Fault fault, int steps) : fault_(fault), steps_(steps) {}

  void Check(const std::string& path, files::Access access) const override {
    if (access != files::Access::kWrite || steps_-- > 0) return;
    if (fault_ == Fault::kKill) raise(SIGKILL);
    Throw(Code::kResourceExhausted, "the disk is full");
  }

 private:
  Fault fault_;
  mutable int steps_;
};

// Whether `save` ran to its end, in a process of its own.
bool Survives(Fault fault, int steps, const std::function<void()>& save) {
  const pid_t child = fork();
  if (child == 0) {
    try {
      const Saboteur saboteur(fault, steps);
      save();
    } catch (const Error&) {
      _exit(1);
    }
    _exit(0);
  }
  int status;
  waitpid(child, &status, 0);
  return status == 0;
}

void Save(const std::string& prefix, const std::vector<std::string>& names, int value) {
  BundleWriter writer(prefix);
  for (const std::string& name : names) writer.Add(name, Tensor::Int(value));
  writer.Finish();
}

void SaveInShards(const std::string& prefix, int value) {
  const std::string parts[] = {prefix + "_temp/a", prefix + "_temp/b"};
  Save(parts[0], {"a"}, value);
  Save(parts[1], {"b"}, value);
  MergeBundles(parts, prefix);
}

int64_t Load(const std::string& prefix) {
  BundleReader reader(prefix);
  EXPECT_EQ(reader.Read("a").IntAt(0), reader.Read("b").IntAt(0));
  return reader.Read("a").IntAt(0);
}

class InterruptionTest : public testing::TestWithParam<Fault> {
 protected:
  void TearDown() override { files::RemoveTree(directory_); }

  // `load` must give 1, which `reset` saves, until some step, and from there on 2.
  void Sweep(const std::function<void()>& reset, const std::function<void()>& save,
             const std::function<int64_t()>& load) {
    std::vector<int64_t> loaded;
    for (bool is_done = false; !is_done;) {
      reset();
      ASSERT_EQ(load(), 1);
      is_done = Survives(GetParam(), loaded.size(), save);
      // The recovery may be cut short too.
      Survives(GetParam(), loaded.size() % 5, load);
      loaded.push_back(load());
    }
    EXPECT_TRUE(std::ranges::is_sorted(loaded));
    EXPECT_EQ(std::set(loaded.begin(), loaded.end()), (std::set<int64_t>{1, 2}));
  }

  // In memory if possible, since there are thousands of syncs.
  const std::string directory_ =
      files::JoinPath(access("/dev/shm", W_OK) == 0 ? "/dev/shm" : testing::TempDir(),
                      StrCat("interrupted-", std::random_device()()));
  const std::string prefix_ = directory_ + "/c";
};

TEST_P(InterruptionTest, OneShardOverTwo) {
  Sweep([&] { SaveInShards(prefix_, 1); }, [&] { Save(prefix_, {"a", "b"}, 2); },
        [&] { return Load(prefix_); });
}

TEST_P(InterruptionTest, TwoShardsOverTwo) {
  Sweep([&] { SaveInShards(prefix_, 1); }, [&] { SaveInShards(prefix_, 2); },
        [&] { return Load(prefix_); });
}

TEST_P(InterruptionTest, AFolderWithSubfolders) {
  const auto save = [&](int value) {
    files::StagedFiles staged(directory_, "saved_model");
    files::WriteFile(staged.path() + "/saved_model.pb", StrCat(value));
    Save(staged.path() + "/variables/v", {"a", "b"}, value);
    if (value == 1) files::MakeDirectory(staged.path() + "/assets");
    staged.Commit({"assets"});
  };
  Sweep([&] { save(1); }, [&] { save(2); },
        [&] {
          files::RecoverStagedFiles(directory_, "saved_model");
          const int64_t value = Load(directory_ + "/variables/v");
          EXPECT_EQ(files::ReadFile(directory_ + "/saved_model.pb"), StrCat(value));
          EXPECT_EQ(files::Exists(directory_ + "/assets"), value == 1);
          return value;
        });
}

INSTANTIATE_TEST_SUITE_P(Faults, InterruptionTest, testing::Values(Fault::kKill, Fault::kFullDisk));

}  // namespace
}  // namespace rillflow
