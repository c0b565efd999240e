// Making, reading and changing lookup tables.
#include <mutex>

#include "tensorflow/core/framework/op.h"
#include "tensorflow/core/ops/lookup/table.h"
#include "tensorflow/core/ops/resources/shared_resources.h"

namespace rillflow {
namespace {

constexpr DTypeSet kTableValues = kPlainData | DType::kString;

// A dense table's key is like its first input.
Contents DeclaredTypes(const ShapeContext& context) {
  const bool has_shape = context.op().FindAttr("value_shape") >= 0;
  TensorType value = {context.attr("value_dtype").as_type(),
                      has_shape ? context.attr("value_shape").as_shape() : Shape()};
  if (context.num_inputs() == 0) return {{context.attr("key_dtype").as_type(), Shape()}, value};
  const Shape key =
      MergeShapes(context.shape(0), context.shape(1), "the shapes of empty_key and deleted_key");
  return {{context.dtype(0), key}, value};
}

void HandleShape(ShapeContext& context) {
  ScalarOutputs(context);
  context.set_output_contents(0, DeclaredTypes(context));
}

Kernel HandleCpu(bool is_static) {
  return [is_static](KernelContext& context) {
    const Contents types = DeclaredTypes(context);
    const Tensor handle = SharedResource(context, [&]() -> Ref<Object> {
      if (context.num_inputs() == 0) return NewHashTable(types[0].dtype, types[1], is_static);
      return NewDenseTable(context.input(0), context.input(1), types[1],
                           context.attr("initial_num_buckets").as_int(),
                           context.attr("max_load_factor").as_float());
    });
    RF_REQUIRE(Table::From(handle).contents() == types, "the shared name belongs to ",
               Table::From(handle).Describe(), ", and not to one from ", types[0], " to ",
               types[1]);
    context.set_output(0, handle);
  };
}

// The table of input 0, which must have these dtypes. kInvalid goes with any.
Table& TableFor(const KernelContext& context, DType key, DType value = DType::kInvalid) {
  Table& table = Table::From(context.input(0));
  RF_REQUIRE(key == table.key().dtype, "the keys must be ", table.key().dtype, ", but are ", key);
  RF_REQUIRE(value == table.value().dtype || value == DType::kInvalid, "the values must be ",
             table.value().dtype, ", but are ", value);
  return table;
}

Shape ValuesShape(const Shape& keys, const Shape& key, const Shape& value) {
  if (!keys.has_rank() || !key.has_rank()) return Shape::UnknownRank();
  const int outer = keys.rank() - key.rank();
  RF_REQUIRE(outer >= 0 && Compatible(keys.Slice(outer), key), "the shape of the keys, ", keys,
             ", must end with that of one key, ", key);
  return Concatenate(keys.Slice(0, outer), value);
}

Shape ValuesShape(const Tensor& keys, const Table& table) {
  return ValuesShape(keys.shape(), table.key().shape, table.value().shape);
}

void RequireInitialized(const Table& table) {
  if (!table.is_initialized()) Throw(Code::kFailedPrecondition, "Table not initialized");
}

void RequireMutable(const Table& table) {
  if (table.is_static()) Throw(Code::kUnimplemented, "a static table cannot be changed");
}

void TableShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "table_handle");
  ScalarOutputs(context);
}

void FindShape(ShapeContext& context) {
  WithRank(context.shape(0), 0, "table_handle");
  const Contents types = context.is_tracing() ? context.contents(0) : Contents();
  if (types.size() != 2) return;
  context.set_output_shape(0, ValuesShape(context.shape(1), types[0].shape, types[1].shape));
}

void FindCpu(KernelContext& context) {
  Table& table = TableFor(context, context.dtype(1), context.dtype(2));
  const Shape shape = ValuesShape(context.input(1), table);
  RF_REQUIRE(context.shape(2) == table.value().shape || context.shape(2) == shape,
             "the default must have shape ", table.value().shape, " or ", shape, ", but has ",
             context.shape(2));
  const std::shared_lock lock(table.mutex);
  RequireInitialized(table);
  table.Find(context.input(1), context.input(2), context.AllocateOutput(0, shape));
}

