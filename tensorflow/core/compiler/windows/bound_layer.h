// Running a layer on the inputs of its node.
#pragma once

#include <memory>
#include <vector>

#include "tensorflow/core/compiler/windows/layer.h"

namespace rillflow {

struct PackedFilter : Object {
  PackedFilter(const Tensor& filter, int64_t group_count);
  std::string Describe() const override { return "<packed filter>"; }

  std::vector<std::unique_ptr<gemm::PackedMatrix<float>>> owned;
  std::vector<const gemm::PackedMatrix<float>*> groups;
};

struct BoundLayer : Object, Layer {
  enum Operand { kFilter, kScale, kBias, kResidual, kOperands };

  explicit BoundLayer(const Layer& layer) : Layer(layer) {}
  std::string Describe() const override { return "<layer>"; }

  // Whether this layer gains from taking the output of `first` a strip of rows at a time.
  bool GainsFromStrips(const BoundLayer& first) const;

  // Input 0 holds the images, of which there may be any number.
  void Run(KernelContext& context) const;

  // Among the node's inputs. Zero means absent.
  int places[kOperands] = {};
  // If set, the images go through it first, by strips.
  Ref<BoundLayer> before;

 private:
  // `part` is the layer's windows, or some of them, whose results start `offset` elements in.
  void Compute(const KernelContext& context, const cpu::Windows& part, const float* input,
               float* results, int64_t offset) const;
  void ComputeByStrips(const KernelContext& context, int64_t image, int64_t first_row,
                       int64_t end_row, float* results) const;
};

}  // namespace rillflow
