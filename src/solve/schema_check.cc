#include "solve/schema_check.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/container/inlined_vector.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

std::string_view KindName(AttributeKind kind) {
  static constexpr std::array<std::string_view, 15> kNames = {"of no type",
                                                              "a float",
                                                              "an int",
                                                              "a string",
                                                              "a tensor",
                                                              "a graph",
                                                              "a list of floats",
                                                              "a list of ints",
                                                              "a list of strings",
                                                              "a list of tensors",
                                                              "a list of graphs",
                                                              "a sparse tensor",
                                                              "a list of sparse tensors",
                                                              "a type",
                                                              "a list of types"};
  const auto index = static_cast<std::size_t>(kind);
  return kNames[index < kNames.size() ? index : 0];
}

std::string OpAtOpset(const Op& op) {
  return !op.standard() || op.opset == 0 ? std::string(op.name)
                                         : fmt::format("{} at opset {}", op.name, op.opset);
}

void RequirePresent(const RuleContext& context, const Schema& schema, Port port) {
  const PortSchema* formal = SchemaOfPort(schema, port);
  if (formal == nullptr || formal->optional || context.Has(port)) return;
  // The name of a result that nobody needs may be left out of a list of them.
  if (formal->variadic && port.output) return;
  RuleContext::Fail(checks::kWrongArity,
                    fmt::format("{} needs its {} `{}`, which is left out", OpAtOpset(context.op()),
                                port.output ? "output" : "input", formal->name),
                    fmt::format("give a value at position {}", port.index));
}

[[noreturn]] void RefuseAttribute(const RuleContext& context, const Schema& schema,
                                  std::string_view name) {
  std::vector<std::string_view> known;
  known.reserve(schema.attributes.size());
  for (const AttributeSchema& attribute : schema.attributes) known.emplace_back(attribute.name);
  std::string help = known.empty() ? "remove it" : "remove it, or " + SuggestName(name, known);
  if (NearestName(name, known)) help = SuggestName(name, known);
  if (std::ranges::find(schema.inputs, name, &PortSchema::name) != schema.inputs.end()) {
    help = fmt::format(
        "at this opset `{}` is an input: pass it as a tensor, or import the opset "
        "that the node was written for",
        name);
  }
  RuleContext::Fail(checks::kUnknownAttribute,
                    fmt::format("{} has no attribute `{}`", OpAtOpset(context.op()), name), help);
}

void CheckAttributes(const RuleContext& context, const Schema& schema) {
  for (const Attribute& written : context.node().attributes) {
    const auto formal = std::ranges::find(schema.attributes, written.name, &AttributeSchema::name);
    if (formal == schema.attributes.end()) {
      // Runtimes reserve names that start with two underscores for themselves.
      if (schema.any_attributes || written.name.starts_with("__")) continue;
      RefuseAttribute(context, schema, written.name);
    }
    const Attribute* value =
        written.reference.empty() ? &written : context.FindAttribute(written.name);
    if (value != nullptr) RequireAttributeKind(*value, formal->kind);
  }
}

void ConstrainForm(RuleContext& context, int input, const PortSchema& formal) {
  const Form form = context.frame()[context.ValueAt(In(input))].fact->form;
  if (formal.forms.empty() || std::ranges::find(formal.forms, form) != formal.forms.end()) return;
  if (!form.known()) {
    if (formal.forms.size() > 1) return;
    context.frame()[context.ValueAt(In(input))].fact = context.Intern({.form = formal.forms[0]});
    return;
  }
  std::vector<std::string> allowed;
  allowed.reserve(formal.forms.size());
  for (const Form each : formal.forms) allowed.push_back(each.Around("tensor"));
  RuleContext::Fail(checks::kTypeNotAllowed,
                    fmt::format("{} takes a {} as `{}`, not a {}", context.op().name,
                                JoinWords(allowed, "or"), formal.name, form.Around("tensor")),
                    "unpack or pack the value first, with an op such as SequenceAt, "
                    "SequenceConstruct or OptionalGetElement");
}

}  // namespace

const PortSchema* SchemaOfPort(const Schema& schema, Port port) {
  const std::vector<PortSchema>& ports = port.output ? schema.outputs : schema.inputs;
  if (static_cast<std::size_t>(port.index) < ports.size()) return &ports[port.index];
  return !ports.empty() && ports.back().variadic ? &ports.back() : nullptr;
}

void RequireAttributeKind(const Attribute& attribute, AttributeKind kind) {
  if (attribute.kind == kind) return;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("attribute `{}` is {}, and must be {}", attribute.name,
                                KindName(attribute.kind), KindName(kind)),
                    fmt::format("set `{}` to {}", attribute.name, KindName(kind)));
}

void RequireCount(const RuleContext& context, std::string_view noun, int count, int min, int max) {
  if (count >= min && count <= max) return;
  std::string wanted = fmt::format("{} to {}", min, Counted(max, noun));
  if (min == 0) wanted = "at most " + Counted(max, noun);
  if (min == max) wanted = Counted(min, noun);
  if (max == std::numeric_limits<int>::max()) wanted = "at least " + Counted(min, noun);
  std::vector<std::string> names;
  if (const Schema* schema = context.op().schema.get()) {
    for (const PortSchema& port : noun == "input" ? schema->inputs : schema->outputs) {
      names.push_back(fmt::format("`{}`{}", port.name, port.optional ? " (optional)" : ""));
    }
  }
  RuleContext::Fail(
      checks::kWrongArity,
      fmt::format("{} has {}, but this node has {}", OpAtOpset(context.op()), wanted, count),
      fmt::format("give it {}", names.empty() ? wanted : JoinWords(names, "and")));
}

void CheckStructure(const RuleContext& context, const Schema& schema) {
  // First, since an attribute that became an input explains a missing input too.
  CheckAttributes(context, schema);
  RequireCount(context, "input", context.input_count(), schema.min_inputs, schema.max_inputs);
  RequireCount(context, "output", context.output_count(), schema.min_outputs, schema.max_outputs);
  for (int i = 0; i < context.input_count(); ++i) RequirePresent(context, schema, In(i));
  for (int i = 0; i < context.output_count(); ++i) RequirePresent(context, schema, Out(i));
  for (const AttributeSchema& formal : schema.attributes) {
    if (!formal.required || context.FindAttribute(formal.name) != nullptr) continue;
    RuleContext::Fail(
        checks::kMissingAttribute,
        fmt::format("{} needs the attribute `{}`", OpAtOpset(context.op()), formal.name),
        fmt::format("set `{}` to {}", formal.name, KindName(formal.kind)));
  }
}

void ConstrainTypes(RuleContext& context, const Schema& schema) {
  absl::InlinedVector<std::pair<int, Port>, 4> first_with_variable;
  const auto constrain = [&](Port port) {
    const PortSchema* formal = SchemaOfPort(schema, port);
    if (formal == nullptr || !context.Has(port)) return;
    if (!port.output) ConstrainForm(context, port.index, *formal);
    for (const auto& [variable, first] : first_with_variable) {
      if (variable != formal->variable) continue;
      context.Equate(first, port);
      return;
    }
    if (!formal->types.empty()) context.Narrow(port, formal->types);
    if (formal->variable >= 0) first_with_variable.emplace_back(formal->variable, port);
  };
  for (int i = 0; i < context.input_count(); ++i) constrain(In(i));
  for (int i = 0; i < context.output_count(); ++i) constrain(Out(i));
}

}  // namespace bbc::core
