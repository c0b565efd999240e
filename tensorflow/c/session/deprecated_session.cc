// The older interface, on top of the newer one.
#include "tensorflow/c/graph/import.h"
#include "tensorflow/c/session/names.h"
#include "tensorflow/c/session/session.h"

using namespace rillflow;
using namespace rillflow::c;

struct TF_DeprecatedSession : TF_Session {
  using TF_Session::TF_Session;
};

namespace {

struct Resolved {
  Resolved(TF_Session* session, const char** input_names, int num_inputs, const char** output_names,
           int num_outputs, const char** target_names, int num_targets) {
    const TF_Graph& graph = *Required(session, "the session").graph;
    for (const char* name : ArrayOf(input_names, num_inputs, "inputs")) {
      inputs.push_back(TensorNamed(graph, RequiredText(name, "an input's name")));
    }
    for (const char* name : ArrayOf(output_names, num_outputs, "outputs")) {
      outputs.push_back(TensorNamed(graph, RequiredText(name, "an output's name")));
    }
    for (const char* name : ArrayOf(target_names, num_targets, "targets")) {
      targets.push_back(OperationNamed(graph, RequiredText(name, "a target's name")));
    }
  }

  std::vector<TF_Output> inputs, outputs;
  std::vector<const TF_Operation*> targets;
};

}  // namespace

TF_DeprecatedSession* TF_NewDeprecatedSession(const TF_SessionOptions* options, TF_Status* status) {
  return Guard(status, [&] {
    return new TF_DeprecatedSession(*MakeRef<TF_Graph>(), Required(options, "the options"));
  });
}

void TF_CloseDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  TF_CloseSession(session, status);
}

void TF_DeleteDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  Guard(status, [&] { delete session; });
}

TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession* session, TF_Status* status) {
  return TF_SessionListDevices(session, status);
}

void TF_ExtendGraph(TF_DeprecatedSession* session, const void* proto, size_t length,
                    TF_Status* status) {
  Guard(status, [&] {
    TF_Graph& graph = *Required(session, "the session").graph;
    const std::lock_guard lock(graph.mutex);
    MessageArena arena;
    Import(graph, RF_PARSE(GraphDef, BytesOf(proto, length), arena), arena, {.extends = true});
  });
}

void TF_Run(TF_DeprecatedSession* session, const TF_Buffer* run_options, const char** input_names,
            TF_Tensor** inputs, int num_inputs, const char** output_names, TF_Tensor** outputs,
            int num_outputs, const char** target_names, int num_targets, TF_Buffer* run_metadata,
            TF_Status* status) {
  Guard(status, [&] {
    const std::span<TF_Tensor*> places = EmptyPlaces(outputs, num_outputs);
    const Resolved named(session, input_names, num_inputs, output_names, num_outputs, target_names,
                         num_targets);
    session->Run({named.inputs, named.outputs, named.targets}, inputs, places, run_options,
                 run_metadata);
  });
}

void TF_PRunSetup(TF_DeprecatedSession* session, const char** input_names, int num_inputs,
                  const char** output_names, int num_outputs, const char** target_names,
                  int num_targets, const char** handle, TF_Status* status) {
  Guard(status, [&] {
    const Resolved named(session, input_names, num_inputs, output_names, num_outputs, target_names,
                         num_targets);
    TF_SessionPRunSetup(session, named.inputs.data(), num_inputs, named.outputs.data(), num_outputs,
                        named.targets.data(), num_targets, handle, status);
  });
}

void TF_PRun(TF_DeprecatedSession* session, const char* handle, const char** input_names,
             TF_Tensor** inputs, int num_inputs, const char** output_names, TF_Tensor** outputs,
             int num_outputs, const char** target_names, int num_targets, TF_Status* status) {
  Guard(status, [&] {
    EmptyPlaces(outputs, num_outputs);
    const Resolved named(session, input_names, num_inputs, output_names, num_outputs, target_names,
                         num_targets);
    TF_SessionPRun(session, handle, named.inputs.data(), inputs, num_inputs, named.outputs.data(),
                   outputs, num_outputs, named.targets.data(), num_targets, status);
  });
}
