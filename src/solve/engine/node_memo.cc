#include "solve/engine/node_memo.h"

#include <algorithm>
#include <cstring>

#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

// A larger node is rare, or holds a weight that must not be read.
constexpr std::size_t kMaxKeyBytes = 512;
constexpr std::size_t kMaxResults = 1 << 14;

bool NeedsContext(const Attribute& attribute) {
  return !attribute.reference.empty() || attribute.kind == AttributeKind::kGraph ||
         attribute.kind == AttributeKind::kGraphs;
}

}  // namespace

bool NodeMemo::Run(const Rule& rule, RuleContext& context) {
  if (!MakeKey(context)) {
    rule(context);
    return false;
  }
  if (const auto known = results_.find(key_); known != results_.end()) {
    Repeat(known->second, context);
    return std::ranges::all_of(known->second.outputs, &Output::is_known);
  }
  const Solver& solver = context.solver();
  const auto traces = [&] {
    return std::tuple(solver.scopes.epoch(), solver.solution.env->symbol_count(),
                      solver.defaults.size());
  };
  const auto before = traces();
  rule(context);
  if (traces() == before && !context.deferred() && !context.looked_past_operands() &&
      context.unknown_reason().empty()) {
    Remember(context);
  }
  return false;
}

bool NodeMemo::MakeKey(const RuleContext& context) {
  const Node& node = context.node();
  const Solver& solver = context.solver();
  const Frame& frame = context.frame();
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::size_t size = kWord * (3 + (2 * node.inputs.size()));
  for (const Attribute& attribute : node.attributes) {
    if (NeedsContext(attribute)) return false;
    size += kWord + attribute.encoded.size();
  }
  const auto is_fresh = [&](ValueId output) { return output && !frame[output].type; };
  if (size > kMaxKeyBytes || !std::ranges::all_of(node.outputs, is_fresh)) return false;

  key_.resize(size);
  char* next = key_.data();
  const auto put = [&](std::uint64_t word) {
    std::memcpy(next, &word, kWord);
    next += kWord;
  };
  put(solver.scopes.epoch());
  put(node.op.index());
  put((node.inputs.size() << 32) | node.outputs.size());
  for (const ValueId input : node.inputs) {
    const bool present = input && !frame[input].absent;
    const TypeId type = present ? solver.TypesOf(frame, input).only() : kAnyType;
    if (present && (!type || !frame[input].fact->form.known())) return false;
    put(type.index());
    put(present ? reinterpret_cast<std::uintptr_t>(frame[input].fact) : 0);
  }
  for (const Attribute& attribute : node.attributes) {
    put(attribute.encoded.size());
    next = std::ranges::copy(attribute.encoded, next).out;
  }
  return true;
}

void NodeMemo::Remember(const RuleContext& context) {
  const Frame& frame = context.frame();
  const std::span<const ValueId> inputs = context.node().inputs;
  Outputs outputs;
  for (const ValueId output : context.node().outputs) {
    const ValueState& state = frame[output];
    const TypeId type = context.solver().TypesOf(frame, output).only();
    if (!type || !state.fact->parts.empty()) return;
    const auto like = std::ranges::find_if(
        inputs, [&](ValueId input) { return input && frame[input].type == state.type; });
    outputs.push_back({state.fact, type,
                       like == inputs.end() ? -1 : static_cast<int>(like - inputs.begin()),
                       !LacksShape(*state.fact)});
  }
  if (results_.size() == kMaxResults) results_.clear();
  results_.emplace(key_, Result{std::move(outputs), context.index_uses()});
}

void NodeMemo::Repeat(const Result& result, RuleContext& context) {
  const Outputs& outputs = result.outputs;
  for (const auto& [input, min, max] : result.index_uses) context.UseAsIndices(input, min, max);
  const Node& node = context.node();
  Frame& frame = context.frame();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const auto& [fact, type, like, is_known] = outputs[i];
    const ValueId output = node.outputs[i];
    frame[output].fact = fact;
    frame[output].type =
        like >= 0 ? frame[node.inputs[like]].type
                  : context.solver().types.New(type, {.value = output, .node = context.node_id()});
  }
}

}  // namespace bbc::core
