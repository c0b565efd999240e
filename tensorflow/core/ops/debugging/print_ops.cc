// Formatting and printing tensors, and telling the time.
#include <atomic>
#include <chrono>
#include <cstdio>

#include "tensorflow/core/ops/callbacks/callback.h"
#include "tensorflow/core/ops/debugging/tensor_text.h"
#include "tensorflow/core/platform/file_system.h"
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

constexpr std::string_view kFilePrefix = "file://";

// The text around the placeholders.
std::vector<std::string_view> TemplatePieces(const OpContext& context) {
  std::string_view rest = context.attr("template").as_string();
  const std::string& placeholder = context.attr("placeholder").as_string();
  RF_REQUIRE(!placeholder.empty(), "the placeholder must not be empty");
  std::vector<std::string_view> pieces;
  for (size_t at; (at = rest.find(placeholder)) != rest.npos;) {
    pieces.push_back(rest.substr(0, at));
    rest.remove_prefix(at + placeholder.size());
  }
  pieces.push_back(rest);
  return pieces;
}

void FormatShape(ShapeContext& context) {
  const int places = TemplatePieces(context).size() - 1;
  RF_REQUIRE(places == context.num_inputs(), "the template has ", places,
             " placeholders, but there are ", context.num_inputs(), " inputs");
  ScalarOutputs(context);
}

void FormatCpu(KernelContext& context) {
  const std::vector<std::string_view> pieces = TemplatePieces(context);
  std::string text(pieces[0]);
  for (int i = 0; i < context.num_inputs(); ++i) {
    text += NestedText(context.input(i), context.attr("summarize").as_int());
    text += pieces[i + 1];
  }
  context.set_output(0, Tensor::String(std::move(text)));
}

void AppendToFile(const std::string& path, std::string_view text) {
  const auto file = files::OpenForWriting(path, /*append=*/true);
  file->Append(text);
  file->Close();
}

// The calling language may take the text, since its streams need not be those of the process.
void WriteToTerminal(const KernelContext& context, std::FILE* stream, std::string text) {
  if (Callback* writer = FindCallback(context)) {
    const Tensor inputs[] = {Tensor::String(std::move(text))};
    writer->Call(inputs);
  } else {
    std::fwrite(text.data(), 1, text.size(), stream);
    std::fflush(stream);
  }
}

void PrintV2Shape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "input");
  const std::string& stream = context.attr("output_stream").as_string();
  for (const char* known : {"stdout", "stderr", "log(info)", "log(warning)", "log(error)"}) {
    if (stream == known) return;
  }
  RF_REQUIRE(stream.starts_with(kFilePrefix),
             "output_stream must be stdout, stderr, log(info), log(warning), log(error) or "
             "file://<path>, but is ",
             stream);
}

void PrintV2Cpu(KernelContext& context) {
  const std::string& stream = context.attr("output_stream").as_string();
  std::string text = *context.input(0).data<std::string>() + context.attr("end").as_string();
  if (stream.starts_with(kFilePrefix)) return AppendToFile(stream.substr(kFilePrefix.size()), text);
  if (stream.starts_with("log(")) text = StrCat(stream.substr(4, stream.size() - 5), ": ", text);
  WriteToTerminal(context, stream == "stdout" ? stdout : stderr, std::move(text));
}

struct RunCount : Object {
  std::string Describe() const override { return "<run count>"; }
  std::atomic<int64_t> runs = 0;
};

void PrintCpu(KernelContext& context) {
  context.set_output(0, context.input(0));
  const int64_t limit = context.attr("first_n").as_int();
  if (limit >= 0 && context.state<RunCount>()->runs++ >= limit) return;
  std::string text = context.attr("message").as_string();
  for (int i = 1; i < context.num_inputs(); ++i) {
    text += LeadingText(context.input(i), context.attr("summarize").as_int());
  }
  WriteToTerminal(context, stderr, text + '\n');
}

void TimestampCpu(KernelContext& context) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  *context.output().mutable_data<double>() = now.count();
}

RF_OP_FAMILY(Printing) {
  Op("StringFormat(inputs: *T; template: string = '%s', placeholder: string = '%s', "
     "summarize: int = 3) -> output: string")
      .Shape(FormatShape)
      .Cpu(FormatCpu)
      .NoGrad();
  Op("PrintV2(input: string; output_stream: string = 'stderr', end: string = '\n')")
      .Traits(kStateful | kDoesIo)
      .Shape(PrintV2Shape)
      .Cpu(PrintV2Cpu)
      .NoGrad();
  Op("Print(input: T, data: *U; message: string = '', first_n: int = -1, summarize: int = 3) "
     "-> output: T")
      .Traits(kStateful | kDoesIo | kKeepsState)
      .Shape(SameShapeAsInput)
      .Cpu(PrintCpu)
      .Grad(ForwardGradients);
  Op("Timestamp() -> ts: float64")
      .Traits(kStateful | kOnlyReads)
      .Shape(ScalarOutputs)
      .Cpu(TimestampCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
