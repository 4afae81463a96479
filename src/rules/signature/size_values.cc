#include "rules/signature/size_values.h"

#include <algorithm>

#include "base/text.h"
#include "diag/checks/bindings.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"

namespace bbc::core {

std::string QuotedInput(const RuleContext& context, int input) {
  return fmt::format("`{}`", context.model().values[context.ValueAt(In(input))].name);
}

SizeValues::SizeValues(const Signature& signature, SignatureAuthor author, RuleContext& context)
    : signature_(signature),
      author_(author),
      context_(context),
      variables_(signature.dim_variables.size()) {}

bool SizeValues::IsUnbound(SizeTermId term) const {
  const SizeTerm& size = signature_.terms[term];
  if (size.kind == Kind::kVariable) return !variables_[size.index].known();
  return size.left && (IsUnbound(size.left) || IsUnbound(size.right));
}

bool SizeValues::SolveFor(SizeTermId term, Dim value) {
  if (!value.known() || !IsUnbound(term)) return false;
  const SizeTerm& size = signature_.terms[term];
  if (size.kind == Kind::kVariable) {
    RequireNotNegative(term, value);
    variables_[size.index] = value;
    return true;
  }
  const bool on_left = IsUnbound(size.left);
  const SizeTermId open = on_left ? size.left : size.right;
  const Dim other = ValueOf(on_left ? size.right : size.left);
  if (size.kind == Kind::kAdd) return SolveFor(open, value - other);
  if (size.kind == Kind::kSubtract) return SolveFor(open, on_left ? value + other : other - value);
  if (size.kind != Kind::kMultiply || Prove(Ne(other, 0)) != Truth::kYes) return false;
  RequireMultiple(term, value, other);
  return SolveFor(open, FloorDiv(value, other));
}

void SizeValues::RequireMultiple(SizeTermId term, Dim value, Dim factor) {
  context_.Require(Eq(Mod(value, factor), 0), [&] {
    return Failure{.check = &checks::kShapeMismatch,
                   .message = fmt::format("`{}` is {}, which is no multiple of {}",
                                          ToString(signature_, term), value, factor),
                   .help = "change the operand that has this size"};
  });
}

void SizeValues::RequireNotNegative(SizeTermId term, Dim value) {
  context_.Require(Ge(value, 0), [&] {
    return Failure{.check = &checks::kInvalidOperand,
                   .message = fmt::format("`{}` would be {}, and a size cannot be negative",
                                          ToString(signature_, term), value),
                   .help = "change the operands or attributes that it is computed from"};
  });
}

Dim SizeValues::Divisor(SizeTermId term) {
  const Dim value = ValueOf(term);
  context_.Require(Ne(value, 0), [&] {
    return Failure{.check = &checks::kInvalidOperand,
                   .message = fmt::format("the divisor `{}` is 0", ToString(signature_, term)),
                   .help = "change the operands or attributes that it is computed from"};
  });
  return value;
}

Dim SizeValues::ValueOf(SizeTermId term) {
  const SizeTerm& size = signature_.terms[term];
  switch (size.kind) {
    case Kind::kNumber:
      return size.number.value_or(0);
    case Kind::kVariable:
      return variables_[size.index];
    case Kind::kAttribute:
      return size.number ? context_.Int(signature_.attributes[size.index], *size.number)
                         : context_.RequiredInt(signature_.attributes[size.index]);
    case Kind::kOperand:
      return OperandSize(size.index);
    default:
      return size.left ? ValueOfOperation(size) : Dim();
  }
}

Dim SizeValues::ValueOfOperation(const SizeTerm& size) {
  const Dim left = ValueOf(size.left);
  const bool divides = size.kind == Kind::kFloorDiv || size.kind == Kind::kMod;
  const Dim right = divides ? Divisor(size.right) : ValueOf(size.right);
  switch (size.kind) {
    case Kind::kAdd:
      return left + right;
    case Kind::kSubtract:
      return left - right;
    case Kind::kMultiply:
      return left * right;
    case Kind::kFloorDiv:
      return FloorDiv(left, right);
    case Kind::kMod:
      return Mod(left, right);
    case Kind::kMin:
      return Min(left, right);
    case Kind::kMax:
      return Max(left, right);
    default:
      return BroadcastDims(context_, left, right);
  }
}

// Nothing if not even their number is known.
std::optional<Dims> SizeValues::OperandSizes(int input) const {
  if (!context_.Has(In(input))) return std::nullopt;
  std::optional<Dims> sizes = InputDims(context_, input);
  const auto is_early = [](Dim size) { return StageOf(size) <= DimStage::kInput; };
  if (author_ == SignatureAuthor::kUser && !(sizes && std::ranges::all_of(*sizes, is_early))) {
    RuleContext::Fail(
        checks::kSizeNotKnown,
        fmt::format("{} gives a size, so it must hold integers known at compile time",
                    QuotedInput(context_, input)),
        "make it a constant or compute it from the inputs' shapes; or write `_` in the "
        "signature, for a size that is unknown");
  }
  return sizes;
}

Dim SizeValues::OperandSize(int input) const {
  const std::optional<Dims> sizes = OperandSizes(input);
  if (!sizes) return {};
  if (sizes->size() == 1) return sizes->front();
  RuleContext::Fail(checks::kInvalidOperand,
                    fmt::format("{} gives one size, but has {}", QuotedInput(context_, input),
                                Counted(std::ssize(*sizes), "element")),
                    fmt::format("pass a scalar, or write `${}...` for a whole shape", input));
}

Dims SizeValues::AttributeSizes(const std::string& name) const {
  if (const auto sizes = context_.IntList(name)) return {sizes->begin(), sizes->end()};
  RuleContext::Fail(checks::kMissingAttribute, fmt::format("the attribute `{}` is missing", name),
                    "set it to a list of sizes");
}

std::optional<Dims> SizeValues::OutputDims(SizeTermId term) {
  const SizeTerm& size = signature_.terms[term];
  if (size.kind == Kind::kVariable) return Dims{variables_[size.index]};
  std::optional<Dims> sizes;
  if (size.kind == Kind::kOperandRun) {
    sizes = OperandSizes(size.index);
  } else if (size.kind == Kind::kAttributeRun) {
    sizes = AttributeSizes(signature_.attributes[size.index]);
  } else {
    sizes = Dims{ValueOf(term)};
  }
  if (!sizes) return std::nullopt;
  for (const Dim each : *sizes) {
    if (each.known()) RequireNotNegative(term, each);
  }
  return sizes;
}

}  // namespace bbc::core
