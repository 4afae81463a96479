#include "rules/signature/match.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/bindings.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/operands.h"
#include "solve/declarations.h"

namespace bbc::core {
namespace {

// A variadic pattern stands for all the ports from its own on.
const PortPattern& PatternOfPort(std::span<const PortPattern> patterns, int index) {
  return patterns[std::min<std::size_t>(index, patterns.size() - 1)];
}

// Sequences, optionals and maps too.
bool TakesAnything(const PortPattern& pattern) {
  return pattern.type == kAnyType && !pattern.shape;
}

class SignatureMatch {
 public:
  SignatureMatch(const Signature& signature, UnreadSize unread, RuleContext& context)
      : signature_(signature),
        unread_(unread),
        context_(context),
        first_ports_(signature.type_variables.size()),
        variables_(signature.dim_variables.size()) {}

  void Run() {
    const int inputs = CheckArity(signature_.inputs, false, context_.input_count());
    const int outputs = CheckArity(signature_.outputs, true, context_.output_count());
    for (int i = 0; i < inputs; ++i) MatchType(In(i), PatternOfPort(signature_.inputs, i));
    for (int i = 0; i < outputs; ++i) MatchType(Out(i), PatternOfPort(signature_.outputs, i));
    for (int i = 0; i < inputs; ++i) MatchShape(i, PatternOfPort(signature_.inputs, i));
    // Arithmetic comes last, since a later input may be the one that gives its variables.
    for (const InputAxis& axis : formulas_) SolveFor(axis.term, axis.size);
    for (const InputAxis& axis : formulas_) RequireSize(axis, ValueOf(axis.term));
    for (int i = 0; i < outputs; ++i) SetOutput(i, PatternOfPort(signature_.outputs, i));
  }

 private:
  using Kind = SizeTerm::Kind;

  struct InputAxis {
    int input;
    int axis;
    Dim size;
    SizeTermId term;
  };

  // Gives the number of ports, without those that are left out at the end.
  int CheckArity(std::span<const PortPattern> patterns, bool output, int listed) const {
    const char* noun = output ? "output" : "input";
    int count = listed;
    while (count > 0 && !context_.Has({.output = output, .index = count - 1})) --count;
    if (count > std::ssize(patterns) && (patterns.empty() || !patterns.back().variadic)) {
      RuleContext::Fail(checks::kWrongArity,
                        fmt::format("the node has {}, but the op has at most {}",
                                    Counted(count, noun), patterns.size()),
                        fmt::format("remove the extra {}s, or correct the signature", noun));
    }
    for (int i = 0; i < std::ssize(patterns); ++i) {
      if (patterns[i].optional || (output ? i < listed : context_.Has(In(i)))) continue;
      RuleContext::Fail(checks::kWrongArity, fmt::format("{} {} is missing", noun, i),
                        "supply it, or mark it in the signature with `?`");
    }
    return count;
  }

  void MatchType(Port port, const PortPattern& pattern) {
    if (!context_.Has(port) || TakesAnything(pattern)) return;
    if (!port.output) RefuseContainer(port.index);
    const Lattice& lattice = context_.lattice();
    if (pattern.type) {
      context_.Narrow(port, lattice.Leaves(pattern.type));
    } else if (std::optional<Port>& first = first_ports_[pattern.variable]) {
      context_.Equate(*first, port);
    } else {
      first = port;
      context_.Narrow(port, LeavesOf(signature_.type_variables[pattern.variable], lattice));
    }
  }

  void RefuseContainer(int input) const {
    const Fact& fact = context_.Input(input);
    if (!fact.form.known() || fact.form.plain()) return;
    RuleContext::Fail(
        checks::kTypeNotAllowed,
        fmt::format("input {} is {}, but must be a plain value", input,
                    DescribeType(context_.lattice(), context_.Types(In(input)), fact)),
        "take the tensor out of its container first");
  }

