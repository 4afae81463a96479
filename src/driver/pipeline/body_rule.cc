#include "driver/pipeline/body_rule.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_replace.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "onnx/function_model.h"
#include "onnx/load.h"
#include "ops/bodies.h"
#include "solve/engine/solver.h"
#include "solve/solve.h"
#include "solve/unknown_op.h"

namespace bbc::core {
namespace {

// Carries sizes into the model of a body as names, and formulas of those names back out.
class SizeBridge {
 public:
  explicit SizeBridge(DimEnv& outer) : outer_(outer) {}

  std::string Inward(Dim size) {
    if (size.constant()) return ToString(size);
    const std::string formula = fmt::format("({})", size);
    const auto known = std::ranges::find(formulas_, formula, &Naming::second);
    if (size.known() && known != formulas_.end()) return known->first;
    return formulas_.emplace_back(fmt::format("size{}x", formulas_.size()), formula).first;
  }
  Dim Outward(Dim size) const {
    return StageOf(size) > DimStage::kInput ? Dim() : outer_.ParseDim(Text(size)).value_or(Dim());
  }
  Cond Outward(Cond condition) const { return outer_.ParseCond(Text(condition)).value_or(Cond()); }

 private:
  using Naming = std::pair<std::string, std::string>;
  std::string Text(auto formula) const { return absl::StrReplaceAll(ToString(formula), formulas_); }

  DimEnv& outer_;
  std::vector<Naming> formulas_;
};

std::optional<std::vector<std::int64_t>> ConstantIntegers(const RuleContext& context, int input) {
  if (context.ElementTypeOf(In(input)) != ElementType::kI64) return std::nullopt;
  const Contents& contents = context.InputContents(input);
  if (contents.uniform || contents.elements.empty()) return std::nullopt;
  std::vector<std::int64_t> integers;
  for (const Element& element : contents.elements) {
    const Dim* dim = std::get_if<Dim>(&element);
    if (dim == nullptr || !dim->constant()) return std::nullopt;
    integers.push_back(dim->constant().value_or(0));
  }
  return integers;
}

// Nothing unless each operand is a tensor of one known type.
std::optional<FunctionCall> CallOf(const RuleContext& context, SizeBridge& sizes) {
  FunctionCall call{.results = context.output_count()};
  for (int i = 0; i < context.input_count(); ++i) {
    CallOperand& operand = call.operands.emplace_back();
    if (!context.Has(In(i))) continue;
    operand.element = context.ElementTypeOf(In(i));
    if (operand.element == ElementType::kUndefined || !context.Input(i).form.plain()) return {};
    if (!context.InputShape(i).ranked()) continue;
    std::vector<std::string>& dims = operand.dims.emplace();
    for (const Dim size : context.InputShape(i).dims()) dims.push_back(sizes.Inward(size));
    if (context.InputShape(i).Static()) operand.integers = ConstantIntegers(context, i);
  }
  for (const Attribute& written : context.node().attributes) {
    if (const Attribute* value = context.FindAttribute(written.name)) {
      call.attributes.emplace_back(written.name, value);
    }
  }
  return call;
}

Failure FailureInBody(const RuleContext& context, std::string_view problem) {
  return {.check = &checks::kShapeMismatch,
          .message = fmt::format("in the function that defines {}, {}", context.op().name, problem),
          .help = "check the shapes of its operands against ONNX's description of the op"};
}

// False if the body tells nothing.
bool SolveBody(RuleContext& context, const std::string& encoded, const SizeBridge& sizes) {
  Findings findings;
  const std::unique_ptr<Model> model = LoadModelBytes(encoded, "body.onnx", findings);
  if (!model || findings.has_errors()) return false;
  const Problem problem{.assuming = Assuming::kNothing};
  const Solution solution =
      Solve({*model, context.lattice(), context.solver().rules, problem}, findings, {});
  // Other errors may be the body's own: some suit only a part of their op's types.
  for (const Diagnostic& each : findings.all()) {
    if (each.name == checks::kShapeMismatch.name || each.name == checks::kBroadcastMismatch.name) {
      throw FailureInBody(context, each.message);
    }
  }
  if (findings.has_errors()) return false;
  for (const SizeCondition& each : solution.requirements) {
    const Cond condition = sizes.Outward(each.condition);
    context.Require(condition, [&] { return FailureInBody(context, "the sizes do not fit"); });
  }
  int index = 0;
  for (const ValueId result : model->GraphOf(model->main).outputs) {
    const SolvedValue& solved = solution.values[result];
    context.Narrow(Out(index), context.lattice().Leaves(solved.type));
    Dims dims;
    for (const Dim size : solved.fact->shape.dims()) dims.push_back(sizes.Outward(size));
    if (solved.fact->shape.ranked()) context.SetShape(index, std::move(dims));
    ++index;
  }
  return true;
}

}  // namespace

void TypeThroughBody(RuleContext& context) {
  const Op& op = context.op();
  const std::string_view body = FunctionBodyOf(op.domain, op.name, op.schema->since_version);
  SizeBridge sizes(*context.solver().solution.env);
  const std::optional<FunctionCall> call = body.empty() ? std::nullopt : CallOf(context, sizes);
  const std::optional<std::string> model = call ? ModelThatCalls(body, *call) : std::nullopt;
  if (!model || !SolveBody(context, *model, sizes)) SolveUnknownOp(context);
}

}  // namespace bbc::core
