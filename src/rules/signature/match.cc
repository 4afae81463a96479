#include "rules/signature/match.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "solve/declarations.h"
#include "solve/engine/regions.h"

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
  SignatureMatch(const Signature& signature, SignatureAuthor author, RuleContext& context)
      : signature_(signature),
        author_(author),
        context_(context),
        first_ports_(signature.type_variables.size()),
        sizes_(signature, author, context) {}

  void Run() {
    const int inputs = CheckArity(signature_.inputs, false, context_.input_count());
    const int outputs = CheckArity(signature_.outputs, true, context_.output_count());
    for (int i = 0; i < inputs; ++i) MatchType(In(i), PatternOfPort(signature_.inputs, i));
    for (int i = 0; i < outputs; ++i) MatchType(Out(i), PatternOfPort(signature_.outputs, i));
    for (int i = 0; i < inputs; ++i) MatchShape(i, PatternOfPort(signature_.inputs, i));
    // Arithmetic comes last, since a later input may be the one that gives its variables.
    for (bool solved = true; solved;) {
      solved = false;
      for (const InputAxis& axis : formulas_) solved |= sizes_.SolveFor(axis.term, axis.size);
    }
    for (const InputAxis& axis : formulas_) RequireSize(axis, sizes_.ValueOf(axis.term));
    for (int i = 0; i < outputs; ++i) SetOutput(i, PatternOfPort(signature_.outputs, i));
    // They do not decide whether a signature fits, and nested trials would take exponential time.
    if (!context_.in_trial()) SolveOpaqueRegions(context_);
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
        fmt::format("{} is {}, but must be a plain value", QuotedInput(context_, input),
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
        Unify(sizes_.variable(size.index), found);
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
        fmt::format("{} has {}, but `{}` needs {}{}{}", QuotedInput(context_, input),
                    Counted(rank, "dim"), ToString(signature_, pattern, context_.lattice()),
                    open ? "at least " : "", named + length,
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
                     .message = fmt::format("dim {} of {} is {}, but must be {}{}", found.axis,
                                            QuotedInput(context_, found.input), found.size, wanted,
                                            literal ? "" : fmt::format(" to match `{}`", formula)),
                     .help = "change the operand that has the wrong size"};
    });
  }

  Shape OutputShape(std::span<const SizeTermId> terms) {
    Dims dims;
    for (const SizeTermId term : terms) {
      const bool shared = signature_.terms[term].kind == Kind::kSharedRun;
      if (shared && !has_shared_run_) return {};
      const std::optional<Dims> run = shared ? shared_run_ : sizes_.OutputDims(term);
      if (!run || dims.size() + run->size() > kMaxRank) return {};
      dims.insert(dims.end(), run->begin(), run->end());
    }
    for (Dim& size : dims) size = Simplify(size);
    return dims;
  }

  void SetOutput(int output, const PortPattern& pattern) {
    if (!context_.Has(Out(output))) return;
    if (pattern.shape) {
      context_.SetShape(output, OutputShape(*pattern.shape));
      return;
    }
    context_.GiveUp("its signature gives no shape");
    context_.SetOutput(output, {.form = TakesAnything(pattern) ? Form::Unknown() : Form()});
    if (TakesAnything(pattern) || (author_ == SignatureAuthor::kUser && IsDeclaredPlain(output))) {
      AdoptDeclaration(context_, output);
    }
  }

  // A container is reported as a false declaration, after solving.
  bool IsDeclaredPlain(int output) const {
    const DeclaredType* declared = context_.model().values[context_.ValueAt(Out(output))].declared;
    return declared != nullptr && declared->form.plain();
  }

  const Signature& signature_;
  SignatureAuthor author_;
  RuleContext& context_;
  absl::InlinedVector<std::optional<Port>, 4> first_ports_;  // Of each type variable.
  SizeValues sizes_;
  Dims shared_run_;
  bool has_shared_run_ = false;
  absl::InlinedVector<InputAxis, 4> formulas_;  // The dims that are numbers or arithmetic.
};

}  // namespace

void ApplySignature(const Signature& signature, SignatureAuthor author, RuleContext& context) {
  SignatureMatch(signature, author, context).Run();
}

}  // namespace bbc::core
