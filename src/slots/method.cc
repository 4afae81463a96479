#include "slots/method.h"

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "slots/dialect.h"
#include "solve/declarations.h"
#include "solve/schema_check.h"

namespace bbc::core {
namespace {

void TakeClaimedType(RuleContext& context, int output) {
  const ValueId value = context.ValueAt(Out(output));
  if (!value) return;
  const Lattice& lattice = context.lattice();
  if (const TypeId claimed = dialect::ClaimedType(context.model(), lattice, value)) {
    context.Narrow(Out(output), lattice.Leaves(claimed));
  } else if (dialect::UnknownDenotation(context.model(), lattice, value).empty()) {
    context.DefaultTo(Out(output), lattice.Find("bytes"));
  }
}

void ApplyMethodPort(RuleContext& context, Port port, const MethodPort& type, int first_port) {
  const Lattice& lattice = context.lattice();
  switch (type.kind) {
    case MethodPort::Kind::kStorage:
      context.Equate(port, context.SharedType(first_port + type.port));
      break;
    case MethodPort::Kind::kFixed:
      context.Narrow(port, lattice.Leaves(lattice.Find(type.type)));
      break;
    case MethodPort::Kind::kClaimed:
      TakeClaimedType(context, port.index);
      break;
    case MethodPort::Kind::kAnything:
      break;
  }
}

void RequireCountAttribute(const RuleContext& context, std::string_view name) {
  const std::int64_t count = context.RequiredInt(name);
  if (count >= 0) return;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` is {}, which is no count", name, count),
                    fmt::format("set `{}` to 0 or more", name));
}

}  // namespace

std::vector<Method> MethodsOf(Role role) {
  constexpr MethodPort kStored = MethodPort::Storage();
  constexpr MethodPort kEncoded = MethodPort::Storage(1);
  constexpr MethodPort kAnything = MethodPort::Anything();
  constexpr MethodPort kDone = MethodPort::Trigger();
  constexpr MethodPort kId = MethodPort::Fixed("scalar.u64");
  constexpr MethodPort kPeers = MethodPort::Fixed("peer_id_vec");
  switch (role) {
    case Role::kModel:
      return {{"Forward", {kStored}, {kStored}},
              {"Params", {}, {kStored}},
              {"ComputeLoss", {kStored, kStored}, {MethodPort::Fixed("scalar.f32")}},
              {"Backward", {kStored}, {kDone}},
              {"ApplyDelta", {kStored}, {kDone}},
              {"LoadParameters", {kStored}, {kDone}}};
    case Role::kIndex:
      return {{"Add", {kStored}, {kId}},
              {"Search", {kStored}, {MethodPort::Fixed("search_hits")}, "k"},
              {"Remove", {kId}, {kDone}},
              {"Train", {kStored}, {kDone}}};
    case Role::kAggregator:
      return {{"Contribute", {kStored, kAnything}, {kDone}},
              {"Aggregate", {kAnything}, {kStored, MethodPort::Fixed("bytes")}}};
    case Role::kCodec:
      return {{"Encode", {kStored}, {kEncoded}},
              {"Decode", {kEncoded}, {kStored}},
              {"Train", {kStored}, {kDone}}};
    case Role::kDataSource:
      return {{"NextBatch", {}, {kStored, kStored}},
              {"Reset", {kAnything}, {kDone}},
              {"OnDataLoaded", {}, {kDone}}};
    case Role::kPeerSelector:
      return {{"Sample", {}, {kPeers}, "n"}, {"CurrentView", {}, {kPeers}}};
    case Role::kBackend:
    case Role::kProtocol:
      break;
  }
  return {};
}

void ApplyMethod(RuleContext& context, const Method& method, int first_port) {
  const int inputs = static_cast<int>(method.inputs.size());
  RequireInputCount(context, inputs, method.more_inputs ? kAnyCount : inputs);
  RequireOutputCount(context, 0, static_cast<int>(method.outputs.size()));
  if (!method.count.empty()) RequireCountAttribute(context, method.count);
  for (int i = 0; i < inputs; ++i) ApplyMethodPort(context, In(i), method.inputs[i], first_port);
  for (int i = 0; i < context.output_count(); ++i) {
    ApplyMethodPort(context, Out(i), method.outputs[i], first_port);
    AdoptDeclaration(context, i);
  }
}

void RequireInputCount(const RuleContext& context, int min, int max) {
  RequireCount(context, "input", context.input_count(), min, max);
  for (int i = 0; i < min; ++i) {
    if (context.Has(In(i))) continue;
    RuleContext::Fail(
        checks::kWrongArity,
        fmt::format("input {} of {} is omitted, and is not optional", i, context.op().name),
        "name a value for it");
  }
}

void RequireOutputCount(const RuleContext& context, int min, int max) {
  RequireCount(context, "output", context.output_count(), min, max);
}

void TypeByClaims(RuleContext& context) {
  for (int i = 0; i < context.output_count(); ++i) {
    TakeClaimedType(context, i);
    AdoptDeclaration(context, i);
  }
}

}  // namespace bbc::core
