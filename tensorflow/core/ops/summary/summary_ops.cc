// Writing summaries to event files.
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/framework/summary.upb.h"
#include "tensorflow/core/ops/resources/shared_resources.h"
#include "tensorflow/core/ops/summary/event_writer.h"
#include "tensorflow/core/util/event.upb.h"

namespace rillflow {
namespace {

EventWriter& WriterOf(const KernelContext& context) {
  return context.input(0).object<EventWriter>("a summary writer");
}

const std::string& Text(const KernelContext& context, int i) {
  return *context.input(i).data<std::string>();
}

// Requires scalars of all inputs but the one named `tensor`.
void ScalarInputs(ShapeContext& context) {
  for (int i = 0; const ArgDef& input : context.op().inputs) {
    if (input.name != "tensor") WithRank(context.shape(i), 0, input.name);
    ++i;
  }
}

void HandleCpu(KernelContext& context) {
  context.set_output(
      0, SharedResource(context, []() -> Ref<Object> { return MakeRef<EventWriter>(); }));
}

void OpenCpu(KernelContext& context) {
  WriterOf(context).Open(Text(context, 1), Text(context, 4), context.input(2).IntAt(0),
                         std::chrono::milliseconds(context.input(3).IntAt(0)));
}

// Writes an event at the step of input 1, after `fill` has said what happened.
void WriteEvent(const KernelContext& context,
                FunctionRef<void(tensorflow_Event*, MessageArena&)> fill) {
  MessageArena arena;
  tensorflow_Event* event = NewEvent(context.input(1).IntAt(0), arena);
  fill(event, arena);
  WriterOf(context).Write(event, arena);
}

void WriteTensorCpu(KernelContext& context) {
  WriteEvent(context, [&](tensorflow_Event* event, MessageArena& arena) {
    tensorflow_Summary* summary = Allocated(tensorflow_Event_mutable_summary(event, arena.get()));
    auto* value = Allocated(tensorflow_Summary_add_value(summary, arena.get()));
    tensorflow_Summary_Value_set_tensor(value, TensorToProto(context.input(2), arena));
    tensorflow_Summary_Value_set_tag(value, ToField(Text(context, 3)));
    const std::string& bytes = Text(context, 4);
    if (bytes.empty()) return;
    auto* metadata = tensorflow_SummaryMetadata_parse(bytes.data(), bytes.size(), arena.get());
    RF_REQUIRE(metadata, "summary_metadata is not a serialized SummaryMetadata");
    tensorflow_Summary_Value_set_metadata(value, metadata);
  });
}

void WriteRawCpu(KernelContext& context) {
  WriteEvent(context, [&](tensorflow_Event* event, MessageArena& arena) {
    auto* summary = UPB_UPCAST(Allocated(tensorflow_Event_mutable_summary(event, arena.get())));
    const Tensor& parts = context.input(2);
    // Parsing into the same message gathers the values of all the parts.
    for (const std::string& part : std::span(parts.data<std::string>(), parts.size())) {
      if (upb_Decode(part.data(), part.size(), summary, &tensorflow__Summary_msg_init, nullptr, 0,
                     arena.get()) != kUpb_DecodeStatus_Ok) {
        Throw(Code::kDataLoss, "a string is not a serialized tf.compat.v1.Summary");
      }
    }
  });
}

void WriteGraphCpu(KernelContext& context) {
  WithRank(context.shape(2), 0, "tensor");
  WriteEvent(context, [&](tensorflow_Event* event, MessageArena&) {
    tensorflow_Event_set_graph_def(event, ToField(Text(context, 2)));
  });
}

void WriterOp(std::string_view name, std::string_view other_inputs, Kernel kernel) {
  Op(StrCat(name, "(writer: resource", other_inputs, ")"))
      .Traits(kStateful | kDoesIo | kMayBlock)
      .Shape(ScalarInputs)
      .Cpu(std::move(kernel))
      .NoGrad();
}

RF_OP_FAMILY(Summaries) {
  Op("SummaryWriter(; shared_name: string = '', container: string = '') -> writer: resource")
      .Traits(kStateful | kOnlyReads)
      .Shape(ScalarOutputs)
      .Cpu(HandleCpu)
      .NoGrad();
  WriterOp("CreateSummaryFileWriter",
           ", logdir: string, max_queue: int32, flush_millis: int32, filename_suffix: string",
           OpenCpu);
  WriterOp("FlushSummaryWriter", "", [](KernelContext& context) { WriterOf(context).Flush(); });
  WriterOp("CloseSummaryWriter", "", [](KernelContext& context) { WriterOf(context).Close(); });
  WriterOp("WriteSummary", ", step: int64, tensor: T, tag: string, summary_metadata: string",
           WriteTensorCpu);
  WriterOp("WriteRawProtoSummary", ", step: int64, tensor: string", WriteRawCpu);
  WriterOp("WriteGraphSummary", ", step: int64, tensor: string", WriteGraphCpu);
}

}  // namespace
}  // namespace rillflow
