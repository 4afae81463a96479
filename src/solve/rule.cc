#include "solve/rule.h"

#include "absl/cleanup/cleanup.h"
#include "diag/checks/solve.h"
#include "diag/remark_names.h"
#include "fmt/format.h"
#include "solve/engine/solver.h"

namespace bbc::core {
namespace {

bool HoldsUnlessEmpty(const DimEnv& env, Cond condition) {
  Cond excused = condition;
  for (const SymbolId symbol : SymbolsOf(condition))
    excused = Or(excused, Eq(env.SymbolDim(symbol), 0));
  return Prove(excused) == Truth::kYes;
}

}  // namespace

RuleContext::RuleContext(Solver& solver, Frame& frame, NodeId node)
    : solver_(solver),
      frame_(frame),
      node_id_(node),
      node_(solver.model.nodes[node]),
      op_(solver.model.ops[node_.op]) {}

const Model& RuleContext::model() const { return solver_.model; }
const Lattice& RuleContext::lattice() const { return solver_.lattice; }
const DimEnv& RuleContext::env() const { return *solver_.solution.env; }

ValueId RuleContext::ValueAt(Port port) const {
  const std::span<const ValueId> values = port.output ? node_.outputs : node_.inputs;
  if (static_cast<std::size_t>(port.index) >= values.size()) return {};
  const ValueId value = values[port.index];
  return value && !frame_[value].absent ? value : ValueId();
}

const Fact& RuleContext::Input(int index) const {
  const ValueId value = ValueAt(In(index));
  return *(value ? solver_.scopes.Current(frame_[value].fact) : solver_.solution.facts->unknown());
}

const Contents& RuleContext::InputContents(int index) const {
  const Fact& fact = Input(index);
  return fact.stored ? ContentsOf(fact.stored) : fact.contents;
}

const Contents& RuleContext::ContentsOf(TensorId tensor) const {
  return solver_.ContentsOf(tensor);
}

NodeId RuleContext::ProducerOf(int input) {
  looked_past_operands_ = true;
  return Has(In(input)) ? model().values[ValueAt(In(input))].producer : NodeId();
}

const Fact& RuleContext::FactOf(ValueId value) const {
  return *(value ? frame_[value].fact : solver_.solution.facts->unknown());
}

const Fact& RuleContext::Output(int index) const {
  const ValueId value = ValueAt(Out(index));
  return *(value ? frame_[value].fact : solver_.solution.facts->unknown());
}

void RuleContext::SetOutput(int index, Fact fact) {
  const ValueId value = ValueAt(Out(index));
  if (!value) return;
  if (fact.shape.rank() > kMaxRank) {
    GiveUp("its rank is past the limit");
    fact = {.form = fact.form};
  }
  for (int axis = 0; axis < fact.shape.rank(); ++axis) {
    const Dim size = fact.shape[axis];
    if (size.constant().value_or(0) < 0) {
      Fail(checks::kInvalidOperand,
           fmt::format("the result would have the negative size {} on axis {}", size, axis));
    }
    if (size.known() || !fact.form.plain()) continue;
    fact.shape = fact.shape.With(
        axis, solver_.solution.env->NewSymbol(
                  {.name = fmt::format("{}_dim{}", model().values[value].name, axis),
                   .stage = DimStage::kUnknown}));
  }
  frame_[value].fact = Intern(std::move(fact));
}

void RuleContext::SetShape(int index, Shape shape) {
  SetOutput(index, {.shape = std::move(shape)});
}

void RuleContext::Forward(int input, int output) {
  if (!Has(In(input)) || !Has(Out(output))) return;
  Equate(In(input), Out(output));
  frame_[ValueAt(Out(output))].fact = frame_[ValueAt(In(input))].fact;
}

const Fact* RuleContext::Intern(Fact fact) {
  return solver_.solution.facts->Intern(std::move(fact));
}

void RuleContext::GiveUp(std::string_view reason) { unknown_reason_ = reason; }

void RuleContext::Dispute(std::string_view reason) {
  GiveUp(reason);
  if (!solver_.scopes.current().scratch) solver_.solution.disputed_nodes.insert(node_id_);
}

void RuleContext::Tolerate(int input) {
  looked_past_operands_ = true;
  if (Has(In(input)) && !solver_.scopes.current().scratch) {
    solver_.solution.tolerated_operands.insert(ValueAt(In(input)));
  }
}

Dim RuleContext::DataDependent(std::string_view name, Dim min, Dim max) {
  if (max.known() && Prove(Eq(min, max)) == Truth::kYes) return min;
  const Dim size = solver_.solution.env->NewSymbol({.name = std::string(name),
                                                    .stage = DimStage::kData,
                                                    .min = min.known() ? min : 0,
                                                    .max = max});
  for (const SymbolId id : SymbolsOf(size)) solver_.solution.data_origins.emplace(id, node_id_);
  solver_.Remark(remarks::kDataDependent, node_id_,
                 [&] { return RemarkArgs{{"symbol", ToString(size)}}; });
  return size;
}

void RuleContext::Require(Cond condition, absl::FunctionRef<Failure()> explain) {
  if (condition.is_true()) return;
  std::vector<Cond>* undecided = solver_.scopes.current().undecided;
  if (undecided != nullptr && Prove(condition) == Truth::kUnknown) undecided->push_back(condition);
  if (!solver_.scopes.Require(condition, node_id_)) throw explain();
}

bool RuleContext::Assume(Cond condition) {
  if (condition.is_true()) return true;
  if (solver_.problem.assuming == Assuming::kNothing) return Prove(condition) == Truth::kYes;
  const bool narrows = !HoldsUnlessEmpty(*solver_.solution.env, condition);
  if (narrows && solver_.problem.assuming != Assuming::kAnything) return false;
  if (!solver_.scopes.Assume(condition, node_id_)) return false;
  solver_.solution.narrowed |= narrows;
  return true;
}

void RuleContext::UseAsIndices(int input, Dim min, Dim max) {
  const Fact& indices = Input(input);
  const bool from_data = Has(In(input)) && !indices.stored && indices.contents == Contents();
  if (from_data && StageOf(min) <= DimStage::kInput && StageOf(max) <= DimStage::kInput) {
    index_uses_.push_back({input, min, max});
  }
}

void RuleContext::Fail(const Check& check, std::string message, std::string help) {
  throw Failure{.check = &check, .message = std::move(message), .help = std::move(help)};
}

std::optional<Failure> RuleContext::Trial(absl::FunctionRef<void(RuleContext&)> rule,
                                          std::vector<Cond>* undecided) {
  std::vector<std::pair<ValueId, ValueState>> saved;
  for (const auto values : {node_.inputs, node_.outputs}) {
    for (const ValueId value : values) {
      if (value) saved.emplace_back(value, frame_[value]);
    }
  }
  const std::size_t mark = solver_.types.BeginTrial();
  Scope& scope = solver_.scopes.Enter(Cond(true));
  scope.quiet = scope.scratch = true;
  scope.undecided = undecided;
  const absl::Cleanup undo = [&] {
    solver_.scopes.Leave();
    solver_.types.EndTrial(mark);
    for (const auto& [value, state] : saved) frame_[value] = state;
  };
  try {
    RuleContext trial(solver_, frame_, node_id_);
    trial.in_trial_ = true;
    rule(trial);
  } catch (Failure& failure) {
    return std::move(failure);
  }
  return std::nullopt;
}

}  // namespace bbc::core
