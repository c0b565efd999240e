// Asking for an op's output shapes without running it.
#include <algorithm>
#include <bit>
#include <memory>

#include "tensorflow/c/basics/tensor.h"
#include "tensorflow/c/c_api_experimental.h"
#include "tensorflow/c/eager/internal/op.h"
#include "tensorflow/core/runtime/tracer.h"

using namespace rillflow;
using namespace rillflow::c;

namespace {

using OwnedList = std::unique_ptr<TF_ShapeAndTypeList, decltype(&TF_DeleteShapeAndTypeList)>;

std::span<TF_ShapeAndType> ItemsOf(const TF_ShapeAndTypeList* list) {
  return list ? ArrayOf(list->items, list->num_items, "shapes") : std::span<TF_ShapeAndType>();
}

TF_ShapeAndType& ItemAt(TF_ShapeAndTypeList* list, int index) {
  RF_REQUIRE(index >= 0 && index < ItemsOf(list).size(), "there is no item ", index);
  return list->items[index];
}

void SetShape(TF_ShapeAndType& item, const Shape& shape) {
  int64_t* dims = shape.rank() > 0 ? new int64_t[shape.rank()] : nullptr;
  std::ranges::copy(shape.dims(), dims);
  delete[] std::exchange(item.dims, dims);
  item.num_dims = shape.rank();
}

OwnedList ListOf(const Contents& types) {
  OwnedList list(TF_NewShapeAndTypeList(types.size()), TF_DeleteShapeAndTypeList);
  if (!list) throw std::bad_alloc();
  for (int i = 0; i < types.size(); ++i) {
    SetShape(list->items[i], types[i].shape);
    list->items[i].dtype = FromDType(types[i].dtype);
  }
  return list;
}

// What the op's record and attributes say of its inputs. Where they are silent, any type will do.
std::vector<DType> DeclaredTypes(const TFE_Op& op, int count) {
  std::vector<DType> types;
  if (op.function) {
    for (Output input : op.function->inputs()) types.push_back(input.info().dtype);
    RF_REQUIRE(types.size() == count, "expected ", types.size(), " inputs, but got ", count);
    return types;
  }
  const OpDef& record = Required(op.definition, "the op's definition");
  const Dims counts = record.InputCounts(op.attrs, count);
  for (int i = 0; const ArgDef& input : record.inputs) {
    const int attr = input.type_attr >= 0 ? input.type_attr : input.length_attr;
    const AttrValue* given = attr < 0 ? nullptr : op.attrs.Find(record.attrs[attr].name);
    for (int k = 0, end = counts[i++]; k < end; ++k) {
      DType& type = types.emplace_back(input.dtype);
      if (type != DType::kInvalid) continue;
      const DTypeSet allowed = record.attrs[attr].allowed_types;
      type = allowed.contains(DType::kFloat32) ? DType::kFloat32
                                               : DType(std::countr_zero(allowed.bits));
      if (given) type = (input.type_attr >= 0 ? *given : given->as_list()[k]).as_type();
    }
  }
  return types;
}

// Says that the input is a vector of sizes, some of them unknown.
void SetSizes(ValueInfo& info, const TF_ShapeAndType& item) {
  if (item.num_dims < 0 || info.value || !kIndices.contains(info.dtype)) return;
  Dims sizes = PartialShapeOf(item.dims, item.num_dims).dims();
  info.is_partial = std::ranges::count(sizes, kUnknownDim);
  std::ranges::replace(sizes, kUnknownDim, kUnknownValue);
  info.value = Tensor::Ints(sizes, info.dtype);
  info.shape = info.value.shape();
}

}  // namespace

TF_ShapeAndTypeList* TF_NewShapeAndTypeList(int count) {
  return Guard(nullptr, [&] {
    RF_REQUIRE(count >= 0, "the count must not be negative");
    return new TF_ShapeAndTypeList{count, new TF_ShapeAndType[count]()};
  });
}

void TF_ShapeAndTypeListSetShape(TF_ShapeAndTypeList* list, int index, const int64_t* dims,
                                 int num_dims) {
  Guard(nullptr, [&] { SetShape(ItemAt(list, index), PartialShapeOf(dims, num_dims)); });
}

void TF_ShapeAndTypeListSetUnknownShape(TF_ShapeAndTypeList* list, int index) {
  TF_ShapeAndTypeListSetShape(list, index, nullptr, -1);
}

void TF_ShapeAndTypeListSetDtype(TF_ShapeAndTypeList* list, int index, TF_DataType type) {
  Guard(nullptr, [&] { ItemAt(list, index).dtype = FromDType(ToDType(type)); });
}

void TF_DeleteShapeAndTypeList(TF_ShapeAndTypeList* list) {
  if (!list) return;
  for (const TF_ShapeAndType& item : ItemsOf(list)) delete[] item.dims;
  delete[] list->items;
  delete list;
}

void TF_DeleteShapeAndTypeListArray(TF_ShapeAndTypeList** lists, int count) {
  for (int i = 0; lists && i < count; ++i) TF_DeleteShapeAndTypeList(lists[i]);
  delete[] lists;
}

void TFE_InferShapes(TFE_Op* op, TF_ShapeAndTypeList* input_shapes, TF_Tensor** input_tensors,
                     TF_ShapeAndTypeList* inputs_as_shapes, TF_ShapeAndTypeList** input_contents,
                     TF_ShapeAndTypeList** output_shapes, TF_ShapeAndTypeList*** output_contents,
                     TF_Status* status) {
  Guard(status, [&] {
    Required(output_shapes, "the place for the shapes") = nullptr;
    Required(op, "the op").postponed.ThrowIfFailed();
    const std::vector<DType> types = DeclaredTypes(*op, ItemsOf(input_shapes).size());
    const auto tracer = MakeRef<Tracer>(MakeRef<Graph>("shapes"));
    const TraceScope scope(tracer);
    for (int i = 0; i < types.size(); ++i) {
      const TF_ShapeAndType& item = ItemAt(input_shapes, i);
      ValueInfo info({NumberOf(item.dtype) ? ToDType(item.dtype) : types[i],
                      PartialShapeOf(item.dims, item.num_dims)});
      if (input_tensors && input_tensors[i]) {
        info = ValueInfo::Like(ToTensor(input_tensors[i]));
        info.value = ToTensor(input_tensors[i]);
      }
      if (i < ItemsOf(inputs_as_shapes).size()) SetSizes(info, ItemAt(inputs_as_shapes, i));
      for (const TF_ShapeAndType& held : ItemsOf(input_contents ? input_contents[i] : nullptr)) {
        info.contents.push_back({ToDType(held.dtype), PartialShapeOf(held.dims, held.num_dims)});
      }
      tracer->AddInput(info);
    }
    Contents outputs;
    std::vector<OwnedList> contents;
    for (const Value& output : op->Apply(tracer->inputs())) {
      outputs.push_back(output.info());
      contents.push_back(ListOf(output.info().contents));
    }
    OwnedList shapes = ListOf(outputs);
    if (output_contents) {
      *output_contents = new TF_ShapeAndTypeList*[contents.size()];
      for (int i = 0; i < contents.size(); ++i) (*output_contents)[i] = contents[i].release();
    }
    *output_shapes = shapes.release();
  });
}
