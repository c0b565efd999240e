// The ops that consume datasets.
#include <mutex>

#include "tensorflow/core/data/archive.h"
#include "tensorflow/core/data/workers.h"
#include "tensorflow/core/ops/data/family.h"
#include "tensorflow/core/runtime/turn_lock.h"

namespace rillflow::data {
namespace {

constexpr char kStateFormat[] = "Rillflow iterator, format 1";

// Threads take turns at it.
class IteratorResource final : public Object {
 public:
  std::string Describe() const override { return "<iterator>"; }

  void Reset(const DatasetRef& dataset) {
    Input fresh(dataset);
    const std::lock_guard turn(turns_);
    std::swap(input_, fresh);
  }

  bool Next(Element& element) {
    const std::lock_guard turn(turns_);
    return Started().Next(element);
  }

  std::string Save() {
    const std::lock_guard turn(turns_);
    Archive archive;
    archive.Label(kStateFormat);
    Started().Transfer(archive);
    return std::move(archive.written());
  }

  // A failure leaves the iterator where it was.
  void Restore(std::string_view state) {
    const std::lock_guard turn(turns_);
    Archive archive(state);
    archive.Label(kStateFormat);
    Input restored(Started().dataset());
    restored.Transfer(archive);
    input_ = std::move(restored);
  }

 private:
  Input& Started() {
    if (!input_.dataset()) Throw(Code::kFailedPrecondition, "the iterator has no dataset yet");
    return input_;
  }

  TurnLock turns_{"the iterator", Poll};
  Input input_;
};

IteratorResource& IteratorIn(const Tensor& handle) {
  return handle.object<IteratorResource>("an iterator");
}

void GetNextCpu(KernelContext& context) {
  Element element;
  if (!IteratorIn(context.input(0)).Next(element)) Throw(Code::kOutOfRange, "End of sequence");
  SetElement(context, element);
}

void GetOptionalCpu(KernelContext& context) {
  static const OpDef& wrap = GetOp("OptionalFromValue");
  Element element;
  SmallVector<const Tensor*, 8> parts;
  if (IteratorIn(context.input(0)).Next(element)) {
    CheckElement(element, DeclaredComponents(context), "the element");
    for (const Tensor& tensor : element) parts.push_back(&tensor);
  }
  const Attrs none;
  KernelContext optional(wrap, none, parts);
  optional.Run();
  context.set_output(0, optional.results()[0]);
}

void ReduceCpu(KernelContext& context) {
  const Arguments arguments(context);
  const ElementFunction function = arguments.Callable("f");
  Input input(arguments.Input());
  Element state = arguments.List("initial_state");
  for (Element element, next; input.Next(element); state.swap(next))
    function.Call(state, element, next);
  SetElement(context, state);
}

void SingleElementCpu(KernelContext& context) {
  Input input(DatasetIn(context.input(0)));
  Element element, extra;
  RF_REQUIRE(input.Next(element), "Dataset was empty.");
  RF_REQUIRE(!input.Next(extra), "Dataset had more than one element.");
  SetElement(context, element);
}

void ElementAtCpu(KernelContext& context) {
  const Arguments arguments(context);
  const int64_t index = arguments.Int("index"), count = arguments.Input("dataset")->cardinality();
  if (count < 0)
    Throw(Code::kFailedPrecondition, "only a dataset of known, finite length can be indexed");
  if (index < 0 || index >= count)
    Throw(Code::kOutOfRange, "Index out of range [0, ", count, "): ", index);
  Input input(arguments.Input("dataset"));
  Element element;
  int64_t before = index;
  RF_REQUIRE(input.Skip(before) && input.Next(element), "the dataset ended before element ", index);
  SetElement(context, element);
}

OpDef& Consumer(std::string_view signature, ShapeFunction shape, Kernel kernel) {
  return Op(signature).Traits(kStateful | kMayBlock).Shape(shape).Cpu(kernel).NoGrad();
}

RF_OP_FAMILY(Iterators) {
  constexpr char kTypes[] = "output_types: list(type), output_shapes: list(shape) = []";
  constexpr char kElement[] = ") -> components: *output_types";
  Op(StrCat("AnonymousIteratorV3(; ", kTypes, ") -> handle: resource"))
      .Traits(kDistinct)
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) {
        context.set_output(0, Tensor::OfObject(DType::kResource, MakeRef<IteratorResource>()));
      })
      .NoGrad();
  Consumer("MakeIterator(dataset: variant, iterator: resource)", ScalarOutputs,
           [](KernelContext& context) {
             IteratorIn(context.input(1)).Reset(DatasetIn(context.input(0)));
           });
  Consumer(StrCat("IteratorGetNext(iterator: resource; ", kTypes, kElement), ElementShapes,
           GetNextCpu);
  Consumer(
      StrCat("IteratorGetNextAsOptional(iterator: resource; ", kTypes, ") -> optional: variant"),
      ScalarOutputs, GetOptionalCpu);
  Consumer("_SaveIterator(iterator: resource) -> state: string", ScalarOutputs,
           [](KernelContext& context) {
             context.set_output(0, Tensor::String(IteratorIn(context.input(0)).Save()));
           });
  Consumer("_RestoreIterator(iterator: resource, state: string)", ScalarOutputs,
           [](KernelContext& context) {
             IteratorIn(context.input(0)).Restore(Arguments(context).Text("state"));
           });
  Consumer("_PauseDataWorkers()", ScalarOutputs, [](KernelContext&) { PauseWorkers(500); });

  Consumer(StrCat("ReduceDataset(input_dataset: variant, initial_state: *Tstate, "
                  "other_arguments: *Targuments; f: func, use_inter_op_parallelism: bool = true, ",
                  kOutputAttrs, kElement),
           ElementShapes, ReduceCpu);
  Consumer(StrCat("DatasetToSingleElement(dataset: variant; ", kOutputAttrs, kElement),
           ElementShapes, SingleElementCpu);
  Consumer(StrCat("GetElementAtIndex(dataset: variant, index: int64; ", kTypes, kElement),
           ElementShapes, ElementAtCpu);
  Op("DatasetCardinality(input_dataset: variant; cardinality_options: string = '') "
     "-> cardinality: int64")
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) {
        *context.output().mutable_data<int64_t>() = DatasetIn(context.input(0))->cardinality();
      })
      .NoGrad();
  Op("DatasetFingerprint(input_dataset: variant) -> fingerprint: uint64")
      .Shape(ScalarOutputs)
      .Cpu([](KernelContext& context) {
        *context.output().mutable_data<uint64_t>() = Fingerprint(*DatasetIn(context.input(0)));
      })
      .NoGrad();
}

}  // namespace
}  // namespace rillflow::data
