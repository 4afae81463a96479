#include "slots/dialect.h"

#include <vector>

namespace bbc::core::dialect {
namespace {

constexpr std::string_view kOpaqueDenotation = "ai.bytesandbrains.opaque";

std::string_view DenotationOf(const Value& value) {
  return value.declared == nullptr ? std::string_view() : value.declared->denotation;
}

// Marks `start` and all that it calls.
void MarkReached(const Model& model, BodyId start, IdVector<BodyId, bool>& reached) {
  std::vector<BodyId> pending = {start};
  while (!pending.empty()) {
    const BodyId body = pending.back();
    pending.pop_back();
    if (reached[body]) continue;
    reached[body] = true;
    for (const NodeId node : model.bodies[body].nodes) {
      if (const BodyId callee = model.OpOf(node).callee) pending.push_back(callee);
    }
  }
}

}  // namespace

std::string_view MethodDomain(Role role) {
  switch (role) {
    case Role::kIndex:
      return "ai.bytesandbrains.role.index";
    case Role::kModel:
      return "ai.bytesandbrains.role.model";
    case Role::kAggregator:
      return "ai.bytesandbrains.role.aggregator";
    case Role::kCodec:
      return "ai.bytesandbrains.role.codec";
    case Role::kDataSource:
      return "ai.bytesandbrains.role.data_source";
    case Role::kPeerSelector:
      return "ai.bytesandbrains.role.peer_selector";
    case Role::kBackend:
    case Role::kProtocol:
      break;
  }
  return "";
}

BodyId RootOf(const Model& model) {
  if (!IsRecording(model) || model.bodies.empty()) return {};
  for (const BodyId body : model.bodies.ids()) {
    if (FindMetadata(model.bodies[body].metadata, kPhaseKey) == "body") return body;
  }
  return BodyId(0);
}

IdVector<BodyId, bool> BootstrapSide(const Model& model) {
  IdVector<BodyId, bool> side(model.bodies.size());
  const BodyId root = RootOf(model);
  if (!root) return side;
  IdVector<BodyId, bool> from_root(model.bodies.size());
  MarkReached(model, root, from_root);
  for (const BodyId body : model.bodies.ids()) {
    if (FindMetadata(model.bodies[body].metadata, kPhaseKey) == "bootstrap") {
      MarkReached(model, body, side);
    }
  }
  for (const BodyId body : model.bodies.ids()) side[body] = side[body] && !from_root[body];
  return side;
}

TypeId ClaimedType(const Model& model, const Lattice& lattice, ValueId value) {
  const DeclaredType* declared = model.values[value].declared;
  if (declared == nullptr || declared->denotation == kOpaqueDenotation) return {};
  if (!declared->denotation.empty()) {
    if (const TypeId type = lattice.FindByDenotation(declared->denotation)) return type;
  }
  const bool typed = !IsRecording(model) && declared->element != ElementType::kUndefined;
  return typed ? TensorType(declared->element) : TypeId();
}

std::string_view UnknownDenotation(const Model& model, const Lattice& lattice, ValueId value) {
  const std::string_view denotation = DenotationOf(model.values[value]);
  return denotation.empty() || lattice.FindByDenotation(denotation) ? "" : denotation;
}

bool IsDenoted(const Lattice& lattice, const Value& value) {
  const std::string_view denotation = DenotationOf(value);
  return !denotation.empty() &&
         (denotation.starts_with(kPrefix) || lattice.FindByDenotation(denotation));
}

}  // namespace bbc::core::dialect
