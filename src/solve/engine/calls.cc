#include "solve/engine/calls.h"

#include <algorithm>
#include <map>

#include "base/checked.h"
#include "diag/remark_names.h"
#include "solve/engine/solver.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

// Two weights of one shape are one signature, unless a shape may depend on their contents.
const Fact* ArgumentFact(RuleContext& context, int index) {
  const Fact& fact = context.Input(index);
  if (!fact.stored) return &fact;
  const Tensor& tensor = context.model().tensors[fact.stored];
  const std::int64_t most = IsFloat(tensor.element) ? kMaxRank : kMaxKnownElements;
  if (CheckedProduct(tensor.dims).value_or(most + 1) <= most) return &fact;
  return context.Intern({.shape = fact.shape});
}

// Gives the symbols that an instance made new names, since each call has sizes of its own.
class SymbolRenewal {
 public:
  SymbolRenewal(DimEnv& env, std::size_t first, std::size_t end)
      : env_(env), first_(first), end_(end) {}

  std::optional<Dim> operator()(SymbolId id) const {
    if (!IsInner(id)) return std::nullopt;
    const auto [entry, added] = renewed_.try_emplace(id);
    if (added) {
      Symbol symbol = env_.symbol(id);
      if (HasInner(symbol.min)) symbol.min = Bounds(symbol.min).min.value_or(0);
      if (HasInner(symbol.max)) {
        const std::optional<std::int64_t> max = Bounds(symbol.max).max;
        symbol.max = max ? Dim(*max) : Dim();
      }
      symbol.name.erase(symbol.name.find_last_not_of("_0123456789") + 1);
      entry->second = env_.NewSymbol(std::move(symbol));
    }
    return entry->second;
  }

  const std::map<SymbolId, Dim>& renewed() const { return renewed_; }

 private:
  bool IsInner(SymbolId id) const { return id.index() >= first_ && id.index() < end_; }
  bool HasInner(Dim dim) const {
    return std::ranges::any_of(SymbolsOf(dim), [&](SymbolId id) { return IsInner(id); });
  }

  DimEnv& env_;
  std::size_t first_;
  std::size_t end_;
  mutable std::map<SymbolId, Dim> renewed_;
};

}  // namespace

void Calls::Solve(RuleContext& context) {
  Solver& solver = context.solver();
  const BodyId callee = context.op().callee;
  const Graph& graph = solver.model.GraphOf(callee);
  // ONNX lets a call leave out trailing operands and results.
  const bool exact = !solver.model.conventions.call_domain.empty();
  const auto inputs = static_cast<int>(graph.inputs.size());
  const auto outputs = static_cast<int>(graph.outputs.size());
  RequireCount(context, "input", context.input_count(), exact ? inputs : 0, inputs);
  RequireCount(context, "output", context.output_count(), 0, outputs);

  const Signature signature = SignatureOf(context);
  if (const auto known = instances_.find(signature); known != instances_.end()) {
    solver.Remark(remarks::kCallReused, context.node_id(),
                  [&] { return RemarkArgs{{"function", std::string(context.op().name)}}; });
    Return(context, known->second);
  } else if (!solver.budget.allows_call()) {
    solver.ReportCutShort(context.node_id());
    SolveForAnyCall(solver, callee, /*dead=*/false);
  } else {
    const Instance instance = Instantiate(context, signature);
    instances_.emplace(signature, instance);
    Return(context, instance);
  }
}

void Calls::SolveForAnyCall(Solver& solver, BodyId function, bool dead) {
  if (solver.scopes.current().scratch || !solved_for_any_call_.insert(function).second) return;
  const std::size_t first_symbol = solver.solution.env->symbol_count();
  solver.scopes.Enter(dead ? Cond(false) : Cond()).quiet = true;
  solver.SolveGraph(solver.NewFrame(function), solver.model.bodies[function].graph);
  solver.scopes.Leave();
  MarkVarying(solver, first_symbol);
}

Calls::Signature Calls::SignatureOf(RuleContext& context) {
  std::vector<Argument> arguments(context.input_count());
  for (int i = 0; i < context.input_count(); ++i) {
    if (!context.Has(In(i))) continue;
    const TypeId leaf = context.Types(In(i)).only();
    const TypeVar root =
        leaf ? TypeVar() : context.solver().types.Root(context.OperandAt(In(i)).type);
    arguments[i] = {leaf, root, ArgumentFact(context, i),
                    context.frame()[context.ValueAt(In(i))].poisoned};
  }
  std::vector<Binding> bindings;
  for (const Attribute& written : context.node().attributes) {
    if (const Attribute* value = context.FindAttribute(written.name)) {
      bindings.emplace_back(written.name, value->encoded);
    }
  }
  return {context.op().callee, context.solver().scopes.current().id, std::move(arguments),
          std::move(bindings)};
}

Calls::Instance Calls::Instantiate(RuleContext& context, const Signature& signature) {
  Solver& solver = context.solver();
  const auto& [callee, scope, arguments, bindings] = signature;
  const Body& body = solver.model.bodies[callee];
  Frame& frame = solver.NewFrame(callee);
  frame.caller = &context.frame();
  frame.call = context.node_id();
  for (const auto& [name, encoded] : bindings) {
    frame.attributes.emplace_back(name, context.FindAttribute(name));
  }
  for (const Attribute& preset : body.attribute_defaults) {
    frame.attributes.emplace_back(preset.name, &preset);
  }
  int index = 0;
  for (const ValueId input : solver.model.graphs[body.graph].inputs) {
    if (context.Has(In(index))) {
      frame[input] = {.fact = std::get<const Fact*>(arguments[index]),
                      .type = context.OperandAt(In(index)).type,
                      .poisoned = std::get<bool>(arguments[index])};
    } else {
      frame[input].absent = true;
    }
    ++index;
  }
  const std::size_t first_symbol = solver.solution.env->symbol_count();
  solver.SolveGraph(frame, body.graph);
  MarkVarying(solver, first_symbol);
  return {&frame, first_symbol, solver.solution.env->symbol_count()};
}

void Calls::Return(RuleContext& context, const Instance& instance) {
  Solver& solver = context.solver();
  const SymbolRenewal renewal(*solver.solution.env, instance.first_symbol, instance.end_symbol);
  const std::vector<ValueId>& results = solver.model.GraphOf(instance.frame->body).outputs;
  for (int i = 0; i < context.output_count(); ++i) {
    if (!context.Has(Out(i)) || !results[i]) continue;
    const ValueState& result = (*instance.frame)[results[i]];
    context.Equate(Out(i), solver.TypeOf(*instance.frame, results[i]));
    ValueState& output = context.frame()[context.ValueAt(Out(i))];
    output.poisoned |=
        result.poisoned || solver.model.values[results[i]].kind == ValueKind::kBroken;
    output.fact = solver.scopes.Current(result.fact);
    if (instance.first_symbol == instance.end_symbol) continue;
    output.fact = solver.solution.facts->MapDims(
        output.fact, {.dim = [&](Dim dim) { return Substitute(dim, renewal); },
                      .cond = [&](Cond cond) { return Substitute(cond, renewal); }});
  }
  std::map<SymbolId, NodeId>& origins = solver.solution.data_origins;
  for (const auto& [inner, outer] : renewal.renewed()) {
    if (!origins.contains(inner)) continue;
    for (const SymbolId id : SymbolsOf(outer)) origins.emplace(id, origins.at(inner));
  }
  if (context.frame().index_uses != nullptr && instance.frame->index_uses != nullptr) {
    context.frame().index_uses->calls[context.node_id()] = instance.frame->index_uses;
  }
}

}  // namespace bbc::core
