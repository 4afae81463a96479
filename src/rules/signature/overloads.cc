#include "rules/signature/overloads.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "diag/checks/bindings.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "solve/engine/regions.h"

namespace bbc::core {
namespace {

struct Overload {
  Rule rule;
  std::function<std::string(const Lattice&)> describe;
  bool is_previous = false;  // The rule that the op had before it was widened.
};

// What a trial showed of a candidate that does not refuse the node.
struct OverloadFit {
  const Overload* candidate = nullptr;
  Cond when{true};             // The sizes at which it fits.
  std::vector<TypeSet> types;  // Of the inputs, then the outputs.
  std::vector<Fact> outputs;
};

std::vector<Port> PortsOfNode(const RuleContext& context) {
  std::vector<Port> ports;
  ports.reserve(context.input_count() + context.output_count());
  for (int i = 0; i < context.input_count(); ++i) ports.push_back(In(i));
  for (int i = 0; i < context.output_count(); ++i) ports.push_back(Out(i));
  std::erase_if(ports, [&](Port port) { return !context.Has(port); });
  return ports;
}

class OverloadChoice {
 public:
  explicit OverloadChoice(RuleContext& context) : context_(context), ports_(PortsOfNode(context)) {
    for (const Port port : ports_) {
      if (port.output) continue;
      types_open_ = types_open_ || !context.Types(port).only();
      ranks_open_ = ranks_open_ || !context.InputShape(port.index).ranked();
    }
  }

  void Run(std::span<const Overload> candidates) {
    for (const Overload& candidate : candidates) {
      if (!fits_.empty() && IsCertain(fits_.back())) break;
      Try(candidate);
    }
    if (fits_.empty()) throw NoneFits();
    if (fits_.size() == 1 || KeepsPrevious()) {
      fits_[0].candidate->rule(context_);
    } else {
      ApplyCommonPart();
    }
  }

 private:
  bool IsCertain(const OverloadFit& fit) const {
    // A rule that gives no rank for operands without one claims nothing that another contradicts.
    const auto is_ranked = [](const Fact& output) { return output.shape.ranked(); };
    return !types_open_ && fit.when.is_true() &&
           (!ranks_open_ ||
            (fit.candidate->is_previous && std::ranges::none_of(fit.outputs, is_ranked)));
  }

  void Try(const Overload& candidate) {
    OverloadFit fit{.candidate = &candidate};
    bool shadowed = false;
    std::vector<Cond> undecided;
    std::optional<Failure> failure = context_.Trial(
        [&](RuleContext& trial) {
          candidate.rule(trial);
          for (const Port port : ports_) fit.types.push_back(trial.Types(port));
          for (int i = 0; i < trial.output_count(); ++i) fit.outputs.push_back(trial.Output(i));
          // An earlier candidate may fit at all the sizes at which this one does.
          shadowed = !types_open_ && !ranks_open_ &&
                     std::ranges::any_of(fits_, [](const OverloadFit& earlier) {
                       return Prove(earlier.when) == Truth::kYes;
                     });
        },
        &undecided);
    if (failure && failure->check == &checks::kSizeNotKnown) {
      // Its operands fit, so a later candidate is not the one that is meant.
      if (fits_.empty()) throw *std::move(failure);
      fit = {.candidate = &candidate, .when = Cond()};
      for (const Port port : ports_) fit.types.push_back(context_.Types(port));
      fit.outputs.resize(context_.output_count());
      fits_.push_back(std::move(fit));
    } else if (failure) {
      refusals_.emplace_back(&candidate, std::move(failure->message));
    } else if (!shadowed) {
      for (const Cond condition : undecided) fit.when = And(fit.when, condition);
      fits_.push_back(std::move(fit));
    }
  }

  Failure NoneFits() const {
    Failure failure{
        .check = &checks::kNoMatchingSignature,
        .message = fmt::format("no signature of {} fits this node", QualifiedName(context_.op())),
        .help = "change the operands, or add a signature under `ops` in spec.json"};
    for (const auto& [candidate, why] : refusals_) {
      failure.notes.push_back(
          fmt::format("{} does not fit: {}", candidate->describe(context_.lattice()), why));
    }
    return failure;
  }

  Shape CommonShape(int output) const {
    Shape shape = fits_[0].outputs[output].shape;
    for (const OverloadFit& fit : fits_) shape = Join(shape, fit.outputs[output].shape);
    return shape;
  }