  void MatchShape(int input, const PortPattern& pattern) {
    const Shape& shape = context_.InputShape(input);
    if (!pattern.shape || !context_.Has(In(input)) || !shape.ranked()) return;
    const int run_length = RunLength(input, pattern, *pattern.shape);
    int axis = 0;
    for (const SizeTermId term : *pattern.shape) {
      const SizeTerm& size = signature_.terms[term];
      if (size.is_run()) {
        for (int i = 0; i < run_length; ++i, ++axis) {
          Unify(shared_run_[i], {.input = input, .axis = axis, .size = shape[axis], .term = term});
        }
        continue;
      }
      const InputAxis found{.input = input, .axis = axis, .size = shape[axis], .term = term};
      if (size.kind == Kind::kVariable) {
        Unify(variables_[size.index], found);
      } else if (size.kind != Kind::kWildcard) {
        formulas_.push_back(found);
      }
      ++axis;
    }
  }

  // Checks the input's rank, and gives how many of its dims `...` stands for.
  int RunLength(int input, const PortPattern& pattern, std::span<const SizeTermId> dims) {
    const bool has_run =
        std::ranges::any_of(dims, [&](SizeTermId dim) { return signature_.terms[dim].is_run(); });
    const int rank = context_.InputShape(input).rank();
    const int named = static_cast<int>(dims.size()) - (has_run ? 1 : 0);
    if (has_run && !has_shared_run_ && rank >= named) {
      has_shared_run_ = true;
      shared_run_.resize(rank - named);
    }
    const int length = has_run ? static_cast<int>(shared_run_.size()) : 0;
    if (rank == named + length) return length;
    const bool open = has_run && !has_shared_run_;
    RuleContext::Fail(
        checks::kRankMismatch,
        fmt::format("input {} has {}, but `{}` needs {}{}{}", input, Counted(rank, "dim"),
                    ToString(signature_, pattern, context_.lattice()), open ? "at least " : "",
                    named + length,
                    has_run && !open ? ", as `...` is " + ToString(Shape(shared_run_)) : ""),
        "reshape the operand to that rank");
  }

  void Unify(Dim& bound, const InputAxis& found) {
    if (bound.known()) RequireSize(found, bound);
    if (StageOf(found.size) < StageOf(bound) || !bound.known()) bound = found.size;
  }

  void RequireSize(const InputAxis& found, Dim wanted) {
    context_.Require(Eq(found.size, wanted), [&] {
      const std::string formula = ToString(signature_, found.term);
      const bool literal = signature_.terms[found.term].kind == Kind::kNumber;
      return Failure{.check = &checks::kShapeMismatch,
                     .message = fmt::format("dim {} of input {} is {}, but must be {}{}",
                                            found.axis, found.input, found.size, wanted,
                                            literal ? "" : fmt::format(" to match `{}`", formula)),
                     .help = "change the operand that has the wrong size"};
    });
  }

  bool IsUnbound(SizeTermId term) const {
    const SizeTerm& size = signature_.terms[term];
    if (size.kind == Kind::kVariable) return !variables_[size.index].known();
    return size.left && (IsUnbound(size.left) || IsUnbound(size.right));
  }

  // Gives `h` its value where an input's dim is `3*h` or `h + 1`, by undoing the arithmetic.
  void SolveFor(SizeTermId term, Dim value) {
    if (!value.known() || !IsUnbound(term)) return;
    const SizeTerm& size = signature_.terms[term];
    if (size.kind == Kind::kVariable) {
      RequireNotNegative(term, value);
      variables_[size.index] = value;
      return;
    }
    const bool on_left = IsUnbound(size.left);
    const SizeTermId open = on_left ? size.left : size.right;
    const Dim other = ValueOf(on_left ? size.right : size.left);
    if (size.kind == Kind::kAdd) {
      SolveFor(open, value - other);
    } else if (size.kind == Kind::kSubtract) {
      SolveFor(open, on_left ? value + other : other - value);
    } else if (size.kind == Kind::kMultiply && Prove(Ne(other, 0)) == Truth::kYes) {
      RequireMultiple(term, value, other);
      SolveFor(open, FloorDiv(value, other));
    }
  }

  void RequireMultiple(SizeTermId term, Dim value, Dim factor) {
    context_.Require(Eq(Mod(value, factor), 0), [&] {
      return Failure{.check = &checks::kShapeMismatch,
                     .message = fmt::format("`{}` is {}, which is no multiple of {}",
                                            ToString(signature_, term), value, factor),
                     .help = "change the operand that has this size"};
    });
  }

