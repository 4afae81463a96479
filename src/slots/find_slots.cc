#include "slots/find_slots.h"

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/text.h"
#include "bindings/roles.h"
#include "diag/checks/slots.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "slots/dialect.h"

namespace bbc::core {
namespace {

std::optional<std::uint32_t> ParseU32(std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Why a node of some op cannot run unless it names a slot.
enum class Undispatchable : std::uint8_t { kNo, kNeedsSlot, kNoSuchBuiltin };

class SlotFinder {
 public:
  SlotFinder(Compilation& compilation, Findings& findings)
      : model_(compilation.model),
        rules_(compilation.rules),
        plan_(compilation.slots),
        findings_(findings),
        bootstrap_(dialect::BootstrapSide(model_)) {
    for (const Op& op : model_.ops) without_slot_.Add(WithoutSlot(op));
  }

  void Run() {
    CheckVersion();
    for (const NodeId node : model_.nodes.ids()) {
      if (Visit(node)) continue;
      plan_.faulty.push_back(node);
      plan_.in_doubt = true;
    }
  }

 private:
  void CheckVersion() {
    const auto version = ParseU32(FindMetadata(model_.metadata, dialect::kVersionKey).value_or(""));
    if (!version || *version == 1) return;
    findings_.Report(
        checks::kDialectVersion,
        {.message =
             fmt::format("`{}` is {}, and bbc reads version 1", dialect::kVersionKey, *version),
         .place = {.file = model_.file},
         .help = "record the program with a bytesandbrains release that writes version 1"});
  }

  Undispatchable WithoutSlot(const Op& op) const {
    if (op.callee) return Undispatchable::kNo;
    if (op.domain.starts_with(dialect::kRoleDomainPrefix)) return Undispatchable::kNeedsSlot;
    if (op.domain.empty() && dialect::IsRecording(model_)) return Undispatchable::kNeedsSlot;
    const bool builtin =
        op.domain == dialect::kSyscallDomain || op.domain == dialect::kWireDomain ||
        op.domain == dialect::kCompositeDomain || op.domain == dialect::kAddressBookDomain;
    if (!builtin || rules_.Resolve(op) || rules_.IsValuePreserving(op)) return Undispatchable::kNo;
    // A program that was split across peers has gates that no recording has.
    const bool split = FindMetadata(model_.metadata, dialect::kPassportKey).has_value();
    return split ? Undispatchable::kNo : Undispatchable::kNoSuchBuiltin;
  }

  // In a recording, the ONNX ops inside a subgraph run on the backend of the node that holds it.
  Metadata SlotMetadataOf(NodeId node) const {
    if (dialect::IsRecording(model_) && model_.OpOf(node).domain.empty()) {
      while (!FindMetadata(model_.nodes[node].metadata, dialect::kTraitKey)) {
        const NodeId owner = model_.graphs[model_.nodes[node].graph].owner;
        if (!owner) break;
        node = owner;
      }
    }
    return model_.nodes[node].metadata;
  }

  // Each of these gives false if the node is at fault.

  bool Visit(NodeId node) {
    const Metadata metadata = SlotMetadataOf(node);
    const auto trait = FindMetadata(metadata, dialect::kTraitKey);
    const auto id_text = FindMetadata(metadata, dialect::kSlotIdKey);
    if (!trait && !id_text) return model_.nodes[node].broken || CheckDispatch(node);
    const std::optional<Role> role = ReadRole(node, trait);
    const std::optional<std::uint32_t> id = ReadId(node, id_text);
    const bool port_is_valid = role != Role::kCodec || CheckCodecPort(node);
    if (!role || !id || !port_is_valid) return false;

    const bool bootstrap = bootstrap_[model_.BodyOf(node)];
    const auto [slot, added] = slot_index_.try_emplace({*role, *id, bootstrap}, plan_.used.size());
    if (added) plan_.used.push_back({.role = *role, .id = *id, .bootstrap = bootstrap});
    plan_.used[slot->second].nodes.push_back(node);
    return true;
  }

  bool CheckDispatch(NodeId node) {
    const Op& op = model_.OpOf(node);
    switch (without_slot_[model_.nodes[node].op]) {
      case Undispatchable::kNo:
        return true;
      case Undispatchable::kNeedsSlot:
        Refuse(checks::kMissingSlot, node, op.name, "names no slot, so no component would run it",
               fmt::format("set the node's `{}` and `{}` metadata, or record the program again",
                           dialect::kTraitKey, dialect::kSlotIdKey));
        break;
      case Undispatchable::kNoSuchBuiltin:
        Refuse(checks::kUnknownMethod, node, op.name,
               fmt::format("is not an op of `{}`", op.domain), SuggestBuiltin(op));
        break;
    }
    return false;
  }

  std::string SuggestBuiltin(const Op& op) {
    if (own_ops_.empty()) own_ops_ = rules_.OwnOps();
    std::vector<std::string_view> names;
    for (const auto& [domain, name] : own_ops_) {
      if (domain == op.domain) names.emplace_back(name);
    }
    return SuggestName(op.name, names);
  }

  std::optional<Role> ReadRole(NodeId node, std::optional<std::string_view> trait) {
    if (!trait) {
      Refuse(checks::kMissingTrait, node, "",
             fmt::format("has a slot id and no `{}`", dialect::kTraitKey),
             "set that metadata to the slot's role, as in `ModelRuntime`");
      return std::nullopt;
    }
    const std::optional<Role> role = ParseRole(*trait);
    if (role && TraitName(*role) == *trait) return role;
    Refuse(checks::kUnknownRole, node, *trait,
           fmt::format("requires the trait `{}`, which no role has", *trait),
           role ? fmt::format("did you mean `{}`?", TraitName(*role))
                : SuggestName(*trait, TraitNames()));
    return std::nullopt;
  }

  std::optional<std::uint32_t> ReadId(NodeId node, std::optional<std::string_view> text) {
    if (!text) {
      Refuse(checks::kMissingSlotId, node, "",
             fmt::format("has a trait and no `{}`", dialect::kSlotIdKey),
             "set that metadata to the number of the node's slot");
      return std::nullopt;
    }
    const std::optional<std::uint32_t> id = ParseU32(*text);
    if (!id) {
      Refuse(checks::kInvalidSlotId, node, *text,
             fmt::format("has the slot id `{}`, which is not a number from 0 to 4294967295", *text),
             fmt::format("set `{}` to the number of the node's slot", dialect::kSlotIdKey));
    }
    return id;
  }

  bool CheckCodecPort(NodeId node) {
    const std::string_view method = model_.OpOf(node).name;
    const auto port = FindMetadata(model_.nodes[node].metadata, dialect::kCodecPortKey);
    const bool fixed = method == "Encode" || method == "Decode" || method == "Train";
    const std::string_view wanted = method == "Encode" ? "out" : "in";
    if (fixed ? port == wanted : port == "in" || port == "out") return true;

    const std::string choices = fixed ? fmt::format("`{}`", wanted) : "`in` or `out`";
    const std::string help = fmt::format("set `{}` to {}", dialect::kCodecPortKey, choices);
    if (port) {
      Refuse(checks::kInvalidCodecPort, node, fmt::format("{} {}", method, *port),
             fmt::format("names the codec port `{}`, not {}", *port, choices), help);
    } else {
      Refuse(checks::kMissingCodecPort, node, method, "names no codec port", help);
    }
    return false;
  }

  // `fault` completes a sentence about the node.
  void Refuse(const Check& check, NodeId node, std::string_view cause, std::string_view fault,
              const std::string& help) {
    findings_.ReportOnce(check, cause, [&] {
      return DiagnosticAt(model_, node, fmt::format("{} {}", NameNode(model_, node), fault), help);
    });
  }

  const Model& model_;
  const RuleRegistry& rules_;
  SlotPlan& plan_;
  Findings& findings_;
  const IdVector<BodyId, bool> bootstrap_;
  IdVector<OpId, Undispatchable> without_slot_;
  absl::flat_hash_map<std::tuple<Role, std::uint32_t, bool>, std::size_t> slot_index_;
  std::vector<std::pair<std::string, std::string>> own_ops_;
};

}  // namespace

void FindSlots(Compilation& compilation, Findings& findings) {
  SlotFinder(compilation, findings).Run();
}

}  // namespace bbc::core
