#include "slots/dialect_rules.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/slots.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "slots/dialect.h"
#include "slots/method.h"

namespace bbc::core {
namespace {

void NarrowToNamed(RuleContext& context, Port port, std::string_view type) {
  context.Narrow(port, context.lattice().Find(type));
}

// Reading an attribute fails the node if it is of another kind.
void CheckSyscallAttributes(const RuleContext& context) {
  for (const Attribute& attribute : context.node().attributes) {
    const std::string_view name = attribute.name;
    if (name.ends_with("_ns") || name == "n" || name == "delta") context.Int(name);
    if (name == "group" || name == "name" || name == "queue" || name == "slot") {
      context.String(name, "");
    }
  }
}

void CheckForwardingOp(RuleContext& context, int max_inputs) {
  RequireInputCount(context, 1, max_inputs);
  RequireOutputCount(context, 1, 1);
  CheckSyscallAttributes(context);
}

void TypeTee(RuleContext& context) {
  RequireInputCount(context, 1, 1);
  if (const std::int64_t fanout = context.Int("fanout", 2); fanout != context.output_count()) {
    RuleContext::Fail(checks::kWrongArity,
                      fmt::format("`fanout` is {}, and this Tee has {}", fanout,
                                  Counted(context.output_count(), "output")),
                      fmt::format("set `fanout` to {}", context.output_count()));
  }
  for (int i = 0; i < context.output_count(); ++i) context.Forward(0, i);
}

void TypeSyscallConstant(RuleContext& context) {
  RequireInputCount(context, 0, 0);
  RequireOutputCount(context, 1, 1);
  const Attribute* value = context.FindAttribute("value");
  if (value == nullptr || !value->tensor) {
    RuleContext::Fail(value == nullptr ? checks::kMissingAttribute : checks::kInvalidAttribute,
                      "this Constant has no tensor in `value`",
                      "set the attribute `value` to a tensor, or record the program again");
  }
  TypeByClaims(context);
}

void TypeSend(RuleContext& context) {
  RequireInputCount(context, 2, 2);
  RequireOutputCount(context, 1, 2);
  const TypeId peers = context.lattice().Find("peer_id_vec");
  context.Narrow(In(1), TypeSet(peers) | context.lattice().Find("peer_id"));
  context.DefaultTo(In(1), peers);
  NarrowToNamed(context, Out(1), "wire_req_id");
}

void CheckChildCount(const RuleContext& context, int parts) {
  const std::int64_t count = context.Int("ai.bytesandbrains.composite.child_count", parts);
  if (count == parts) return;
  RuleContext::Fail(checks::kBundleMismatch,
                    fmt::format("`child_count` is {}, and this {} has {}", count, context.op().name,
                                Counted(parts, "part")),
                    fmt::format("set `child_count` to {}, or record the program again", parts));
}

void TypeBundle(RuleContext& context) {
  RequireInputCount(context, std::max(context.input_count(), 1), kAnyCount);
  RequireOutputCount(context, 1, 1);
  CheckChildCount(context, context.input_count());
  Fact bundle;
  bundle.parts.reserve(context.input_count());
  for (int i = 0; i < context.input_count(); ++i) bundle.parts.push_back(context.OperandAt(In(i)));
  NarrowToNamed(context, Out(0), "composite");
  context.SetOutput(0, std::move(bundle));
}

void TakePart(RuleContext& context, int index, Operand part) {
  const ValueId value = context.ValueAt(Out(index));
  if (!value) return;
  const Lattice& lattice = context.lattice();
  const TypeId claimed = dialect::ClaimedType(context.model(), lattice, value);
  const TypeSet packed = context.Types(part.type);
  if (claimed && (packed & lattice.Leaves(claimed)).empty()) {
    throw Failure{.check = &checks::kBundleMismatch,
                  .message = fmt::format("part {} was bundled as {}, and is unbundled as {}", index,
                                         lattice.Describe(packed), lattice.ShortName(claimed)),
                  .help = "unbundle it as the type that it has, or bundle another value",
                  .sides = {{.value = value, .type = part.type}}};
  }
  context.Equate(Out(index), part.type);
  if (claimed) context.Narrow(Out(index), lattice.Leaves(claimed));
  context.SetOutput(index, *part.fact);
}

void TypeUnbundle(RuleContext& context) {
  RequireInputCount(context, 1, 1);
  RequireOutputCount(context, 1, kAnyCount);
  NarrowToNamed(context, In(0), "composite");
  const std::vector<Operand>& parts = context.Input(0).parts;
  if (!parts.empty() && std::ssize(parts) != context.output_count()) {
    RuleContext::Fail(checks::kBundleMismatch,
                      fmt::format("the bundle holds {}, and this Unbundle takes out {}",
                                  Counted(std::ssize(parts), "part"), context.output_count()),
                      "unbundle as many parts as were bundled");
  }
  CheckChildCount(context, context.output_count());
  // A bundle from the host, or from another peer, is known only by what its reader claims.
  if (parts.empty()) TypeByClaims(context);
  for (int i = 0; i < std::ssize(parts); ++i) TakePart(context, i, parts[i]);
}

void AddWithSignature(RuleRegistry& registry, std::string_view domain,
                      std::initializer_list<std::string_view> names, Method method) {
  registry.Add(domain, names, [method = std::move(method)](RuleContext& context) {
    CheckSyscallAttributes(context);
    ApplyMethod(context, method);
  });
}

// A syscall may wait on any number of values beyond its operands.
void AddSyscalls(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                 std::vector<MethodPort> operands, MethodPort result) {
  AddWithSignature(registry, dialect::kSyscallDomain, names,
                   {.inputs = std::move(operands), .outputs = {result}, .more_inputs = true});
}

void AddSyscallRules(RuleRegistry& registry) {
  constexpr std::string_view kDomain = dialect::kSyscallDomain;
  constexpr MethodPort kBytes = MethodPort::Fixed("bytes");
  for (const std::string_view name : {"PassThrough", "Gate", "Any"}) {
    registry.MarkValuePreserving(kDomain, name);
  }
  registry.Add(kDomain, {"PassThrough"},
               [](RuleContext& context) { CheckForwardingOp(context, 1); });
  registry.Add(kDomain, {"Gate", "Any"},
               [](RuleContext& context) { CheckForwardingOp(context, kAnyCount); });
  registry.Add(kDomain, {"Tee"}, TypeTee);
  registry.Add(kDomain, {"Constant"}, TypeSyscallConstant);
  AddSyscalls(
      registry,
      {"GateDispatch", "Pulse", "OnTrigger", "EventSource", "LifecyclePhase", "DeadlineMatch",
       "After", "Sleep", "Limit.Acquire", "Limit.Release", "AppNotify", "IncrMetric"},
      {}, MethodPort::Trigger());
  AddSyscalls(registry, {"Serialize.Enqueue", "Hold.Stash", "AppEmit", "Record"}, {kBytes},
              MethodPort::Trigger());
  AddSyscalls(registry, {"Serialize.Dequeue", "Hold.Flush"}, {}, kBytes);
  AddSyscalls(registry, {"RngU64"}, {}, MethodPort::Fixed("scalar.u64"));
  // Timestamps, tokens and command ids have no type of their own.
  AddSyscalls(registry,
              {"Interval", "Clock", "CorrelateTag", "BootstrapDispatch", "BootstrapOutput",
               "DeadlineCheck"},
              {}, MethodPort::Claimed());
}

void AddPeerRules(RuleRegistry& registry) {
  constexpr MethodPort kPeer = MethodPort::Fixed("peer_id");
  constexpr MethodPort kAddresses = MethodPort::Fixed("address_vec");
  constexpr MethodPort kDone = MethodPort::Trigger();
  AddWithSignature(registry, dialect::kAddressBookDomain, {"Insert"},
                   {.inputs = {kPeer, MethodPort::Fixed("multiaddress")}, .outputs = {kDone}});
  AddWithSignature(registry, dialect::kAddressBookDomain, {"InsertMany"},
                   {.inputs = {kPeer, kAddresses}, .outputs = {kDone}});
  AddWithSignature(registry, dialect::kAddressBookDomain, {"Lookup"},
                   {.inputs = {kPeer}, .outputs = {kAddresses}});
  AddWithSignature(registry, dialect::kRegistryDomain, {"Announce"},
                   {.inputs = {kPeer}, .outputs = {kDone}});
  AddWithSignature(registry, dialect::kRegistryDomain, {"Sample", "CurrentView"},
                   {.outputs = {MethodPort::Fixed("peer_id_vec")}, .more_inputs = true});
  registry.Add(dialect::kRegistryDomain, {"Handshake"}, TypeByClaims);
}

}  // namespace

void AddDialectRules(RuleRegistry& registry) {
  AddSyscallRules(registry);
  AddPeerRules(registry);
  registry.MarkValuePreserving(dialect::kWireDomain, "Send");
  registry.Add(dialect::kWireDomain, {"Send"}, TypeSend);
  registry.Add(dialect::kWireDomain, {"Recv"}, TypeByClaims);
  registry.Add(dialect::kCompositeDomain, {"Bundle"}, TypeBundle);
  registry.Add(dialect::kCompositeDomain, {"Unbundle"}, TypeUnbundle);
}

}  // namespace bbc::core
