#include "tensorflow/core/cuda/plans/pieces.h"

#include <algorithm>
#include <deque>
#include <map>

#include "tensorflow/core/cuda/ops/registry.h"
#include "tensorflow/core/cuda/plans/plan_cache.h"
#include "tensorflow/core/runtime/apply.h"
#include "tensorflow/core/runtime/tracer.h"

namespace rillflow::cuda {
namespace {

// Where a node runs.
struct Site {
  friend bool operator==(Site, Site) = default;

  // Null for the CPU.
  Gpu* gpu;
  // Whether it is a piece by itself, since it reaches other devices.
  bool is_alone = false;
};

struct Piece {
  Site site;
  Ref<Function> function;
  std::vector<ValueId> inputs, outputs, expired;
  PlanCache plans;
};

// A function that is whole has one piece, which holds no function and no values.
struct Cutting {
  bool is_whole() const { return pieces.size() == 1 && !pieces[0].function; }
  std::deque<Piece> pieces;
  std::vector<Output> outputs;
};

Cutting& CuttingOf(const Function& function, Gpu& gpu);

// Tracing puts an Identity on each result, which must not draw it to the caller's GPU.
bool IsAlias(const Node& node) { return node.op->name == "Identity" && node.device.empty(); }

Output SourceOf(Output value, const Function& function) {
  while (IsAlias(*value.node) && !std::ranges::count(function.inputs(), value)) {
    value = value.node->inputs[0];
  }
  return value;
}

bool IsKnown(const ValueInfo& info) { return info.constant(); }

// A guess that it is a shape or the like, which is then on the host anyway.
bool IsSmallInteger(Output value) {
  const ValueInfo& info = value.info();
  return IsKnown(info) || (kIndices.contains(info.dtype) && (info.shape == Shape{kUnknownDim} ||
                                                             StaysOnHost(info.dtype, info.shape)));
}

bool CallsCutFunction(const AttrValue& value, Gpu& gpu) {
  if (value.kind() == AttrKind::kFunction) return !CuttingOf(*value.as_function(), gpu).is_whole();
  return value.kind() == AttrKind::kList && std::ranges::any_of(value.as_list(), [&](auto& item) {
           return CallsCutFunction(item, gpu);
         });
}

class Cutter {
 public:
  Cutter(const Function& function, Gpu& gpu) : function_(function), gpu_(gpu) {
    // A scope around the tracing itself marks the arguments too, and binds no later call.
    const Node* first = function.inputs().empty() ? nullptr : function.inputs()[0].node;
    if (first && first->name.find("capture") == std::string::npos) outer_scope_ = first->device;
  }

  void Cut(Cutting& cutting) {
    for (const Node* node : function_.nodes()) Assign(*node);
    if (runs_.empty() || (runs_.size() == 1 && runs_[0].site == Site{&gpu_})) {
      cutting.pieces.emplace_back().site = {&gpu_};
      return;
    }
    for (Output output : function_.outputs()) {
      cutting.outputs.push_back(SourceOf(output, function_));
      last_readers_[cutting.outputs.back().id()] = runs_.size();
    }
    for (int i = 0; i < runs_.size(); ++i) Trace(i, cutting.pieces.emplace_back());
  }

 private:
  struct Run {
    Site site;
    std::vector<const Node*> nodes;
  };

  Site SiteOf(const Node& node) const {
    Device* device = node.device.empty() || node.device == outer_scope_
                         ? nullptr
                         : Context::Default().FindDevice(node.device);
    Gpu* const gpu = device ? dynamic_cast<Gpu*>(device) : &gpu_;
    if (!gpu || !HasGpuKernel(*node.op) || node.op->has(kDoesIo)) {
      const bool is_arithmetic_on_sizes = !IsStateful(*node.op, node.attrs) &&
                                          std::ranges::all_of(node.inputs, IsSmallInteger) &&
                                          !device && (runs_.empty() || !runs_.back().site.is_alone);
      return !is_arithmetic_on_sizes ? Site{nullptr}
             : runs_.empty()         ? Site{gpu}
                                     : runs_.back().site;
    }
    const auto reaches_others = [&](const Attr& attr) {
      return CallsCutFunction(attr.value, *gpu);
    };
    return {gpu, node.op->name == "_AllReduce" || std::ranges::any_of(node.attrs, reaches_others)};
  }

