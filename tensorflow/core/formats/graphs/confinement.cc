#include "tensorflow/core/formats/graphs/confinement.h"

#include <algorithm>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/platform/file_system.h"

namespace rillflow {
namespace {

// What an op does with the strings in one of its inputs.
enum class Use { kReads, kMatches, kWritesUnlessEmpty };

struct PathInput {
  std::string_view op;
  int input;
  Use use;
};

// A list, and not a trait, so that a new op is refused until somebody has thought about it. A
// dataset opens its files later and on other threads, so its paths are checked as it is made.
constexpr PathInput kPathInputs[] = {
    {"CSVDataset", 0, Use::kReads},
    {"CSVDatasetV2", 0, Use::kReads},
    {"CacheDataset", 1, Use::kWritesUnlessEmpty},
    {"CacheDatasetV2", 1, Use::kWritesUnlessEmpty},
    {"FixedLengthRecordDataset", 0, Use::kReads},
    {"FixedLengthRecordDatasetV2", 0, Use::kReads},
    {"InitializeTableFromTextFileV2", 1, Use::kReads},
    {"MatchingFiles", 0, Use::kMatches},
    {"MatchingFilesDataset", 0, Use::kMatches},
    {"ReadFile", 0, Use::kReads},
    {"RestoreV2", 0, Use::kReads},
    {"TFRecordDataset", 0, Use::kReads},
    {"TFRecordDatasetV2", 0, Use::kReads},
    {"TextLineDataset", 0, Use::kReads},
};

[[noreturn]] void Refuse(const std::string& folder, const std::string& deed) {
  Throw(Code::kPermissionDenied, "a loaded model may only read its own folder, ", folder,
        ", but this op would ", deed,
        ". If you trust the model, load it with tf.saved_model.LoadOptions(allow_io=True), or set "
        "the environment variable RILLFLOW_ALLOW_MODEL_IO=1");
}

class FolderGuard : public files::FileGuard {
 public:
  explicit FolderGuard(const std::string& folder) : folder_(folder) {}

  void Check(const std::string& path, files::Access access) const override {
    CheckAccess(folder_, path, access);
  }

  static void CheckAccess(const std::string& folder, const std::string& path,
                          files::Access access) {
    if (access == files::Access::kWrite) Refuse(folder, StrCat("write to '", path, "'"));
    if (!files::IsInside(folder, path)) Refuse(folder, StrCat("read '", path, "'"));
  }

 private:
  const std::string& folder_;
};

class Confinement : public IoPermission {
 public:
  explicit Confinement(std::string folder) : folder_(std::move(folder)) {}
  std::string Describe() const override { return StrCat("<confined to ", folder_, ">"); }

  void Run(KernelContext& context) const override {
    CheckArguments(context);
    const FolderGuard guard(folder_);
    context.op().cpu(context);
  }

 private:
  void CheckArguments(const KernelContext& context) const {
    const OpDef& op = context.op();
    if (op.name == "Print") return;
    if (op.name == "PrintV2") {
      const std::string& stream = context.attr("output_stream").as_string();
      if (stream.starts_with("file:")) Refuse(folder_, StrCat("write to '", stream, "'"));
      return;
    }
    if (op.name == "FixedUnigramCandidateSampler") {
      const std::string& path = context.attr("vocab_file").as_string();
      if (!path.empty()) CheckPath(path, Use::kReads);
      return;
    }
    const PathInput* known = std::ranges::find(kPathInputs, op.name, &PathInput::op);
    if (known == std::end(kPathInputs) || !op.cpu) {
      Refuse(folder_, op.FindAttr("token") >= 0 ? "call Python" : "use other files");
    }
    const Tensor& paths = context.input(known->input);
    for (int64_t i = 0; i < paths.size(); ++i) CheckPath(paths.data<std::string>()[i], known->use);
  }

  void CheckPath(const std::string& path, Use use) const {
    if (use == Use::kWritesUnlessEmpty) {
      if (!path.empty()) FolderGuard::CheckAccess(folder_, path, files::Access::kWrite);
      return;
    }
    FolderGuard::CheckAccess(folder_, path, files::Access::kRead);
    // A wildcard could stand for a link to a directory elsewhere.
    const size_t known = path.starts_with(folder_) ? folder_.size() : 0;
    if (use == Use::kMatches &&
        files::DirectoryOf(path).find_first_of("*?[\\", known) != path.npos) {
      Refuse(folder_, StrCat("search the directories of '", path, "'"));
    }
  }

  const std::string folder_;
};

}  // namespace

Ref<IoPermission> ConfineTo(const std::string& folder) {
  return MakeRef<Confinement>(files::FileSystemFor(folder, files::Access::kRead).Resolve(folder));
}

}  // namespace rillflow
