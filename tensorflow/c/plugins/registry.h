// What plugins have registered, and how the runtime calls it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "tensorflow/c/basics/status.h"
#include "tensorflow/c/kernels.h"
#include "tensorflow/c/ops.h"
#include "tensorflow/c/plugins/op_specifications.h"
#include "tensorflow/core/framework/op.h"

// Once registered, it is the lasting description of its op.
struct TF_OpDefinitionBuilder {
  std::string name;
  std::vector<std::string> attrs, inputs, outputs;
  bool is_stateful = false;
  bool is_commutative = false;
  bool is_aggregate = false;
  bool allows_uninitialized_input = false;
  std::optional<int> deprecated_at;
  std::string deprecation;
  void (*infer)(TF_ShapeInferenceContext*, TF_Status*) = nullptr;
  rillflow::c::Minimums minimums;
  TF_Status status;
};

// The same for a kernel.
struct TF_KernelBuilder {
  void* (*create)(TF_OpKernelConstruction*);
  void (*compute)(void*, TF_OpKernelContext*);
  void (*compute_async)(void*, TF_OpKernelContext*, TF_AsyncOpKernelDoneCallback*);
  void (*destroy)(void*);
  std::string op;
  std::string device_type;
  std::map<std::string, rillflow::DType> constraints;
  std::vector<std::string> host_memory;
  std::string label;
  int priority = 0;
  TF_Status status;
};

struct TF_OpKernelConstruction {
  const rillflow::OpDef& op;
  const rillflow::Attrs attrs;
  TF_Status status;
};

struct TF_ShapeInferenceContext {
  rillflow::ShapeContext& context;
};

namespace rillflow::c {

// Entries are only added, and never change.
struct Plugins {
  static Plugins& Get();

  // Null for an op of the core.
  const TF_OpDefinitionBuilder* FindDefinition(std::string_view name) const;

  // Held while a library loads, and that registers ops.
  std::recursive_mutex mutex;
  std::vector<std::unique_ptr<const TF_OpDefinitionBuilder>> ops;
  std::vector<std::unique_ptr<const TF_KernelBuilder>> kernels;
};

// Those given, those that follow from the inputs, and the defaults.
Attrs AllAttrs(const ShapeContext& context);
// The plugin's kernel that fits best. Throws if there is none, or several.
const TF_KernelBuilder& ChooseKernel(const OpDef& op, const Attrs& attrs);
// The kernel of every op from a plugin: it chooses among the plugin's, and calls that.
void RunPluginKernel(KernelContext& context);

// Loads a shared library that may call the C API without having been linked to it.
void* OpenPlugin(const char* path);

}  // namespace rillflow::c
