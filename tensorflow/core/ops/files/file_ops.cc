// Whole files, and the search for them.
#include <algorithm>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/platform/file_system.h"

namespace rillflow {
namespace {

void ReadShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "filename");
  ScalarOutputs(context);
}

void ReadCpu(KernelContext& context) {
  *context.output().mutable_data<std::string>() =
      files::ReadFile(*context.input(0).data<std::string>());
}

void WriteShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "filename");
  WithRank(context.shape(1), 0, "contents");
}

void WriteCpu(KernelContext& context) {
  const std::string& path = *context.input(0).data<std::string>();
  files::MakeDirectories(files::DirectoryOf(path));
  files::WriteFile(path, *context.input(1).data<std::string>());
}

void MatchShape(ShapeContext& context) {
  RF_REQUIRE(!context.shape(0).has_rank() || context.shape(0).rank() <= 1,
             "pattern must be a scalar or a vector, but has the shape ", context.shape(0));
  context.set_output_shape(0, {kUnknownDim});
}

void MatchCpu(KernelContext& context) {
  const Tensor& patterns = context.input(0);
  std::vector<std::string> paths;
  for (const std::string& pattern : std::span(patterns.data<std::string>(), patterns.size())) {
    for (std::string& path : files::Match(pattern)) paths.push_back(std::move(path));
  }
  std::ranges::sort(paths);
  std::ranges::move(paths,
                    context.AllocateOutput(0, {std::ssize(paths)}).mutable_data<std::string>());
}

RF_OP_FAMILY(WholeFiles) {
  constexpr uint32_t kWrites = kStateful | kDoesIo | kMayBlock;
  Op("ReadFile(filename: string) -> contents: string")
      .Traits(kWrites | kOnlyReads)
      .Shape(ReadShape)
      .Cpu(ReadCpu)
      .NoGrad();
  Op("WriteFile(filename: string, contents: string)")
      .Traits(kWrites)
      .Shape(WriteShape)
      .Cpu(WriteCpu)
      .NoGrad();
  Op("MatchingFiles(pattern: string) -> filenames: string")
      .Traits(kWrites | kOnlyReads)
      .Shape(MatchShape)
      .Cpu(MatchCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
