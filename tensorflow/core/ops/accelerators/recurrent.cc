// The recurrent layers that Keras asks for on a GPU, with cuDNN's layout of parameters. They expand
// into a product and a fused program for each step, once the number of steps is known.
#include "tensorflow/core/runtime/expressions.h"
#include "tensorflow/core/runtime/tape.h"

namespace rillflow {
namespace {

enum Input { kX, kHidden, kCell, kParameters, kLengths, kOutputGradient = 8 };

struct Settings {
  explicit Settings(const OpContext& context)
      : mode(context.attr("rnn_mode").as_string()),
        gates(mode == "lstm"  ? 4
              : mode == "gru" ? 3
                              : 1),
        directions(context.attr("direction").as_string() == "bidirectional" ? 2 : 1),
        time_axis(!context.attr("time_major").as_bool()) {}

  bool has_cell() const { return gates == 4; }

  // All the matrices, each layer's and direction's for the input and then the state, and then all
  // the biases in the same order.
  Dims ParameterSizes(const Shape& x, const Shape& hidden) const {
    const int64_t units = hidden[2], height = MultiplyDims(gates, units);
    Dims sizes;
    for (int64_t i = 0; i < hidden[time_axis]; ++i) {
      sizes.push_back(
          MultiplyDims(height, i < directions ? x[2] : MultiplyDims(directions, units)));
      sizes.push_back(MultiplyDims(height, units));
    }
    sizes.resize(2 * sizes.size(), height);
    return sizes;
  }

  std::string mode;
  int gates, directions, time_axis;
};

void RequireSupported(const ShapeContext& context, const Shape& x, const Shape& hidden,
                      int layers) {
  const std::string& input_mode = context.attr("input_mode").as_string();
  const bool skips =
      input_mode == "skip_input" || (input_mode == "auto_select" && x[2] == hidden[2]);
  if (skips || context.attr("num_proj").as_int() != 0 ||
      (layers > 1 && context.attr("dropout").as_float() != 0)) {
    Throw(Code::kUnimplemented,
          "skipping the input's product, projections and dropout between layers are not supported");
  }
}

// Returns the shapes of the output, the state and the cell.
std::vector<Shape> CheckInputs(const ShapeContext& context) {
  constexpr int64_t kMostStates = 1 << 16;
  const Settings settings(context);
  const int time = settings.time_axis, batch = 1 - time;
  Shape x = WithRank(context.shape(kX), 3, "input");
  Shape hidden = WithRank(context.shape(kHidden), 3, "input_h");
  if (settings.has_cell()) hidden = MergeShapes(hidden, context.shape(kCell), "the states' shapes");
  hidden[batch] = x[batch] = MergeDims(
      MergeDims(x[batch], hidden[batch], "the batch sizes of input and input_h"),
      WithRank(context.shape(kLengths), 1, "sequence_lengths")[0], "the numbers of sequences");
  const int64_t states = hidden[time], count = WithRank(context.shape(kParameters), 1, "params")[0];
  RF_REQUIRE(x[time] != 0, "there must be at least one step, but input has shape ", x);
  RF_REQUIRE(
      states < 0 || (states > 0 && states % settings.directions == 0 && states < kMostStates),
      "input_h must have a state for each layer and direction, but has shape ", hidden);
  RequireSupported(context, x, hidden, states / settings.directions);
  int64_t wanted = states < 0 ? kUnknownDim : 0;
  for (int64_t size : settings.ParameterSizes(x, hidden)) wanted = AddDims(wanted, size);
  RF_REQUIRE(Compatible(count, wanted), "params must have ", wanted, " elements, but has ", count,
             " (input ", x, ", input_h ", hidden, ")");
  return {{x[0], x[1], MultiplyDims(hidden[2], settings.directions)},
          hidden,
          settings.has_cell() ? hidden : Shape{}};
}

void RecurrentShape(ShapeContext& context) {
  const std::vector<Shape> shapes = CheckInputs(context);
  for (int i = 0; i < 5; ++i) context.set_output_shape(i, i < 3 ? shapes[i] : Shape{0});
}

void BackpropShape(ShapeContext& context) {
  const std::vector<Shape> shapes = CheckInputs(context);
  for (int i = 0; i < 3; ++i) {
    MergeShapes(shapes[i], context.shape(kOutputGradient + i),
                "an output's and its gradient's shapes");
  }
  for (int i = 0; i < 4; ++i) context.set_output_shape(i, context.shape(i));
}

Value Sigmoid(const Value& x) { return Call("Sigmoid", {x}); }
Value Tanh(const Value& x) { return Call("Tanh", {x}); }
Value Stack(ValueSpan rows, int axis) { return Call("Pack", rows, {{"axis", axis}}); }
Values Unstack(const Value& x, int64_t count, int axis) {
  return Apply("Unpack", {x}, {{"num", count}, {"axis", axis}});
}

class Network {
 public:
  Network(const OpContext& context, ValueSpan inputs) : settings_(context) {
    const int time = settings_.time_axis;
    const Shape &x = inputs[kX].shape(), &hidden = inputs[kHidden].shape();
    if (x.dim(time) < 0 || x.dim(2) < 0 || hidden.dim(time) < 0 || hidden.dim(2) < 0) {
      Throw(Code::kUnimplemented, "only the batch size may be unknown here, but input has shape ",
            x, " and input_h ", hidden);
    }
    steps_ = x[time];
    const Dims sizes = settings_.ParameterSizes(x, hidden);
    parameters_ = Apply("SplitV", {inputs[kParameters], Ints(sizes, DType::kInt64), Int(0)},
                        {{"num_split", sizes.size()}});
    hiddens_ = Unstack(inputs[kHidden], hidden[time], time);
    if (settings_.has_cell()) cells_ = Unstack(inputs[kCell], hidden[time], time);
    const Value times = Reshape(Call("Range", {Int(0), Int(steps_), Int(1)}), {steps_, 1, 1});
    is_active_ = Unstack(Call("Less", {times, Reshape(inputs[kLengths], {-1, 1})}), steps_, 0);
  }

