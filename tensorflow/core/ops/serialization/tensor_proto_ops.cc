// Tensors to and from the bytes of a TensorProto.
#include "tensorflow/core/formats/tensor_proto.h"
#include "tensorflow/core/framework/op.h"

namespace rillflow {
namespace {

void SerializeCpu(KernelContext& context) {
  *context.output().mutable_data<std::string>() = SerializeTensor(context.input(0));
}

void ParseShape(ShapeContext& context) { WithRank(context.shape(0), 0, "serialized"); }

void ParseCpu(KernelContext& context) {
  Tensor tensor = ParseTensor(*context.input(0).data<std::string>());
  RF_REQUIRE(tensor.dtype() == context.output_dtype(0), "Type mismatch between parsed tensor (",
             tensor.dtype(), ") and out_type (", context.output_dtype(0), ")");
  context.set_output(0, std::move(tensor));
}

RF_OP_FAMILY(TensorProtos) {
  Op("SerializeTensor(tensor: T) -> serialized: string")
      .Shape(ScalarOutputs)
      .Cpu(SerializeCpu)
      .NoGrad();
  Op("ParseTensor(serialized: string; out_type: type) -> output: out_type")
      .Shape(ParseShape)
      .Cpu(ParseCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
