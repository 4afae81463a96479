#include "solve/engine/solver.h"

#include <algorithm>

#include "diag/checks/solve.h"
#include "diag/remark_names.h"
#include "ir/locate.h"
#include "solve/declarations.h"
#include "solve/explain/report.h"
#include "solve/schema_check.h"
#include "solve/unknown_op.h"

namespace bbc::core {
namespace {

bool NeedsCallAttributes(const Node& node) {
  return std::ranges::any_of(node.attributes,
                             [](const Attribute& each) { return !each.reference.empty(); });
}

}  // namespace

Solver::Solver(const SolveInput& input, Findings& findings, const Remarks& remarks)
    : model(input.model),
      lattice(input.lattice),
      rules(input.rules),
      problem(input.problem),
      findings(findings),
      scopes(*solution.env, *solution.facts),
      budget(model.nodes.size(), solution.env->effort()),
      branches(model.graphs.size()),
      remarks_(remarks),
      plain_fact_(solution.facts->Intern({})) {
  const Rule call = [this](RuleContext& context) { calls.Solve(context); };
  for (const OpId id : model.ops.ids()) {
    const Op& op = model.ops[id];
    op_rules_.Add(rules.Resolve(op, op.callee ? call : Rule()));
    repeatable_.Add(model.conventions.has_shapes && rules.IsRepeatable(op));
  }
  for (const SharedType& shared : problem.shared_types) {
    const int index = static_cast<int>(shared_types.size());
    shared_types.push_back(types.New(shared.types, {.shared = index}));
    solution.shared_origins.push_back(shared.origin);
  }
}

Frame& Solver::NewFrame(BodyId body) {
  const IdRange<ValueId> ids = model.bodies[body].values;
  const bool scratch = scopes.current().scratch;
  return frames.emplace_back(
      Frame{.body = body,
            .ids = ids,
            .values = std::vector<ValueState>(ids.size(), {.fact = solution.facts->unknown()}),
            .scratch = scratch,
            .index_uses = scratch ? nullptr : &solution.index_uses.emplace_back()});
}

void Solver::SolveGraph(Frame& frame, GraphId graph) {
  const Graph& solved = model.graphs[graph];
  branches[graph].solved |= !scopes.current().scratch;
  for (const ValueId input : solved.inputs) frame[input].reached = !scopes.current().dead;
  for (const ValueId weight : solved.weights) SeedWeight(*this, frame, weight);
  for (const NodeId node : solved.nodes) SolveNode(frame, node);
}

void Solver::SolveNode(Frame& frame, NodeId node) {
  if (!budget.CountNode(scopes.current().scratch)) ReportCutShort(node);
  RuleContext context(*this, frame, node);
  const bool poisoned =
      context.node().broken || std::ranges::any_of(context.node().inputs, [&](ValueId input) {
        return input && (frame[input].poisoned || model.values[input].kind == ValueKind::kBroken);
      });
  ResetOutputs(context, poisoned);
  if (context.node().broken || (!frame.call && NeedsCallAttributes(context.node()))) return;
  bool is_repeat = false;
  try {
    is_repeat = RunRule(context);
  } catch (const Failure& failure) {
    ReportFailure(context, failure);
    ResetOutputs(context, poisoned || !scopes.current().quiet);
    return;
  }
  if (scopes.current().scratch) return;
  if (frame.index_uses != nullptr && !context.index_uses().empty()) {
    frame.index_uses->at[node] = context.index_uses();
  }
  if (context.deferred()) worklist.Defer(context);
  if (!poisoned && !is_repeat) NoteUnknownOutput(context);
  if (remarks_.wanted()) RemarkOnContents(context);
}

bool Solver::RunRule(RuleContext& context) {
  Frame& frame = context.frame();
  if (const ValueId output = context.ValueAt(Out(0)); output && !problem.same_as.empty()) {
    if (const ValueId source = problem.same_as[output]) {
      if (!frame[output].type) frame[output].type = TypeOf(frame, source);
      frame[output].fact = frame[source].fact;
    }
  }
  const Rule& op_rule = op_rules_[context.node().op];
  if (!problem.node_rules.empty() && problem.node_rules[context.node_id()]) {
    problem.rules[problem.node_rules[context.node_id()]](context, op_rule);
  } else if (repeatable_[context.node().op]) {
    return memo_.Run(op_rule, context);
  } else if (op_rule) {
    op_rule(context);
  } else {
    SolveUnknownOp(context);
  }
  return false;
}

void Solver::ResetOutputs(RuleContext& context, bool poisoned) {
  const Schema* schema = context.op().schema.get();
  const bool opaque = context.node().broken || context.op().callee;
  for (int i = 0; i < context.output_count(); ++i) {
    const ValueId output = context.node().outputs[i];
    if (!output) continue;
    ValueState& state = context.frame()[output];
    state.poisoned = poisoned;
    state.reached = !scopes.current().dead;
    state.fact = opaque ? solution.facts->unknown() : plain_fact_;
    const PortSchema* formal = schema != nullptr ? SchemaOfPort(*schema, Out(i)) : nullptr;
    if (formal == nullptr || (formal->forms.size() == 1 && formal->forms[0].plain())) continue;
    state.fact =
        context.Intern({.form = formal->forms.size() == 1 ? formal->forms[0] : Form::Unknown()});
  }
}

void Solver::NoteUnknownOutput(const RuleContext& context) {
  const auto is_unknown = [&](ValueId value) {
    return value && !context.frame()[value].absent && LacksShape(*context.frame()[value].fact);
  };
  if (!model.conventions.has_shapes || scopes.current().dead || context.op().callee ||
      std::ranges::none_of(context.node().outputs, is_unknown) ||
      std::ranges::any_of(context.node().inputs, is_unknown)) {
    return;
  }
  const std::string_view reason = context.unknown_reason().empty()
                                      ? "it does not follow from what is known of the operands"
                                      : context.unknown_reason();
  solution.first_unknowns.emplace(context.node_id(), reason);
  Remark(remarks::kShapeUnknown, context.node_id(),
         [&] { return RemarkArgs{{"reason", std::string(reason)}}; });
}

void Solver::RemarkOnContents(const RuleContext& context) const {
  const auto count = static_cast<std::int64_t>(context.Output(0).contents.elements.size());
  if (count == 0) return;
  Remark(remarks::kContentsKnown, context.node_id(),
         [&] { return RemarkArgs{{"elements", count}}; });
}

TypeVar Solver::TypeOf(Frame& frame, ValueId value) {
  TypeVar& type = frame[value].type;
  if (!type) type = types.New(lattice.Leaves(kAnyType), {});
  return type;
}

const TypeSet& Solver::TypesOf(const Frame& frame, ValueId value) const {
  return value && frame[value].type ? types.Types(frame[value].type) : lattice.Leaves(kAnyType);
}

const Contents& Solver::ContentsOf(TensorId tensor) {
  const Fact*& holder = read_tensors_[tensor];
  if (holder != nullptr) return holder->contents;
  Contents contents;
  if (auto elements = model.storage->Read(model.tensors[tensor])) {
    contents.elements = *std::move(elements);
  }
  const auto is_integer = [](const Element& element) {
    return std::holds_alternative<Dim>(element) && std::get<Dim>(element).known();
  };
  if (!contents.elements.empty() && std::ranges::all_of(contents.elements, is_integer)) {
    const auto [least, greatest] = std::ranges::minmax(
        contents.elements, {}, [](const Element& each) { return std::get<Dim>(each).constant(); });
    contents.least = std::get<Dim>(least);
    contents.greatest = std::get<Dim>(greatest);
  }
  holder = solution.facts->Intern({.contents = std::move(contents)});
  return holder->contents;
}

void Solver::ReportCutShort(NodeId node) {
  if (std::exchange(cut_short_, true)) return;
  findings.Report(checks::kAnalysisCutShort,
                  DiagnosticAt(model, node, "from here on, not all is checked in full",
                               "some shapes are left unknown; to have them checked, fix input dims "
                               "with --dim, or give dims that are equal one name"));
}

void Solver::Deliver(const RemarkName& name, NodeId node, RemarkArgs args) const {
  remarks_.Emit(name, [&] { return RemarkBody{PlaceOf(model, node), std::move(args)}; });
}

void MarkVarying(Solver& solver, std::size_t first) {
  std::vector<bool>& varying = solver.varying_symbols;
  varying.resize(solver.solution.env->symbol_count());
  std::fill(varying.begin() + static_cast<std::ptrdiff_t>(first), varying.end(), true);
}

}  // namespace bbc::core
