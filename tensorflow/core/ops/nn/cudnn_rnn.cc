// cuDNN's recurrent layer. As in TensorFlow's CPU build, it can be traced but not run: libraries
// trace one version of a layer for each kind of device, and then call the one that suits.
#include "tensorflow/core/runtime/gradients.h"

namespace rillflow {
namespace {

void RecurrentShape(ShapeContext& context) {
  const Shape input = WithRank(context.shape(0), 3, "input");
  const Shape hidden = WithRank(context.shape(1), 3, "input_h");
  WithRank(context.shape(3), 1, "params");
  const int directions = context.attr("direction").as_string() == "bidirectional" ? 2 : 1;
  const int64_t width = hidden[2] < 0 ? kUnknownDim : hidden[2] * directions;
  context.set_output_shape(0, {input[0], input[1], width});
  context.set_output_shape(1, hidden);
  context.set_output_shape(2, context.attr("rnn_mode").as_string() == "lstm" ? hidden : Shape{});
}

RF_OP_FAMILY(CudnnRecurrence) {
  Op("CudnnRNN(input: T, input_h: T, input_c: T, params: T; "
     "rnn_mode: {'rnn_relu', 'rnn_tanh', 'lstm', 'gru'} = 'lstm', "
     "input_mode: {'linear_input', 'skip_input', 'auto_select'} = 'linear_input', "
     "direction: {'unidirectional', 'bidirectional'} = 'unidirectional', dropout: float = 0.0, "
     "seed: int = 0, seed2: int = 0, is_training: bool = true) -> "
     "output: T, output_h: T, output_c: T, reserve_space: T")
      .Types("T", kFloating)
      .Traits(kStateful)
      .Shape(RecurrentShape)
      .Cpu([](KernelContext&) { Throw(Code::kNotFound, "there is no kernel for the CPU"); });
}

}  // namespace
}  // namespace rillflow
