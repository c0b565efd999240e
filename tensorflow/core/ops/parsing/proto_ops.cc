// Between serialized messages of any type and tensors of their fields.
#include <algorithm>

#include "tensorflow/core/ops/parsing/proto_fields.h"
#include "tensorflow/core/ops/strings/each_string.h"

namespace rillflow {
namespace {

int64_t FieldCount(const OpContext& context, int64_t tensors) {
  const int64_t count = context.attr("field_names").as_list().size();
  RF_REQUIRE(count == tensors, "there are ", count, " field names for ", tensors, " tensors");
  return count;
}

void DecodeShape(ShapeContext& context) {
  const int64_t count = FieldCount(context, context.num_outputs() - 1);
  if (context.attr("message_format").as_string() == "text") {
    Throw(Code::kUnimplemented, "message_format='text' is not supported");
  }
  for (int i = 0; i <= count; ++i) {
    context.set_output_shape(i, Concatenate(context.shape(0), {i == 0 ? count : kUnknownDim}));
  }
}

// Appends the values of `field` in `message`. Of several for a singular field, the last counts.
void FindValues(std::string_view message, const ProtoField& field, std::vector<WireField>& values) {
  const size_t before = values.size();
  WireField found;
  for (WireReader reader(message); reader.Next(found);) {
    if (found.number != field.number) continue;
    if (found.type == field.wire_type) {
      if (!field.is_repeated) values.resize(before);
      values.push_back(found);
    } else if (found.type == WireType::kBytes && field.is_repeated) {
      for (WireReader packed(found.bytes); !packed.done();) {
        values.push_back({.word = packed.Word(field.wire_type)});
      }
    }
  }
}

void DecodeField(KernelContext& context, int index, const ProtoField& field) {
  const Tensor& messages = context.input(0);
  int32_t* sizes = context.output(0).mutable_data<int32_t>() + index;
  const int64_t stride = context.num_outputs() - 1;
  std::vector<WireField> values;
  int64_t width = 1;
  for (int64_t row = 0; row < messages.size(); ++row) {
    const size_t before = values.size();
    try {
      FindValues(messages.data<std::string>()[row], field, values);
    } catch (const MalformedMessage&) {
      Throw(Code::kDataLoss, "message ", row,
            " is malformed: ", Quoted(messages.data<std::string>()[row]));
    }
    RF_REQUIRE(values.size() - before <= INT32_MAX, "a field has more than 2^31 values");
    width = std::max<int64_t>(width, sizes[row * stride] = values.size() - before);
  }
  const Tensor& output = context.AllocateOutput(index + 1, Concatenate(messages.shape(), {width}));
  const WireField absent = {.word = field.default_word, .bytes = field.default_text};
  for (int64_t i = 0, next = 0; i < output.size(); ++i) {
    const WireField& value = i % width < sizes[i / width * stride] ? values[next++] : absent;
    if (field.dtype == DType::kString) {
      output.mutable_data<std::string>()[i] = value.bytes;
    } else {
      field.Store(value.word, output, i);
    }
  }
}

// Any order of fields and any packing is read, which is all that `sanitize` asks for.
void DecodeCpu(KernelContext& context) {
  const Ref<ProtoFields> type = context.state<ProtoFields, OpContext>(context);
  context.output(0);
  for (size_t i = 0; i < type->fields.size(); ++i) {
    type->RequireDType(i, context.output_dtype(i + 1));
    DecodeField(context, i, type->fields[i]);
  }
}

void EncodeShape(ShapeContext& context) {
  const int64_t count = FieldCount(context, context.num_inputs() - 1);
  Shape batch = Shape::UnknownRank();
  for (int i = 0; i <= count; ++i) {
    RequireMinRank(context.shape(i), 1, i == 0 ? "sizes" : "values");
    batch = MergeShapes(batch, context.shape(i).Slice(0, -1), "the batch shapes");
  }
  MergeDims(context.shape(0).dim(-1), count, "the last size of sizes and the number of fields");
  context.set_output_shape(0, batch);
}

void AppendField(const ProtoField& field, const Tensor& values, int64_t first, int64_t count,
                 std::string& message) {
  auto tag = [&](WireType type) { AppendTag(message, field.number, type); };
  auto delimited = [&](std::string_view bytes) {
    tag(WireType::kBytes);
    AppendVarint(message, bytes.size());
    message += bytes;
  };
  std::string packed;
  for (int64_t i = first; i < first + count; ++i) {
    if (field.wire_type == WireType::kBytes) {
      delimited(values.data<std::string>()[i]);
    } else if (field.wire_type == WireType::kGroup) {
      tag(WireType::kGroup);
      message += values.data<std::string>()[i];
      tag(WireType::kGroupEnd);
    } else {
      if (!field.is_packed) tag(field.wire_type);
      AppendWord(field.is_packed ? packed : message, field.Load(values, i), field.wire_type);
    }
  }
  if (!packed.empty()) delimited(packed);
}

void EncodeCpu(KernelContext& context) {
  const Ref<ProtoFields> type = context.state<ProtoFields, OpContext>(context);
  const std::vector<ProtoField>& fields = type->fields;
  std::vector<std::pair<uint32_t, int>> by_number;
  for (size_t i = 0; i < fields.size(); ++i) {
    type->RequireDType(i, context.dtype(i + 1));
    by_number.emplace_back(fields[i].number, i);
  }
  std::ranges::sort(by_number);
  for (int64_t row = 0; row < context.output().size(); ++row) {
    std::string message;
    for (const auto& [number, i] : by_number) {
      const Tensor& values = context.input(i + 1);
      const int64_t count = context.input(0).data<int32_t>()[row * fields.size() + i];
      RF_REQUIRE(count >= 0 && count <= values.dim(-1), "the size of ", type->names[i],
                 " in message ", row, " must be from 0 to ", values.dim(-1), ", but is ", count);
      AppendField(fields[i], values, row * values.dim(-1), count, message);
    }
    context.output().mutable_data<std::string>()[row] = std::move(message);
  }
}

RF_OP_FAMILY(AnyMessages) {
  Op("DecodeProtoV2(bytes: string; message_type: string, field_names: list(string), "
     "output_types: list(type), descriptor_source: string = 'local://', "
     "message_format: {'binary', 'text'} = 'binary', sanitize: bool = false) "
     "-> sizes: int32, values: *output_types")
      .Traits(kKeepsState)
      .Shape(DecodeShape)
      .Cpu(DecodeCpu)
      .NoGrad();
  Op("EncodeProto(sizes: int32, values: *Tinput_types; field_names: list(string), "
     "message_type: string, descriptor_source: string = 'local://') -> bytes: string")
      .Traits(kKeepsState)
      .Shape(EncodeShape)
      .Cpu(EncodeCpu)
      .NoGrad();
}

}  // namespace
}  // namespace rillflow
