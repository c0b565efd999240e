#include "tensorflow/core/compiler/loops/scan.h"

#include <algorithm>
#include <atomic>

#include "tensorflow/core/compiler/frame.h"
#include "tensorflow/core/compiler/loops/small_run.h"
#include "tensorflow/core/compiler/loops/values.h"
#include "tensorflow/core/compiler/specialize.h"
#include "tensorflow/core/ops/functional/callee.h"
#include "tensorflow/core/ops/functional/subgraphs.h"
#include "tensorflow/core/platform/thread_pool.h"

namespace rillflow::loops {
namespace {

void ScanShape(ShapeContext& context) {
  const Scan scan = Scan::From(context.attrs());
  const int carried = scan.num_carried();
  for (int i = 0; i < context.num_outputs(); ++i) {
    Shape shape = scan.bodies[0]->outputs()[i].info().shape;
    if (scan.parts > 1) shape[0] = scan.batch;
    context.set_output_shape(i, i < carried ? shape : Concatenate({scan.turns}, shape));
  }
}

// A body has a small program or else a plan.
struct CompiledBody : RefCounted {
  static const CompiledBody& Of(const Function& body, const Scan& scan) {
    CompiledBody& compiled = body.attachment<CompiledBody>();
    const std::lock_guard lock(compiled.mutex);
    if (compiled.program || compiled.plan) return compiled;
    const int varying = scan.roles.size() - std::ranges::count(scan.roles, Role::kWhole);
    if (scan.parts == 1) {
      compiled.program = CompileSmall(Flattened(body), {scan.num_carried(), varying});
    }
    if (!compiled.program) compiled.plan = Compile(body, DeclaredInputShapes(body));
    return compiled;
  }

  std::mutex mutex;
  Ref<SmallProgram> program;
  std::optional<Plan> plan;
};

// Makes all the turns of one part of the batch.
class PartRunner {
 public:
  PartRunner(const Scan& scan, KernelContext& context, int64_t part)
      : scan_(scan),
        carried_(scan.num_carried()),
        first_example_(scan.batch / scan.parts * part + std::min(part, scan.batch % scan.parts)),
        body_(part < scan.batch % scan.parts ? *scan.bodies[0] : *scan.bodies.back()),
        frame_(*CompiledBody::Of(body_, scan).plan),
        inputs_(context.num_inputs()),
        outputs_(context.num_outputs()) {
    for (int i = 0; i < inputs_.size(); ++i) {
      const bool is_scanned = scan.roles[i] == Role::kScanned;
      const Shape& shape =
          is_scanned || scan.is_batched[i] ? body_.inputs()[i].info().shape : context.shape(i);
      sources_.push_back(Locate(context.input(i), shape, is_scanned, scan.is_batched[i]));
      inputs_[i] = At(sources_[i], 0);
      arguments_.push_back(&inputs_[i]);
    }
    for (int i = 0; i < outputs_.size(); ++i) {
      const Shape& shape = body_.outputs()[i].info().shape;
      targets_.push_back(Locate(context.results()[i], shape, i >= carried_, scan.parts > 1));
      if (i < carried_) spares_.emplace_back(targets_[i].dtype, shape);
    }
  }

  void Turn(int64_t turn) {
    const int64_t left = scan_.turns - 1 - turn, row = scan_.is_reversed ? left : turn;
    for (int i = carried_; i < inputs_.size(); ++i) {
      if (sources_[i].step) inputs_[i] = At(sources_[i], row);
    }
    // Carried values alternate between two places, and end in the output.
    auto target = [&](int i) {
      return i < carried_ && left % 2 ? spares_[i] : At(targets_[i], row);
    };
    for (int i = 0; i < outputs_.size(); ++i) outputs_[i] = target(i);
    homes_.clear();
    for (const Tensor& output : outputs_) homes_.push_back(output.mutable_data());
    frame_.RunInto(arguments_, outputs_);
    for (int i = 0; i < outputs_.size(); ++i) {
      const Tensor& output = outputs_[i];
      if (output.data() != homes_[i]) {
        CopyElements(output.dtype(), output.data(), homes_[i], output.size());
      }
    }
    for (int i = 0; i < carried_; ++i) inputs_[i] = target(i);
  }

 private:
  // What the body sees of one of the op's tensors.
  struct Place {
    DType dtype;
    Shape shape;
    char* data;
    // The bytes from one turn's row to the next.
    int64_t step;
  };