  // What tracing has computed belongs to no piece: each makes it a constant.
  void Assign(const Node& node) {
    if (IsAlias(node)) return;
    if (!IsStateful(*node.op, node.attrs) && std::ranges::all_of(node.outputs, IsKnown)) return;
    const Site site = SiteOf(node);
    if (runs_.empty() || site.is_alone || runs_.back().site != site) runs_.push_back({site});
    runs_.back().nodes.push_back(&node);
    for (Output input : node.inputs)
      last_readers_[SourceOf(input, function_).id()] = runs_.size() - 1;
  }

  void Trace(int index, Piece& piece) {
    piece.site = runs_[index].site;
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>(function_.name()));
    const TraceScope scope(tracer);
    std::unordered_map<ValueId, Value> values;
    Values results;
    for (const Node* node : runs_[index].nodes) {
      tracer->origin = node->origin;
      Values inputs;
      for (Output input : node->inputs) {
        input = SourceOf(input, function_);
        Value& value = values[input.id()];
        if (!value && IsKnown(input.info())) value = Constant(*input.info().constant());
        if (!value) {
          value = tracer->AddInput({input.info(), input.info().contents});
          piece.inputs.push_back(input.id());
          if (last_readers_[input.id()] == index) piece.expired.push_back(input.id());
        }
        inputs.push_back(value);
      }
      const Values outputs = Apply(*node->op, inputs, node->attrs, node->name);
      for (int i = 0; i < outputs.size() && i < node->outputs.size(); ++i) {
        values[node->first_id + i] = outputs[i];
        if (last_readers_[node->first_id + i] <= index) continue;
        results.push_back(outputs[i]);
        piece.outputs.push_back(node->first_id + i);
      }
    }
    piece.function = tracer->Finish(function_.name(), results);
  }

  const Function& function_;
  Gpu& gpu_;
  std::string outer_scope_;
  std::vector<Run> runs_;
  std::unordered_map<ValueId, int> last_readers_;
};

Cutting& CuttingOf(const Function& function, Gpu& gpu) {
  struct Cuttings : RefCounted {
    std::mutex mutex;
    std::map<Gpu*, Cutting> by_gpu;
  };
  Cuttings& cuttings = function.attachment<Cuttings>();
  std::lock_guard lock(cuttings.mutex);
  Cutting& cutting = cuttings.by_gpu[&gpu];
  if (cutting.pieces.empty()) {
    Cutting fresh;
    Cutter(function, gpu).Cut(fresh);
    cutting = std::move(fresh);
  }
  return cutting;
}

void RunPiece(Piece& piece, std::vector<Tensor> inputs, std::span<Tensor> outputs) {
  SmallVector<const Tensor*, 8> arguments;
  for (Tensor& input : inputs)
    arguments.push_back(piece.site.gpu ? &input : &(input = OnHost(input)));
  if (!piece.site.gpu) return RunFunction(*piece.function, arguments, outputs);
  const Gpu::Scope scope(*piece.site.gpu);
  if (piece.site.is_alone) return piece.plans.Interpret(*piece.function, arguments, outputs);
  piece.plans.Run(*piece.function, arguments, outputs);
}

}  // namespace

void RunPieces(const Function& function, TensorPointers inputs, std::span<Tensor> outputs) {
  Cutting& cutting = CuttingOf(function, Gpu::Current());
  if (cutting.is_whole()) return cutting.pieces[0].plans.Run(function, inputs, outputs);
  std::unordered_map<ValueId, Tensor> values;
  for (int i = 0; i < inputs.size(); ++i) values[function.inputs()[i].id()] = *inputs[i];
  for (Piece& piece : cutting.pieces) {
    std::vector<Tensor> arguments, results(piece.outputs.size());
    for (ValueId id : piece.inputs) arguments.push_back(values.at(id));
    for (ValueId id : piece.expired) values.erase(id);
    RunPiece(piece, std::move(arguments), results);
    for (int i = 0; i < results.size(); ++i)
      values.emplace(piece.outputs[i], std::move(results[i]));
  }
  for (int i = 0; i < outputs.size(); ++i) {
    const Output output = cutting.outputs[i];
    outputs[i] = IsKnown(output.info()) ? *output.info().constant() : values.at(output.id());
  }
}

}  // namespace rillflow::cuda
