#include "check/runtime/cast_advice.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/text.h"
#include "compilation/wording.h"
#include "fmt/format.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

using PortSet = std::vector<Port>;

PortType& TypeAt(NodeTypes& types, Port port) {
  return (port.output ? types.outputs : types.inputs)[port.index];
}
const PortType& TypeAt(const NodeTypes& types, Port port) {
  return (port.output ? types.outputs : types.inputs)[port.index];
}

// The node's ports by type variable, without those that can have one type only.
std::vector<PortSet> FreePorts(const Schema& schema, const NodeTypes& types) {
  std::vector<PortSet> sets;
  const auto add = [&](Port port) {
    const PortSchema* formal = SchemaOfPort(schema, port);
    if (formal == nullptr || TypeAt(types, port).element == ElementType::kUndefined) return;
    if (formal->types.only() == TensorType(TypeAt(types, port).element)) return;
    const auto same = std::ranges::find_if(sets, [&](const PortSet& set) {
      return formal->variable >= 0 && SchemaOfPort(schema, set[0])->variable == formal->variable;
    });
    (same == sets.end() ? sets.emplace_back() : *same).push_back(port);
  };
  for (int i = 0; i < std::ssize(types.inputs); ++i) add(In(i));
  for (int i = 0; i < std::ssize(types.outputs); ++i) add(Out(i));
  return sets;
}

// Each variable alone, then all that have one type together.
std::vector<PortSet> PortsToRetype(const Schema& schema, const NodeTypes& types) {
  const std::vector<PortSet> variables = FreePorts(schema, types);
  std::vector<PortSet> sets = variables;
  for (const PortSet& variable : variables) {
    PortSet& alike = sets.emplace_back();
    for (const PortSet& other : variables) {
      if (TypeAt(types, other[0]).element != TypeAt(types, variable[0]).element) continue;
      alike.insert(alike.end(), other.begin(), other.end());
    }
  }
  return sets;
}

std::vector<ElementType> TypesThatServe(const RuntimeOp& op, NodeTypes types,
                                        const PortSet& ports) {
  std::vector<ElementType> serving;
  for (int code = 1; code <= kLastElementType; ++code) {
    const auto element = static_cast<ElementType>(code);
    const auto allows = [&](Port port) {
      return SchemaOfPort(*op.schema(), port)->types.Contains(TensorType(element));
    };
    for (const Port port : ports) TypeAt(types, port).element = element;
    if (std::ranges::all_of(ports, allows) && op.Takes(types)) serving.push_back(element);
  }
  return serving;
}

bool HoldsEveryValue(ElementType to, ElementType from) {
  if (from == ElementType::kBool) return IsInteger(to) || IsFloat(to);
  if (IsInteger(to) && (!IsInteger(from) || (IsSigned(from) && !IsSigned(to)))) return false;
  return (IsInteger(to) || IsFloat(to)) && BitWidth(to) > BitWidth(from);
}

// The narrowest of the same kind that loses nothing; failing that, the widest.
ElementType BestCast(const std::vector<ElementType>& serving, ElementType from) {
  return std::ranges::min(serving, {}, [&](ElementType to) {
    const bool exact = HoldsEveryValue(to, from);
    return std::tuple(!exact, IsFloat(to) != IsFloat(from), exact ? BitWidth(to) : -BitWidth(to));
  });
}

}  // namespace

std::string KernelTypesText(const Schema& schema, const NodeTypes& types) {
  std::vector<std::string> names;
  for (const PortSet& set : FreePorts(schema, types)) {
    const PortType& type = TypeAt(types, set[0]);
    names.push_back(type.form.Around(NameOf(type.element)));
  }
  if (std::ranges::count(names, names.empty() ? "" : names[0]) == std::ssize(names)) {
    return names.empty() ? "these types" : names[0];
  }
  return JoinWords(names, "and");
}

std::string AdviseCast(const Model& model, NodeId node, const RuntimeOp& op,
                       const NodeTypes& types) {
  for (const PortSet& ports : PortsToRetype(*op.schema(), types)) {
    const std::vector<ElementType> serving = TypesThatServe(op, types, ports);
    if (serving.empty()) continue;
    std::vector<std::string> names;
    names.reserve(serving.size());
    for (const ElementType each : serving) names.emplace_back(NameOf(each));
    std::vector<std::string_view> operands;
    for (const Port port : ports) {
      if (port.output) continue;
      const std::string_view name = model.values[model.nodes[node].inputs[port.index]].name;
      if (std::ranges::count(operands, name) == 0) operands.push_back(name);
    }
    const ElementType from = TypeAt(types, ports[0]).element;
    const ElementType to = BestCast(serving, from);
    if (operands.empty()) {
      return fmt::format("it gives {}: ask for {}, and Cast the result to {}",
                         JoinWords(names, "or"), NameOf(to), NameOf(from));
    }
    return fmt::format("it takes {} here: Cast {} to {}{}{}", JoinWords(names, "or"),
                       QuotedNames(operands), NameOf(to),
                       HoldsEveryValue(to, from) ? "" : " (if the values fit)",
                       std::ranges::any_of(ports, &Port::output) ? " and the result back" : "");
  }
  return "";
}

}  // namespace bbc::core