void InsertCpu(KernelContext& context) {
  Table& table = TableFor(context, context.dtype(1), context.dtype(2));
  RequireMutable(table);
  const Shape shape = ValuesShape(context.input(1), table);
  RF_REQUIRE(context.shape(2) == shape, "keys of shape ", context.shape(1),
             " need values of shape ", shape, ", but theirs is ", context.shape(2));
  const std::lock_guard lock(table.mutex);
  table.Insert(context.input(1), context.input(2));
}

void RemoveCpu(KernelContext& context) {
  Table& table = TableFor(context, context.dtype(1));
  RequireMutable(table);
  ValuesShape(context.input(1), table);
  const std::lock_guard lock(table.mutex);
  table.Remove(context.input(1));
}

void ImportCpu(KernelContext& context) {
  Table& table = TableFor(context, context.dtype(1), context.dtype(2));
  const std::lock_guard lock(table.mutex);
  table.Import(context.input(1), context.input(2));
}

void ExportCpu(KernelContext& context) {
  Table& table = TableFor(context, context.output_dtype(0), context.output_dtype(1));
  const std::shared_lock lock(table.mutex);
  RequireInitialized(table);
  auto [keys, values] = table.Export();
  context.set_output(0, std::move(keys));
  context.set_output(1, std::move(values));
}

void SizeCpu(KernelContext& context) {
  Table& table = Table::From(context.input(0));
  const std::shared_lock lock(table.mutex);
  *context.output().mutable_data<int64_t>() = table.size();
}

// Each kind of table has an op that may name it, and one that never does.
void HandleOps(std::string_view kind, std::string_view arguments, bool is_static = false) {
  const char* naming =
      ", container: string = '', shared_name: string = '', use_node_name_sharing: bool = false";
  for (const std::string& head :
       {StrCat(kind, "V2(", arguments, naming), StrCat("Anonymous", kind, "(", arguments)}) {
    Op(head + ") -> table_handle: resource")
        .Traits(kStateful | kOnlyReads)
        .Types("key_dtype", kTableKeys)
        .Types("value_dtype", kTableValues)
        .Shape(HandleShape)
        .Cpu(HandleCpu(is_static))
        .NoGrad();
  }
}

OpDef& TableOp(std::string_view signature, Kernel kernel, uint32_t traits = 0) {
  return Op(signature).Traits(kStateful | traits).Shape(TableShape).Cpu(std::move(kernel)).NoGrad();
}

RF_OP_FAMILY(LookupTables) {
  HandleOps("HashTable", "; key_dtype: type, value_dtype: type", true);
  HandleOps("MutableHashTable", "; key_dtype: type, value_dtype: type");
  HandleOps("MutableHashTableOfTensors",
            "; key_dtype: type, value_dtype: type, value_shape: shape = []");
  HandleOps("MutableDenseHashTable",
            "empty_key: key_dtype, deleted_key: key_dtype; value_dtype: type, "
            "value_shape: shape = [], initial_num_buckets: int = 131072, "
            "max_load_factor: float = 0.8");
  TableOp("InitializeTableV2(table_handle: resource, keys: Tkey, values: Tval)", ImportCpu);
  TableOp("LookupTableImportV2(table_handle: resource, keys: Tin, values: Tout)", ImportCpu);
  TableOp("LookupTableInsertV2(table_handle: resource, keys: Tin, values: Tout)", InsertCpu);
  TableOp("LookupTableRemoveV2(table_handle: resource, keys: Tin)", RemoveCpu);
  TableOp("LookupTableSizeV2(table_handle: resource) -> size: int64", SizeCpu, kOnlyReads);
  TableOp(
      "LookupTableFindV2(table_handle: resource, keys: Tin, default_value: Tout) -> values: Tout",
      FindCpu, kOnlyReads)
      .Shape(FindShape);
  TableOp(
      "LookupTableExportV2(table_handle: resource; Tkeys: type, Tvalues: type) "
      "-> keys: Tkeys, values: Tvalues",
      ExportCpu, kOnlyReads)
      .Shape([](ShapeContext& context) { WithRank(context.shape(0), 0, "table_handle"); });
}

}  // namespace
}  // namespace rillflow
