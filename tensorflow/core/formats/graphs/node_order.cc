#include "tensorflow/core/formats/graphs/node_order.h"

#include <charconv>

namespace rillflow {

InputName::InputName(std::string_view text) : is_control(text.starts_with('^')) {
  const std::string_view rest = text.substr(is_control);
  const size_t first = rest.find(':'), last = rest.rfind(':');
  node = rest.substr(0, first);
  if (first == rest.npos) return;
  if (last > first) output = rest.substr(first + 1, last - first - 1);
  const char* end = rest.data() + rest.size();
  const auto [stop, error] = std::from_chars(rest.data() + last + 1, end, index);
  RF_REQUIRE(error == std::errc() && stop == end && index >= 0, "'", text,
             "' is not the name of a tensor");
}

std::vector<const NodeProto*> InOrder(NodeProtos nodes, std::span<const std::string> targets,
                                      FunctionRef<bool(const InputName&)> is_given) {
  struct Visit {
    const NodeProto* node;
    enum { kNew, kOpen, kDone } state = kNew;
    size_t next_input = 0;
  };
  std::unordered_map<std::string_view, Visit> visits(nodes.size());
  for (const NodeProto* node : nodes) {
    RF_REQUIRE(visits.emplace(NameOf(node), Visit{node}).second, "two nodes are named '",
               NameOf(node), "'");
  }
  std::vector<const NodeProto*> order;
  std::vector<Visit*> path;
  auto enter = [&](std::string_view name) {
    const auto found = visits.find(name);
    RF_REQUIRE(found != visits.end(), "there is no node named '", name, "'",
               path.empty() ? "" : StrCat(", which '", NameOf(path.back()->node), "' uses"));
    Visit& visit = found->second;
    RF_REQUIRE(visit.state != Visit::kOpen, "the node '", name, "' depends on itself");
    if (visit.state == Visit::kDone) return;
    visit.state = Visit::kOpen;
    path.push_back(&visit);
  };
  auto walk_from = [&](std::string_view name) {
    for (enter(name); !path.empty();) {
      Visit& visit = *path.back();
      const auto inputs = Items(visit.node, tensorflow_NodeDef_input);
      if (visit.next_input < inputs.size()) {
        const InputName input(FromField(inputs[visit.next_input++]));
        if (!is_given(input)) enter(input.node);
        continue;
      }
      visit.state = Visit::kDone;
      order.push_back(visit.node);
      path.pop_back();
    }
  };
  for (const std::string& target : targets) walk_from(InputName(target).node);
  for (const NodeProto* node : targets.empty() ? nodes : NodeProtos()) walk_from(NameOf(node));
  return order;
}

}  // namespace rillflow