  // Returns the output, the last states and the last cells.
  Values Run(Value x) {
    const auto swap_axes = [&](const Value& sequences) {
      return settings_.time_axis ? Call("Transpose", {sequences, Ints({1, 0, 2})}) : sequences;
    };
    x = swap_axes(x);
    for (int first = 0; first < hiddens_.size(); first += settings_.directions) {
      const Value forward = RunLayer(first, x);
      x = settings_.directions == 1 ? forward : Concat({forward, RunLayer(first + 1, x)}, 2);
    }
    return {swap_axes(x), Stack(hiddens_, settings_.time_axis),
            settings_.has_cell() ? Stack(cells_, settings_.time_axis) : Scalar(x.dtype(), 0)};
  }

 private:
  Value RunLayer(int index, const Value& x) {
    const int64_t units = hiddens_[index].shape()[1];
    const Value* const matrices = &parameters_[2 * index];
    const Value* const biases = matrices + parameters_.size() / 2;
    const Value weights = Reshape(matrices[0], {settings_.gates * units, x.shape()[2]});
    const Value recurrent = Reshape(matrices[1], {settings_.gates * units, units});
    // Only a GRU needs the state's bias apart.
    const bool is_gru = settings_.mode == "gru";
    const Value fed = Call("BatchMatMulV2", {x, weights}, {{"adj_y", true}}) +
                      (is_gru ? biases[0] : biases[0] + biases[1]);
    std::vector<Values> fed_by_gate;
    for (const Value& gate : Gates(fed)) fed_by_gate.push_back(Unstack(gate, steps_, 0));
    Values outputs(steps_);
    Value& hidden = hiddens_[index];
    for (int64_t turn = 0; turn < steps_; ++turn) {
      const int64_t t = index % settings_.directions ? steps_ - 1 - turn : turn;
      const Value product = Call("MatMul", {hidden, recurrent}, {{"transpose_b", true}});
      const Values own = Gates(is_gru ? product + biases[1] : product);
      const auto gate = [&](int i) { return fed_by_gate[i][t] + own[i]; };
      const auto if_active = [&](const Value& next, const Value& otherwise) {
        return Call("SelectV2", {is_active_[t], next, otherwise});
      };
      Value next;
      if (settings_.has_cell()) {
        const Value cell = Sigmoid(gate(1)) * cells_[index] + Sigmoid(gate(0)) * Tanh(gate(2));
        next = Sigmoid(gate(3)) * Tanh(cell);
        cells_[index] = if_active(cell, cells_[index]);
      } else if (is_gru) {
        const Value candidate = Tanh(fed_by_gate[2][t] + Sigmoid(gate(0)) * own[2]);
        next = candidate + Sigmoid(gate(1)) * (hidden - candidate);
      } else {
        next = Call(settings_.mode == "rnn_relu" ? "Relu" : "Tanh", {gate(0)});
      }
      outputs[t] = if_active(next, Scalar(x.dtype(), 0));
      hidden = if_active(next, hidden);
    }
    return Stack(outputs, 0);
  }

  Values Gates(const Value& all) const {
    return Apply("Split", {Int(-1), all}, {{"num_split", settings_.gates}});
  }

