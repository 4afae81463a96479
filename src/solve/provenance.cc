#include "solve/provenance.h"

#include <algorithm>

#include "base/text.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/solver.h"

namespace bbc::core {
namespace {

// Each error is traced, so a trace must not grow with the model.
constexpr int kMaxTraceSteps = 2000;
constexpr int kMaxTracedOperands = 3;
constexpr std::size_t kMaxNamedSteps = 3;

// A path back from a value: the nodes that it passes, nearest first, and where it ends.
struct Trail {
  std::vector<NodeId> nodes;
  ValueId source;
  const Frame* frame = nullptr;
};

// Follows the best-scoring input of each producer, and arguments out of calls. 0 ends the trail.
Trail WalkBack(const Model& model, const Frame& start, ValueId value,
               absl::FunctionRef<int(const Frame&, ValueId)> score) {
  Trail trail{.source = value, .frame = &start};
  for (int step = 0; step < kMaxTraceSteps; ++step) {
    const NodeId producer = model.values[trail.source].producer;
    ValueId next;
    if (producer) {
      int best = 0;
      const std::span<const ValueId> inputs = model.nodes[producer].inputs;
      for (const ValueId input : inputs.first(std::min<std::size_t>(inputs.size(), 16))) {
        const int merit = input ? score(*trail.frame, input) : 0;
        if (merit > best) std::tie(best, next) = std::pair(merit, input);
      }
      if (next) trail.nodes.push_back(producer);
    } else if (trail.frame->call) {
      const std::vector<ValueId>& formals = model.GraphOf(trail.frame->body).inputs;
      const std::span<const ValueId> arguments = model.nodes[trail.frame->call].inputs;
      const std::size_t position = std::ranges::find(formals, trail.source) - formals.begin();
      if (position < arguments.size()) next = arguments[position];
      if (next) trail.frame = trail.frame->caller;
    }
    if (!next) break;
    trail.source = next;
  }
  return trail;
}

// ", through A, 12 more nodes and Z", in the order in which they run.
std::string Through(const Model& model, const std::vector<NodeId>& nodes) {
  if (nodes.empty()) return "";
  std::vector<std::string> steps;
  if (nodes.size() <= kMaxNamedSteps) {
    for (std::size_t i = nodes.size(); i-- > 0;) steps.push_back(NameNode(model, nodes[i]));
  } else {
    steps = {NameNode(model, nodes.back()), fmt::format("{} more nodes", nodes.size() - 2),
             NameNode(model, nodes.front())};
  }
  return ", through " + JoinWords(steps, "and");
}

std::string NameSource(const Model& model, ValueId value) {
  const Value& source = model.values[value];
  if (source.producer) return NameNode(model, source.producer);
  return fmt::format("the {} `{}`", source.kind == ValueKind::kWeight ? "weight" : "input",
                     source.name);
}

std::string NameTypeOrigin(const Solver& solver, const TypeOrigin& origin) {
  const Model& model = solver.model;
  if (origin.shared >= 0) return solver.solution.shared_origins[origin.shared];
  if (origin.node) {
    const bool is_operand = origin.value && model.values[origin.value].producer != origin.node;
    return (is_operand ? "its use by " : "") + NameNode(model, origin.node);
  }
  if (!origin.value) return "";
  const Value& value = model.values[origin.value];
  return value.producer ? fmt::format("the declaration of `{}`", value.name)
                        : NameSource(model, origin.value);
}

// The size that sets an operand apart from the others, counting axes from the end.
Dim TellingSize(const RuleContext& context, int input) {
  const Shape& shape = context.InputShape(input);
  for (int other = 0; other < std::min(context.input_count(), kMaxTracedOperands); ++other) {
    for (int axis = -1; axis >= -shape.rank(); --axis) {
      const Dim theirs = context.InputShape(other)[axis];
      if (theirs.known() && theirs != shape[axis] && theirs != 1 && shape[axis] != 1) {
        return shape[axis];
      }
    }
  }
  return {};
}

std::string TraceShape(const RuleContext& context, int input) {
  const Model& model = context.model();
  const ValueId value = context.ValueAt(In(input));
  const Shape& shape = context.InputShape(input);
  const Dim size = TellingSize(context, input);
  const auto shape_of = [&](const Frame& frame, ValueId each) -> const Shape& {
    return context.solver().scopes.Current(frame[each].fact)->shape;
  };
  const Trail trail =
      WalkBack(model, context.frame(), value, [&](const Frame& frame, ValueId each) {
        const Dims& dims = shape_of(frame, each).dims();
        const bool related = size.known() ? std::ranges::find(dims, size) != dims.end()
                                          : shape_of(frame, each) == shape;
        if (!related) return 0;
        return frame[each].fact->stored ? 1 : 2;
      });
  const std::string_view name = model.values[value].name;
  const Value& source = model.values[trail.source];
  if (trail.source == value && !source.producer) {
    return fmt::format("`{}` is {} of shape {}", name,
                       source.kind == ValueKind::kWeight ? "a weight" : "an input", shape);
  }
  const std::string of_shape =
      source.producer ? "" : fmt::format(" of shape {}", shape_of(*trail.frame, trail.source));
  return fmt::format("`{}` has {} from {}{}{}", name,
                     size.known() ? fmt::format("the size {}", size) : "its shape",
                     NameSource(model, trail.source), of_shape, Through(model, trail.nodes));
}

}  // namespace

std::vector<std::string> TraceTypes(const RuleContext& context,
                                    std::span<const Failure::Side> sides) {
  const Solver& solver = context.solver();
  std::vector<std::string> notes;
  for (const auto& [value, type] : sides) {
    const std::string origin = type ? NameTypeOrigin(solver, solver.types.Origin(type)) : "";
    if (origin.empty()) continue;
    const std::string types = solver.lattice.Describe(solver.types.Types(type));
    if (!value) {
      notes.push_back(fmt::format("{} comes from {}", types, origin));
      continue;
    }
    const TypeVar root = solver.types.Root(type);
    const Trail trail =
        WalkBack(solver.model, context.frame(), value, [&](const Frame& frame, ValueId each) {
          return frame[each].type && solver.types.Root(frame[each].type) == root ? 1 : 0;
        });
    notes.push_back(fmt::format("`{}` has the type {} from {}{}", solver.model.values[value].name,
                                types, origin, Through(solver.model, trail.nodes)));
  }
  return notes;
}

std::vector<std::string> TraceShapes(const RuleContext& context) {
  std::vector<std::string> notes;
  for (int i = 0; i < std::min(context.input_count(), kMaxTracedOperands); ++i) {
    if (context.InputShape(i).rank() > 0) notes.push_back(TraceShape(context, i));
  }
  return notes;
}

}  // namespace bbc::core
