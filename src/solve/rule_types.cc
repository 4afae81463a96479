// The part of RuleContext that relates lattice types.

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "solve/declarations.h"
#include "solve/engine/solver.h"
#include "solve/rule.h"

namespace bbc::core {
namespace {

std::string_view NameAt(const RuleContext& context, Port port) {
  return context.model().values[context.ValueAt(port)].name;
}

std::string ConversionHelp(const RuleContext& context, Port port, const TypeSet& wanted) {
  const Lattice& lattice = context.lattice();
  const Value& value = context.model().values[context.ValueAt(port)];
  const TypeId leaf = wanted.only();
  const bool is_onnx_operand = !port.output && context.model().conventions.has_shapes &&
                               context.ElementTypeOf(port) != ElementType::kUndefined;
  // A Cast helps only between two of ONNX's own types.
  if (is_onnx_operand && (!leaf || ElementOf(leaf) != ElementType::kUndefined)) {
    return fmt::format("insert a Cast of `{}`{}, or change its type where it comes from",
                       value.name, leaf ? fmt::format(" to {}", lattice.ShortName(leaf)) : "");
  }
  const bool is_bindable = !value.producer && context.frame().body == context.model().main;
  if (is_onnx_operand && is_bindable && IsCustomTensor(lattice, leaf)) {
    return fmt::format(
        R"(to say that `{0}` holds that type, write "{0}": "{1}" under `inputs` in spec.json)",
        value.name, lattice[leaf].id);
  }
  return fmt::format("change the type of `{}` where it comes from", value.name);
}

}  // namespace

TypeSet RuleContext::Types(Port port) const { return solver_.TypesOf(frame_, ValueAt(port)); }

TypeSet RuleContext::Types(TypeVar type) const {
  return type ? solver_.types.Types(type) : lattice().Leaves(kAnyType);
}

ElementType RuleContext::ElementTypeOf(Port port) const { return ElementOf(Types(port).only()); }

void RuleContext::Narrow(Port port, const TypeSet& allowed) {
  const ValueId value = ValueAt(port);
  if (!value) return;
  TypeVar& type = frame_[value].type;
  const TypeOrigin origin{.value = value, .node = node_id_};
  if (!type && !allowed.empty()) {
    type = solver_.types.New(allowed, origin);
    return;
  }
  if (solver_.types.Narrow(solver_.TypeOf(frame_, value), allowed, origin)) return;
  throw Failure{
      .check = port.output ? &checks::kTypeMismatch : &checks::kTypeNotAllowed,
      .message = fmt::format("`{}` is {}, but {} {} {} here", NameAt(*this, port),
                             lattice().Describe(Types(port)), op_.name,
                             port.output ? "gives" : "takes", lattice().Describe(allowed)),
      .help = ConversionHelp(*this, port, allowed),
      .sides = {{value, type}}};
}

void RuleContext::Equate(Port a, Port b) {
  const ValueId first = ValueAt(a);
  const ValueId second = ValueAt(b);
  if (!first || !second) return;
  if (!frame_[second].type) frame_[second].type = solver_.TypeOf(frame_, first);
  if (!frame_[first].type) frame_[first].type = frame_[second].type;
  if (solver_.types.Equate(frame_[first].type, frame_[second].type)) return;
  throw Failure{.check = &checks::kTypeMismatch,
                .message = fmt::format("`{}` is {} and `{}` is {}, but {} needs one type for both",
                                       NameAt(*this, a), lattice().Describe(Types(a)),
                                       NameAt(*this, b), lattice().Describe(Types(b)), op_.name),
                .help = ConversionHelp(*this, b, Types(a)),
                .sides = {{first, frame_[first].type}, {second, frame_[second].type}}};
}

void RuleContext::Equate(Port port, TypeVar type) {
  const ValueId value = ValueAt(port);
  if (!value || !type) return;
  if (!frame_[value].type) frame_[value].type = type;
  if (solver_.types.Equate(frame_[value].type, type)) return;
  throw Failure{
      .check = &checks::kTypeMismatch,
      .message = fmt::format("`{}` is {}, but {} {} {} here", NameAt(*this, port),
                             lattice().Describe(Types(port)), op_.name,
                             port.output ? "gives" : "takes", lattice().Describe(Types(type))),
      .help = ConversionHelp(*this, port, Types(type)),
      .sides = {{value, frame_[value].type}, {ValueId(), type}}};
}

void RuleContext::Defer() { deferred_ = true; }

Operand RuleContext::OperandAt(Port port) const {
  const ValueId value = ValueAt(port);
  if (!value) return {.fact = solver_.solution.facts->unknown()};
  return {solver_.TypeOf(frame_, value), solver_.scopes.Current(frame_[value].fact)};
}

TypeVar RuleContext::SharedType(int index) const { return solver_.shared_types.at(index); }

void RuleContext::DefaultTo(Port port, TypeVar type) {
  if (!Has(port) || solver_.scopes.current().scratch) return;
  solver_.defaults.push_back({.var = OperandAt(port).type, .like = type, .node = node_id_});
}

void RuleContext::DefaultTo(Port port, TypeId leaf) {
  if (!Has(port) || solver_.scopes.current().scratch) return;
  solver_.defaults.push_back({.var = OperandAt(port).type, .leaf = leaf, .node = node_id_});
}

}  // namespace bbc::core