  const Settings settings_;
  int64_t steps_;
  Values parameters_, hiddens_, cells_, is_active_;
};

void Recurrent(ExpandContext& context) {
  context.outputs() = Network(context, context.inputs()).Run(context.input(kX));
  context.set_output(3, Constant(Tensor(context.input(kX).dtype(), {0})));
  context.set_output(4, Constant(Tensor(DType::kInt8, {0})));
}

// It runs the layer again. In a plan, that merges with the first run.
void Backprop(ExpandContext& context) {
  const auto tape = MakeRef<Tape>();
  Values inputs(context.inputs().first(kLengths + 1)), outputs;
  for (int i = 0; i < kLengths; ++i) tape->Watch(inputs[i] = Call("Identity", {inputs[i]}));
  {
    Recorders recorders = ThreadState::Get().recorders;
    recorders.push_back(tape);
    const RecorderScope recording(std::move(recorders));
    outputs = Network(context, inputs).Run(inputs[kX]);
  }
  const ValueSpan given = context.inputs().subspan(kOutputGradient, 3);
  const std::vector<Gradient> gradients =
      tape->Differentiate(outputs, std::vector<Gradient>(given.begin(), given.end()),
                          ValueSpan(inputs).first(kLengths));
  for (int i = 0; i < kLengths; ++i) {
    context.set_output(i, gradients[i] ? Densify(gradients[i]) : ZerosLike(inputs[i]));
  }
}

void RecurrentGrad(GradContext& context) {
  Values inputs;
  for (int i = 0; i <= kLengths; ++i) inputs.push_back(context.input(i));
  for (int i = 0; i < 3; ++i) inputs.push_back(context.output(i));
  for (int i = 0; i < 3; ++i) inputs.push_back(context.grad(i));
  for (int i = 3; i < 5; ++i) inputs.push_back(context.output(i));
  const Values gradients =
      Apply("CudnnRNNBackpropV3", inputs, Attrs(context.attrs()).Remove("is_training"));
  for (int i = 0; i < kLengths; ++i) context.set(i, gradients[i]);
}

// As in TensorFlow's CPU build, the first version can be traced but not run: libraries trace one
// version of a layer for each kind of device, and then call the one that suits.
void FirstVersionShape(ShapeContext& context) {
  const Shape x = WithRank(context.shape(kX), 3, "input");
  const Shape hidden = WithRank(context.shape(kHidden), 3, "input_h");
  WithRank(context.shape(kParameters), 1, "params");
  const int directions = context.attr("direction").as_string() == "bidirectional" ? 2 : 1;
  context.set_output_shape(0, {x[0], x[1], MultiplyDims(hidden[2], directions)});
  context.set_output_shape(1, hidden);
  context.set_output_shape(2, context.attr("rnn_mode").as_string() == "lstm" ? hidden : Shape{});
}

OpDef& RecurrentOp(std::string_view name, std::string_view inputs, std::string_view attributes,
                   std::string_view outputs) {
  return Op(StrCat(name, "(input: T, input_h: T, input_c: T, params: T", inputs,
                   "; rnn_mode: {'rnn_relu', 'rnn_tanh', 'lstm', 'gru'} = 'lstm', "
                   "input_mode: {'linear_input', 'skip_input', 'auto_select'} = 'linear_input', "
                   "direction: {'unidirectional', 'bidirectional'} = 'unidirectional', "
                   "dropout: float = 0.0, seed: int = 0, seed2: int = 0, ",
                   attributes, ") -> ", outputs))
      .Types("T", kFloating);
}

RF_OP_FAMILY(RecurrentLayers) {
  RecurrentOp("CudnnRNN", "", "is_training: bool = true",
              "output: T, output_h: T, output_c: T, reserve_space: T")
      .Traits(kStateful)
      .Shape(FirstVersionShape)
      .Cpu([](KernelContext&) { Throw(Code::kNotFound, "there is no kernel for the CPU"); });
  RecurrentOp("CudnnRNNV3", ", sequence_lengths: int32",
              "num_proj: int = 0, is_training: bool = true, time_major: bool = true",
              "output: T, output_h: T, output_c: T, reserve_space: T, host_reserved: int8")
      .Shape(RecurrentShape)
      .Expand(Recurrent)
      .Grad(RecurrentGrad, kSaveInputs | kSaveOutputs);
  RecurrentOp("CudnnRNNBackpropV3",
              ", sequence_lengths: int32, output: T, output_h: T, output_c: T, output_backprop: T, "
              "output_h_backprop: T, output_c_backprop: T, reserve_space: T, host_reserved: int8",
              "num_proj: int = 0, time_major: bool = true",
              "input_backprop: T, input_h_backprop: T, input_c_backprop: T, params_backprop: T")
      .Shape(BackpropShape)
      .Expand(Backprop);
}

}  // namespace
}  // namespace rillflow