  void RequireNotNegative(SizeTermId term, Dim value) {
    context_.Require(Ge(value, 0), [&] {
      return Failure{.check = &checks::kInvalidOperand,
                     .message = fmt::format("`{}` would be {}, and a size cannot be negative",
                                            ToString(signature_, term), value),
                     .help = "change the operands or attributes that it is computed from"};
    });
  }

  Dim Divisor(SizeTermId term) {
    const Dim value = ValueOf(term);
    context_.Require(Ne(value, 0), [&] {
      return Failure{.check = &checks::kInvalidOperand,
                     .message = fmt::format("the divisor `{}` is 0", ToString(signature_, term)),
                     .help = "change the operands or attributes that it is computed from"};
    });
    return value;
  }

  Dim ValueOf(SizeTermId term) {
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

  Dim ValueOfOperation(const SizeTerm& size) {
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
  std::optional<Dims> OperandSizes(int input) const {
    if (!context_.Has(In(input))) return std::nullopt;
    std::optional<Dims> sizes = InputDims(context_, input);
    const auto is_early = [](Dim size) { return StageOf(size) <= DimStage::kInput; };
    if (unread_ == UnreadSize::kError && !(sizes && std::ranges::all_of(*sizes, is_early))) {
      RuleContext::Fail(
          checks::kSizeNotKnown,
          fmt::format("input {} gives a size, so it must hold integers known at compile time",
                      input),
          "make it a constant or compute it from the inputs' shapes; or write `_` in the "
          "signature, for a size that is unknown");
    }
    return sizes;
  }

  Dim OperandSize(int input) const {
    const std::optional<Dims> sizes = OperandSizes(input);
    if (!sizes) return {};
    if (sizes->size() == 1) return sizes->front();
    RuleContext::Fail(checks::kInvalidOperand,
                      fmt::format("input {} gives one size, but has {}", input,
                                  Counted(std::ssize(*sizes), "element")),
                      fmt::format("pass a scalar, or write `${}...` for a whole shape", input));
  }

  Dims AttributeSizes(const std::string& name) const {
    if (const auto sizes = context_.IntList(name)) return {sizes->begin(), sizes->end()};
    RuleContext::Fail(checks::kMissingAttribute, fmt::format("the attribute `{}` is missing", name),
                      "set it to a list of sizes");
  }

  std::optional<Dims> OutputDims(SizeTermId term) {
    const SizeTerm& size = signature_.terms[term];
    switch (size.kind) {
      case Kind::kSharedRun:
        return has_shared_run_ ? std::optional(shared_run_) : std::nullopt;
      case Kind::kOperandRun:
        return OperandSizes(size.index);
      case Kind::kAttributeRun:
        return AttributeSizes(signature_.attributes[size.index]);
      default:
        return Dims{ValueOf(term)};
    }
  }

  Shape OutputShape(const PortPattern& pattern) {
    if (!pattern.shape) return {};
    Dims dims;
    for (const SizeTermId term : *pattern.shape) {
      const std::optional<Dims> run = OutputDims(term);
      if (!run || dims.size() + run->size() > kMaxRank) return {};
      const Kind kind = signature_.terms[term].kind;
      for (const Dim size : *run) {
        if (kind != Kind::kVariable && kind != Kind::kSharedRun && size.known()) {
          RequireNotNegative(term, size);
        }
        dims.push_back(size);
      }
    }
    for (Dim& size : dims) size = Simplify(size);
    return dims;
  }

  void SetOutput(int output, const PortPattern& pattern) {
    if (!context_.Has(Out(output))) return;
    if (!pattern.shape) context_.GiveUp("its signature gives no shape");
    if (TakesAnything(pattern)) {
      context_.SetOutput(output, {.form = Form::Unknown()});
      AdoptDeclaration(context_, output);
    } else {
      context_.SetShape(output, OutputShape(pattern));
    }
  }

  const Signature& signature_;
  UnreadSize unread_;
  RuleContext& context_;
  absl::InlinedVector<std::optional<Port>, 4> first_ports_;  // Of each type variable.
  Dims variables_;
  Dims shared_run_;
  bool has_shared_run_ = false;
  absl::InlinedVector<InputAxis, 4> formulas_;  // The dims that are numbers or arithmetic.
};

}  // namespace

void ApplySignature(const Signature& signature, UnreadSize unread, RuleContext& context) {
  SignatureMatch(signature, unread, context).Run();
}

}  // namespace bbc::core
