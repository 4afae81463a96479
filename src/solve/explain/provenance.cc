#include "solve/explain/provenance.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ir/locate.h"
#include "solve/engine/solver.h"
#include "solve/explain/type_origin.h"

namespace bbc::core {
namespace {

// Each error is traced, so a trace must not grow with the model.
constexpr int kMaxTraceSteps = 2000;
constexpr int kMaxTracedOperands = 3;
constexpr std::size_t kMaxScoredInputs = 16;
constexpr std::size_t kMaxNamedSteps = 3;
constexpr std::size_t kMaxNamedLimits = 3;
constexpr std::int64_t kMaxShownSizes = 8;

// A path back from a value: the nodes that it passes, nearest first, and where it ends.
struct Trail {
  std::vector<NodeId> nodes;
  ValueId source;
  const Frame* frame = nullptr;
};

// Follows the best-scoring input of each producer, and arguments out of calls. 0 ends the trail.
Trail FollowBack(const Model& model, const Frame& start, ValueId value,
                 absl::FunctionRef<int(const Frame&, NodeId user, ValueId)> score) {
  Trail trail{.source = value, .frame = &start};
  for (int step = 0; step < kMaxTraceSteps; ++step) {
    const NodeId producer = model.values[trail.source].producer;
    ValueId next;
    if (producer) {
      int best = 0;
      const std::span<const ValueId> inputs = model.nodes[producer].inputs;
      for (const ValueId input :
           inputs.first(std::min<std::size_t>(inputs.size(), kMaxScoredInputs))) {
        const int merit = input ? score(*trail.frame, producer, input) : 0;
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

std::string_view SourceNoun(const Value& source) {
  return source.kind == ValueKind::kWeight ? "a weight" : "an input";
}

// 0 and 1 are left out, as too many shapes have them. A conflict has two sides, so `other`, which
// is told of another operand, is the last choice.
Dim TellingSize(const Shape& shape, std::span<const Dim> at_fault, Dim other) {
  Dim found;
  for (int axis = shape.rank(); axis-- > 0;) {
    const Dim size = shape[axis];
    if (!size.known() || size == 0 || size == 1 || std::ranges::count(at_fault, size) == 0)
      continue;
    if (size != other) return size;
    found = size;
  }
  return found;
}

// Such a node takes its last size from its weight, even if its input happens to have it too.
bool IsProjection(const Model& model, NodeId node) {
  const std::string_view op = model.OpOf(node).name;
  return op == "MatMul" || op == "Gemm" || op == "Conv";
}

// "[batch, -1]" for a short list of integers, such as the target of a Reshape; else empty.
std::string HeldSizes(const RuleContext& context, int input) {
  const Shape& shape = context.InputShape(input);
  if (shape.rank() != 1 || shape[0].constant().value_or(kMaxShownSizes + 1) > kMaxShownSizes) {
    return "";
  }
  std::vector<Dim> sizes;
  for (const Element& element : context.InputContents(input).elements) {
    if (const Dim* size = std::get_if<Dim>(&element)) sizes.push_back(*size);
  }
  const bool complete = !sizes.empty() && shape[0] == std::ssize(sizes);
  return complete ? fmt::format("[{}]", fmt::join(sizes, ", ")) : "";
}

class ShapeTracer {
 public:
  ShapeTracer(const RuleContext& context, std::span<const Dim> at_fault)
      : context_(context), model_(context.model()), at_fault_(at_fault) {}

  std::vector<std::string> Notes() && {
    for (int i = 0; i < std::min(context_.input_count(), kMaxTracedOperands); ++i) {
      if (context_.InputShape(i).rank() <= 0) continue;
      if (const std::string sizes = i == 0 ? "" : HeldSizes(context_, i); !sizes.empty()) {
        Add(ContentsNote(i, sizes));
      } else {
        AddShapeNotes(i);
      }
    }
    AddLimitNotes();
    return std::move(notes_);
  }

 private:
  void Add(std::string note) {
    if (std::ranges::count(notes_, note) == 0) notes_.push_back(std::move(note));
  }

  const Shape& ShapeOf(const Frame& frame, ValueId value) const {
    return context_.solver().scopes.Current(frame[value].fact)->shape;
  }

  std::string ContentsNote(int input, std::string_view sizes) const {
    const ValueId id = context_.ValueAt(In(input));
    const Value& value = model_.values[id];
    return value.producer
               ? fmt::format("`{}` holds {}, from {}", value.name, sizes, NameSource(model_, id))
               : fmt::format("`{}` is {} that holds {}", value.name, SourceNoun(value), sizes);
  }

  Trail Follow(ValueId value, const Shape& shape, Dim size) const {
    return FollowBack(
        model_, context_.frame(), value, [&](const Frame& frame, NodeId user, ValueId each) {
          const Shape& theirs = ShapeOf(frame, each);
          if (size.known() ? std::ranges::count(theirs.dims(), size) == 0 : theirs != shape)
            return 0;
          if (!frame[each].fact->stored) return 2;
          return IsProjection(model_, user) ? 3 : 1;
        });
  }

  void AddShapeNotes(int input) {
    const ValueId value = context_.ValueAt(In(input));
    const Shape& shape = context_.InputShape(input);
    const Dim size = TellingSize(shape, at_fault_, last_told_);
    last_told_ = size;
    const Trail trail = Follow(value, shape, size);
    Suspect(size);
    // As declared, which is before what has been learned since.
    const Shape& at_source = (*trail.frame)[trail.source].fact->shape;
    for (const Dim dim : at_source.dims()) {
      if (Simplify(dim) != dim) Suspect(dim);
    }

    const std::string_view name = model_.values[value].name;
    const Value& source = model_.values[trail.source];
    if (trail.source == value && !source.producer) {
      Add(fmt::format("`{}` is {} {}", name, SourceNoun(source), SourceShape(trail)));
      return;
    }
    Add(fmt::format("`{}` has {} from {}", name,
                    size.known() ? fmt::format("the size {}", size) : "its shape", Route(trail)));
    if (IsComputed(trail.source)) AddOriginNote(*trail.frame, source.producer);
  }

  // A size that a node works out leads on through that node's data.
  void AddOriginNote(const Frame& frame, NodeId maker) {
    const ValueId data = model_.nodes[maker].inputs.front();
    if (!data || ShapeOf(frame, data).rank() < 2) return;
    const Trail trail = FollowBack(model_, frame, data, [&](const Frame& in, NodeId, ValueId each) {
      return in[each].fact->stored || ShapeOf(in, each).rank() < 2 ? 0 : 1;
    });
    const std::string read =
        fmt::format("`{}` of shape {}", model_.values[data].name, ShapeOf(frame, data));
    Add(trail.source == data ? fmt::format("{} reads {}", NameNode(model_, maker), read)
                             : fmt::format("{} reads {}, which comes from {}",
                                           NameNode(model_, maker), read, Route(trail)));
  }

  bool IsComputed(ValueId value) const {
    const NodeId producer = model_.values[value].producer;
    return producer && !model_.nodes[producer].inputs.empty();
  }

  // "the input `x` of shape [N, 4], through Relu `activate`"
  std::string Route(const Trail& trail) const {
    return NameSource(model_, trail.source) +
           (IsComputed(trail.source) ? "" : " " + SourceShape(trail)) +
           Through(model_, trail.nodes);
  }

  std::string SourceShape(const Trail& trail) const {
    const auto& overrides = context_.solver().problem.inputs;
    const auto given = overrides.find(trail.source);
    return fmt::format(
        "of shape {}{}", (*trail.frame)[trail.source].fact->shape,
        given != overrides.end() && given->second.shape ? " (from the spec's `inputs`)" : "");
  }

  void Suspect(Dim size) {
    for (const SymbolId symbol : SymbolsOf(size)) suspects_.insert(symbol);
  }

  // The node may be right, and only at odds with what an earlier one needs.
  void AddLimitNotes() {
    const std::span<const SizeCondition> known = context_.solver().scopes.current().requirements;
    const auto is_suspect = [&](SymbolId symbol) { return suspects_.contains(symbol); };
    std::size_t named = 0;
    for (const SizeCondition& limit :
         known.last(std::min<std::size_t>(known.size(), kMaxTraceSteps))) {
      if (limit.node == context_.node_id()) continue;
      if (std::ranges::none_of(SymbolsOf(limit.condition), is_suspect)) continue;
      notes_.push_back(
          fmt::format("{} requires `{}`", NameNode(model_, limit.node), limit.condition));
      if (++named == kMaxNamedLimits) return;
    }
  }

  const RuleContext& context_;
  const Model& model_;
  std::span<const Dim> at_fault_;
  Dim last_told_;
  std::set<SymbolId> suspects_;
  std::vector<std::string> notes_;
};

}  // namespace

std::vector<std::string> TraceTypes(const Solver& solver, const Frame& start,
                                    std::span<const Failure::Side> sides) {
  std::vector<std::string> notes;
  for (const auto& [value, type] : sides) {
    const std::string origin =
        type ? NameTypeOrigin(solver.model, solver.solution, solver.types.Origin(type)) : "";
    if (origin.empty()) continue;
    const std::string types = solver.lattice.Describe(solver.types.Types(type));
    if (!value) {
      notes.push_back(fmt::format("{} comes from {}", types, origin));
      continue;
    }
    const TypeVar root = solver.types.Root(type);
    const Trail trail = FollowBack(
        solver.model, start, value, [&](const Frame& frame, NodeId /*user*/, ValueId each) {
          return frame[each].type && solver.types.Root(frame[each].type) == root ? 1 : 0;
        });
    const Value& traced = solver.model.values[value];
    if (!traced.producer && origin == NameSource(solver.model, value)) {
      notes.push_back(fmt::format("`{}` is {} of type {}", traced.name, SourceNoun(traced), types));
    } else {
      notes.push_back(fmt::format("`{}` has the type {} from {}{}", traced.name, types, origin,
                                  Through(solver.model, trail.nodes)));
    }
  }
  return notes;
}

std::vector<std::string> TraceShapes(const RuleContext& context, std::span<const Dim> at_fault) {
  return ShapeTracer(context, at_fault).Notes();
}

}  // namespace bbc::core