  Place Locate(const Tensor& whole, const Shape& shape, bool has_turns, bool is_batched) const {
    const int64_t bytes = whole.bytes() / (has_turns ? scan_.turns : 1);
    const int64_t offset = is_batched ? bytes / scan_.batch * first_example_ : 0;
    return {whole.dtype(), shape, whole.mutable_data<char>() + offset, has_turns ? bytes : 0};
  }

  Tensor At(const Place& place, int64_t row) const {
    return Tensor(place.dtype, place.shape, owner_, place.data + row * place.step);
  }

  const Scan& scan_;
  const int carried_;
  const int64_t first_example_;
  const Function& body_;
  // Stands in for the tensors' buffers, whose counts of references the threads would fight over.
  const Ref<Buffer> owner_ = MakeRef<Buffer>();
  Frame frame_;
  std::vector<Place> sources_, targets_;
  std::vector<Tensor> inputs_, outputs_, spares_;
  std::vector<const Tensor*> arguments_;
  std::vector<void*> homes_;
};

void RunSmall(const Scan& scan, const SmallProgram& program, KernelContext& context) {
  constexpr int64_t kTurnsBetweenChecks = 256;
  const int carried = scan.num_carried();
  SmallRun run(program, InputsOf(context));
  for (int64_t turn = 0; turn < scan.turns; ++turn) {
    const int64_t row = scan.is_reversed ? scan.turns - 1 - turn : turn;
    for (int i = carried; i < program.form.varying; ++i) run.ReadRow(i, context.input(i), row);
    run.Turn();
    for (int i = carried; i < context.num_outputs(); ++i) run.WriteRow(i, context.output(i), row);
    if ((turn + 1) % kTurnsBetweenChecks == 0) CheckInterruptNowAndThen();
  }
  for (int i = 0; i < carried; ++i) run.WriteCarried(i, context.output(i));
}

void ScanCpu(KernelContext& context) {
  const Scan scan = Scan::From(context.attrs());
  if (const Ref<SmallProgram>& program = CompiledBody::Of(*scan.bodies[0], scan).program) {
    return RunSmall(scan, *program, context);
  }
  for (int i = 0; i < context.num_outputs(); ++i) context.output(i);
  thread_local const char kThread = 0;
  const char* const caller = &kThread;
  std::atomic<bool> has_failed = false;
  ParallelTasks(scan.parts, [&](int64_t part) {
    try {
      PartRunner runner(scan, context, part);
      for (int64_t turn = 0; turn < scan.turns && !has_failed; ++turn) {
        runner.Turn(turn);
        if (&kThread == caller) CheckInterruptNowAndThen();
      }
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

}  // namespace

const OpDef& Scan::Op() {
  static const OpDef& op =
      PlanOp(
          "_Scan(input: *Tin; Tout: list(type), bodies: list(func), roles: list(int), "
          "batched: list(int), turns: int, reverse: bool, parts: int, batch: int) -> output: *Tout")
          .Traits(kMayBlock)
          .Shape(ScanShape)
          .Cpu(ScanCpu);
  return op;
}

Scan Scan::From(const Attrs& attrs) {
  Scan scan{.turns = attrs.Find("turns")->as_int(),
            .is_reversed = attrs.Find("reverse")->as_bool(),
            .bodies = FunctionsOf(attrs),
            .parts = attrs.Find("parts")->as_int(),
            .batch = attrs.Find("batch")->as_int()};
  for (int64_t role : attrs.Find("roles")->as_ints()) scan.roles.push_back(Role(role));
  for (int64_t flag : attrs.Find("batched")->as_ints()) scan.is_batched.push_back(flag);
  return scan;
}

Attrs Scan::ToAttrs() const {
  Dims role_numbers, flags;
  for (Role role : roles) role_numbers.push_back(static_cast<int>(role));
  for (bool flag : is_batched) flags.push_back(flag);
  return {{"Tout", ResultTypes(*bodies[0])},
          {"bodies", AttrValue::ListOf(bodies)},
          {"roles", role_numbers},
          {"batched", flags},
          {"turns", turns},
          {"reverse", is_reversed},
          {"parts", parts},
          {"batch", batch}};
}

int Scan::num_carried() const { return std::ranges::count(roles, Role::kCarried); }

}  // namespace rillflow::loops
