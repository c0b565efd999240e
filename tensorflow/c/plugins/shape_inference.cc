// What a plugin's shape function can call.
#include <algorithm>

#include "tensorflow/c/basics/attribute_getters.h"
#include "tensorflow/c/plugins/registry.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_ShapeHandle {
  Shape shape = Shape::UnknownRank();
};

struct TF_DimensionHandle {
  int64_t size = kUnknownDim;
};

namespace {

Shape& ShapeIn(TF_ShapeHandle* handle) { return Required(handle, "a shape handle").shape; }

void RequireRank(TF_ShapeHandle* handle, int64_t least, int64_t most, TF_ShapeHandle* result,
                 TF_Status* status) {
  Guard(status, [&] {
    const Shape& shape = ShapeIn(handle);
    RF_REQUIRE(least >= 0 && least <= kMaxRank && most >= 0, "a rank must be from 0 to ", kMaxRank);
    RF_REQUIRE(!shape.has_rank() || (shape.rank() >= least && shape.rank() <= most),
               "Shape must be ",
               least == most          ? ""
               : shape.rank() < least ? "at least "
                                      : "at most ",
               "rank ", shape.rank() < least ? least : most, " but is rank ", shape.rank());
    ShapeIn(result) = shape.has_rank() || least != most ? shape : Shape::UnknownDims(least);
  });
}

}  // namespace

TF_ShapeHandle* TF_NewShapeHandle() { return new (std::nothrow) TF_ShapeHandle; }

TF_ShapeHandle* TF_ShapeInferenceContextScalar(TF_ShapeInferenceContext*) {
  return new (std::nothrow) TF_ShapeHandle{Shape()};
}

TF_ShapeHandle* TF_ShapeInferenceContextVectorFromSize(TF_ShapeInferenceContext*, size_t size) {
  return new (std::nothrow)
      TF_ShapeHandle{Shape{std::max(static_cast<int64_t>(size), kUnknownDim)}};
}

void TF_DeleteShapeHandle(TF_ShapeHandle* shape) { delete shape; }

TF_DimensionHandle* TF_NewDimensionHandle() { return new (std::nothrow) TF_DimensionHandle; }

void TF_DeleteDimensionHandle(TF_DimensionHandle* size) { delete size; }

int64_t TF_ShapeInferenceContextNumInputs(TF_ShapeInferenceContext* context) {
  return context->context.num_inputs();
}

void TF_ShapeInferenceContextGetInput(TF_ShapeInferenceContext* context, int index,
                                      TF_ShapeHandle* shape, TF_Status* status) {
  Guard(status, [&] {
    RF_REQUIRE(index >= 0 && index < context->context.num_inputs(), "there is no input ", index);
    ShapeIn(shape) = context->context.shape(index);
  });
}

void TF_ShapeInferenceContextSetOutput(TF_ShapeInferenceContext* context, int index,
                                       TF_ShapeHandle* shape, TF_Status* status) {
  Guard(status, [&] {
    RF_REQUIRE(index >= 0 && index < context->context.num_outputs(), "there is no output ", index);
    context->context.set_output_shape(index, ShapeIn(shape));
  });
}

void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext* context, TF_Status* status) {
  Guard(status, [&] {
    for (int i = 0; i < context->context.num_outputs(); ++i) {
      context->context.output_shape(i) = Shape::UnknownRank();
    }
  });
}

void TF_ShapeInferenceContext_GetAttrType(TF_ShapeInferenceContext* context, const char* name,
                                          TF_DataType* value, TF_Status* status) {
  Guard(status, [&] {
    const Attrs attrs = AllAttrs(context->context);
    const AttrValue* found = attrs.Find(RequiredText(name, "the attribute's name"));
    if (!found) Throw(Code::kNotFound, "there is no attribute ", name);
    Get(*found, value);
  });
}

int64_t TF_ShapeInferenceContextRank(TF_ShapeInferenceContext*, TF_ShapeHandle* shape) {
  return shape->shape.rank();
}

int TF_ShapeInferenceContextRankKnown(TF_ShapeInferenceContext*, TF_ShapeHandle* shape) {
  return shape->shape.has_rank();
}

void TF_ShapeInferenceContextDim(TF_ShapeInferenceContext*, TF_ShapeHandle* shape, int64_t axis,
                                 TF_DimensionHandle* result) {
  const int rank = shape->shape.dims().size();
  result->size = axis >= -rank && axis < rank ? shape->shape.dim(axis) : kUnknownDim;
}

int64_t TF_DimensionHandleValue(TF_DimensionHandle* size) { return size->size; }

int TF_DimensionHandleValueKnown(TF_DimensionHandle* size) { return size->size >= 0; }

void TF_ShapeInferenceContextWithRank(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                      int64_t rank, TF_ShapeHandle* result, TF_Status* status) {
  RequireRank(shape, rank, rank, result, status);
}

void TF_ShapeInferenceContextWithRankAtLeast(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                             int64_t rank, TF_ShapeHandle* result,
                                             TF_Status* status) {
  RequireRank(shape, rank, INT64_MAX, result, status);
}

void TF_ShapeInferenceContextWithRankAtMost(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                            int64_t rank, TF_ShapeHandle* result,
                                            TF_Status* status) {
  RequireRank(shape, 0, rank, result, status);
}

void TF_ShapeInferenceContextSubshape(TF_ShapeInferenceContext*, TF_ShapeHandle* shape,
                                      int64_t start, int64_t end, TF_ShapeHandle* result,
                                      TF_Status* status) {
  Guard(status, [&] {
    const Shape whole = ShapeIn(shape);
    auto place = [&](int64_t axis) {
      return axis < 0 ? axis + whole.rank() : std::min<int64_t>(axis, whole.rank());
    };
    RF_REQUIRE(!whole.has_rank() || (place(start) >= 0 && place(start) <= place(end)), "the shape ",
               whole, " has no axes from ", start, " up to ", end);
    ShapeIn(result) = whole.has_rank() ? whole.Slice(place(start), place(end)) : whole;
  });
}

void TF_ShapeInferenceContextConcatenateShapes(TF_ShapeInferenceContext*, TF_ShapeHandle* first,
                                               TF_ShapeHandle* second, TF_ShapeHandle* result,
                                               TF_Status* status) {
  Guard(status, [&] { ShapeIn(result) = Concatenate(ShapeIn(first), ShapeIn(second)); });
}
