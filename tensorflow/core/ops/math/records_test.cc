// Properties of every record in this folder that Python cannot reach.
#include <cstring>

#include "gtest/gtest.h"
#include "tensorflow/core/runtime/expressions.h"

namespace rillflow {
namespace {

// The loop that fusion would use must exist, and give the kernel's bits.
void CheckLoop(const OpDef& op, DType dtype) {
  SCOPED_TRACE(StrCat(op.name, " of ", dtype));
  const Tensor number = Tensor::Scalar(dtype, 3), truth = Tensor::Scalar(DType::kBool, 1);
  SmallVector<const Tensor*, 3> inputs;
  for (const ArgDef& input : op.inputs) inputs.push_back(input.type_attr < 0 ? &truth : &number);
  if (op.has_input_lists) inputs.push_back(&number);
  Attrs attrs;
  if (op.FindAttr("Tout") >= 0) {
    const DType complex = dtype == DType::kFloat32 ? DType::kComplex64 : DType::kComplex128;
    attrs.Set("Tout", kComplex.contains(dtype) ? RealDType(dtype) : complex);
  }
  KernelContext context(op, attrs, inputs);
  const LoopStep step = op.find_loop(context);
  ASSERT_NE(step.loop, nullptr);
  SmallVector<const void*, 4> data;
  for (const Tensor* input : inputs) data.push_back(input->data());
  data.push_back(step.parameter.data());
  const Tensor fused(context.output_dtype(0), {});
  step.loop(data.data(), fused.mutable_data(), 1, 0);
  context.Run();
  EXPECT_EQ(std::memcmp(fused.data(), context.output().data(), fused.bytes()), 0);
}

TEST(Records, HaveALoopForEachDTypeThatTheyAllow) {
  int checked = 0;
  for (const OpDef* op : AllOps()) {
    if (!op->find_loop || op->FindAttr("T") < 0) continue;
    for (int number = 0; number < kNumDTypes; ++number) {
      const DType dtype = static_cast<DType>(number);
      if (!(kNumeric | DType::kBool).contains(dtype)) continue;
      if (op->attrs[op->FindAttr("T")].allowed_types.contains(dtype))
        CheckLoop(*op, dtype), ++checked;
    }
  }
  EXPECT_GT(checked, 500);
}

// A saved graph holds the expansion in place of a private op.
TEST(Records, PrivateOpsEqualTheirExpansions) {
  for (const char* name :
       {"_Gelu", "_ApproximateGelu", "_Silu", "_GeluGrad", "_ApproximateGeluGrad", "_SiluGrad"}) {
    const OpDef& op = GetOp(name);
    for (double x : {-6.0, -0.7, 0.0, 0.3, 4.0}) {
      const Values inputs(op.inputs.size(), Scalar(DType::kFloat64, x));
      EXPECT_NEAR(Apply(op, inputs)[0].tensor().DoubleAt(0),
                  Expand(op, inputs, {})[0].tensor().DoubleAt(0), 1e-14)
          << name << " at " << x;
    }
  }
}

}  // namespace
}  // namespace rillflow
