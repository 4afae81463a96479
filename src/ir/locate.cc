#include "ir/locate.h"

#include <algorithm>

#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxShownValues = 8;

Place PlaceOfGraph(const Model& model, GraphId graph) {
  Place place = PlaceOf(model, model.graphs[graph].body);
  for (; model.graphs[graph].owner; graph = model.nodes[model.graphs[graph].owner].graph) {
    const Graph& inner = model.graphs[graph];
    place.path.push_back(fmt::format("{} of {}", inner.attribute, NameNode(model, inner.owner)));
  }
  std::ranges::reverse(place.path);
  return place;
}

std::string_view FirstOutputName(const Model& model, const Node& node) {
  for (const ValueId output : node.outputs) {
    if (output) return model.values[output].name;
  }
  return "";
}

std::string ValueList(const Model& model, std::span<const ValueId> values, TypeText type_text) {
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0) text += ", ";
    if (i == kMaxShownValues) return text + fmt::format("and {} more", values.size() - i);
    if (!values[i]) {
      text += "_";
      continue;
    }
    text += model.values[values[i]].name;
    if (const std::string type = type_text(values[i]); !type.empty()) text += ": " + type;
  }
  return text;
}

std::string NoTypeText(ValueId /*value*/) { return ""; }

}  // namespace

Place PlaceOf(const Model& model, BodyId body) {
  return {.file = model.file, .function = std::string(model.bodies[body].name)};
}

Place PlaceOf(const Model& model, NodeId node) {
  const Node& located = model.nodes[node];
  Place place = PlaceOfGraph(model, located.graph);
  place.node = located.name;
  place.node_index = static_cast<int>(located.index);
  place.op = QualifiedName(model.OpOf(node));
  place.value = FirstOutputName(model, located);
  return place;
}

Place PlaceOf(const Model& model, ValueId value) {
  const Value& located = model.values[value];
  Place place =
      located.producer ? PlaceOf(model, located.producer) : PlaceOfGraph(model, located.graph);
  place.value = located.name;
  return place;
}

std::string QualifiedName(const Op& op) {
  return op.domain.empty() ? std::string(op.name) : fmt::format("{}.{}", op.domain, op.name);
}

std::string NameNode(const Model& model, NodeId node) {
  const Node& named = model.nodes[node];
  const std::string_view op = model.OpOf(node).name;
  if (!named.name.empty()) return fmt::format("{} `{}`", op, named.name);
  const std::string_view output = FirstOutputName(model, named);
  return output.empty() ? fmt::format("the {} at index {}", op, named.index)
                        : fmt::format("the {} that makes `{}`", op, output);
}

std::string NodeText(const Model& model, NodeId node, TypeText type_text) {
  const Node& shown = model.nodes[node];
  return fmt::format("{}{}{}({})", ValueList(model, shown.outputs, NoTypeText),
                     shown.outputs.empty() ? "" : " = ", QualifiedName(model.OpOf(node)),
                     ValueList(model, shown.inputs, type_text));
}

Diagnostic DiagnosticAt(const Model& model, NodeId node, std::string message, std::string help) {
  return DiagnosticAt(model, node, std::move(message), std::move(help), NoTypeText);
}

Diagnostic DiagnosticAt(const Model& model, NodeId node, std::string message, std::string help,
                        TypeText type_text) {
  return {.message = std::move(message),
          .place = PlaceOf(model, node),
          .excerpt = NodeText(model, node, type_text),
          .from = ExportedFromOf(model.nodes[node]),
          .help = std::move(help)};
}

}  // namespace bbc::core