  TypeSet CommonTypes(std::size_t port) const {
    TypeSet types;
    for (const OverloadFit& fit : fits_) types = types | fit.types[port];
    return types;
  }

  bool CommonPartLosesNothing() const {
    for (std::size_t i = 0; i < ports_.size(); ++i) {
      if (CommonTypes(i) != fits_[0].types[i]) return false;
      if (!ports_[i].output) continue;
      const int output = ports_[i].index;
      if (fits_[0].outputs[output] != Fact{.shape = CommonShape(output)}) return false;
    }
    return true;
  }

  // Widening must not cost a node what the previous rule knew of it. Other sizes run too now, so
  // what that rule required is only assumed.
  bool KeepsPrevious() {
    return fits_[0].candidate->is_previous && !types_open_ && !ranks_open_ &&
           !CommonPartLosesNothing() && context_.Assume(fits_[0].when);
  }

  void ApplyCommonPart() {
    Cond any_fits(false);
    for (const OverloadFit& fit : fits_) any_fits = Or(any_fits, fit.when);
    context_.Require(any_fits, [&] { return NoneFits(); });
    for (std::size_t i = 0; i < ports_.size(); ++i) context_.Narrow(ports_[i], CommonTypes(i));
    for (int i = 0; i < context_.output_count(); ++i) {
      const Form form = fits_[0].outputs[i].form;
      const bool same_form = std::ranges::all_of(
          fits_, [&](const OverloadFit& fit) { return fit.outputs[i].form == form; });
      context_.SetOutput(i, same_form ? Fact{.shape = CommonShape(i), .form = form}
                                      : Fact{.form = Form::Unknown()});
    }
    SolveOpaqueRegions(context_);
    context_.GiveUp("several signatures may fit");
    if (types_open_) context_.Defer();
  }

  RuleContext& context_;
  std::vector<Port> ports_;
  bool types_open_ = false;
  bool ranks_open_ = false;
  std::vector<OverloadFit> fits_;
  std::vector<std::pair<const Overload*, std::string>> refusals_;
};

bool RefusesOperands(const Check& check) {
  return &check == &checks::kTypeNotAllowed || &check == &checks::kTypeMismatch ||
         &check == &checks::kRankMismatch || &check == &checks::kShapeMismatch;
}

// With nothing to choose from, a failure keeps its own check and the origins of its types.
void ApplyOnlySignature(const Signature& signature, SignatureAuthor author, RuleContext& context) {
  try {
    ApplySignature(signature, author, context);
  } catch (Failure& failure) {
    failure.notes.push_back("its signature is " + DescribeSignature(signature, context.lattice()));
    if (author == SignatureAuthor::kUser && RefusesOperands(*failure.check)) {
      failure.help += "; if the op does take these operands, widen its entry under `ops`";
    }
    throw;
  }
}

Rule ChooseOverload(Rule previous, std::vector<Overload> candidates) {
  if (previous) {
    candidates.insert(candidates.begin(),
                      {.rule = std::move(previous),
                       .describe = [](const Lattice&) { return "the op's own rule"; },
                       .is_previous = true});
  }
  return [candidates = std::move(candidates)](RuleContext& context) {
    OverloadChoice(context).Run(candidates);
  };
}

}  // namespace

Rule Overloads(Rule previous, std::vector<Signature> signatures, SignatureAuthor author) {
  if (signatures.empty()) return previous;
  if (!previous && signatures.size() == 1) {
    return [signature = std::move(signatures[0]), author](RuleContext& context) {
      ApplyOnlySignature(signature, author, context);
    };
  }
  std::vector<Overload> candidates;
  candidates.reserve(signatures.size());
  for (Signature& each : signatures) {
    const auto signature = std::make_shared<const Signature>(std::move(each));
    candidates.push_back(
        {.rule = [=](RuleContext& context) { ApplySignature(*signature, author, context); },
         .describe =
             [=](const Lattice& lattice) { return DescribeSignature(*signature, lattice); }});
  }
  return ChooseOverload(std::move(previous), std::move(candidates));
}

Rule Widened(Rule previous, Rule added) {
  if (!previous) return added;
  return ChooseOverload(
      std::move(previous),
      {{.rule = std::move(added), .describe = [](const Lattice&) { return "the added rule"; }}});
}

}  // namespace bbc::core
