#include "bindings/validate_spec.h"

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/limits.h"
#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/roles.h"
#include "bindings/source.h"
#include "diag/catalogue.h"
#include "diag/checks/bindings.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// Such that a signature can name it.
bool IsUsableTypeId(std::string_view id) {
  return !id.empty() && std::ranges::all_of(id, [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("._-:/", c);
  });
}

TypeNode WithTypeDefaults(TypeNode node) {
  if (node.parent.empty()) node.parent = "any";
  if (node.denotation.empty() && !node.abstract) node.denotation = node.id;
  return node;
}

// "tensor.f32" for the names that people know it by: "f32", "float32", "tensor(float)".
std::string TensorIdFor(std::string_view name) {
  std::string element = absl::AsciiStrToLower(name);
  element = absl::StrReplaceAll(element, {{"tensor.", ""}, {"tensor(", ""}, {")", ""}});
  if (element == "float") return "tensor.f32";
  if (element == "double") return "tensor.f64";
  return "tensor." +
         absl::StrReplaceAll(element, {{"float", "f"}, {"fp", "f"}, {"uint", "u"}, {"int", "i"}});
}

class SpecValidator {
 public:
  SpecValidator(const Spec& spec, Lattice& lattice, Findings& findings)
      : spec_(spec), lattice_(lattice), reporter_(spec, findings) {}

  void Run() {
    RegisterTypes();
    for (const Slot& slot : spec_.slots) CheckSlot(slot);
    for (const auto& [name, dim] : spec_.dims) CheckDim(name, dim);
    for (const auto* values : {&spec_.inputs, &spec_.outputs, &spec_.feeds}) {
      for (const auto& [name, value] : *values) CheckInput(name, value);
    }
    for (const OpSignature& op : spec_.ops) CheckOp(op);
    if (spec_.target) CheckTarget(*spec_.target);
    CheckRuleNames();
  }

 private:
  void Refuse(const Place& place, std::string message, std::string help) {
    reporter_.Report(checks::kInvalidSpec, place, std::move(message), std::move(help));
  }

  void RegisterTypes() {
    std::vector<TypeNode> nodes;
    for (const TypeSpec& type : spec_.types) {
      nodes.push_back(WithTypeDefaults(type.node));
      declared_types_.insert(type.node.id);
      if (IsUsableTypeId(type.node.id)) continue;
      Refuse(type.place, fmt::format("`{}` cannot be the id of a type", type.node.id),
             "use letters, digits, dots and underscores, as in `tensor.q4`");
    }
    for (LatticeError& error : lattice_.Register(nodes)) {
      const Place& place = spec_.types[error.node].place;
      const TypeId parent = lattice_.Find(nodes[error.node].parent);
      const bool parent_is_fine = parent && lattice_[parent].abstract;
      Refuse(parent_is_fine ? place : PlaceOfValue(spec_, place, {"parent"}),
             std::move(error.message), std::move(error.help));
    }
  }

  void CheckType(const std::string& id, const Place& place) {
    if (lattice_.Find(id) || declared_types_.contains(id)) return;
    TypeId meant = lattice_.Find(TensorIdFor(id));
    if (!meant) meant = lattice_.FindByDenotation(id);
    const std::vector<std::string_view> ids = lattice_.Names();
    const auto nearest = NearestName(meant ? lattice_[meant].id : id, ids);
    reporter_.Report(checks::kUnknownType, place, fmt::format("there is no type `{}`", id),
                     nearest ? fmt::format("did you mean `{}`?", *nearest)
                             : "write an id such as `tensor.f32`, or declare it under `types`");
  }

  void CheckSlot(const Slot& slot) {
    if (slot.name.empty()) {
      Refuse(slot.place, "the name of a slot is empty",
             "name it, as `depends` refers to it by name");
    } else if (!slot_names_.insert(slot.name).second) {
      Refuse(slot.place, fmt::format("two slots are named `{}`", slot.name),
             "give each its own name");
    }
    const std::span<const std::string_view> ports = PortsOf(slot.role);
    for (const auto& [port, type] : slot.storage) {
      CheckType(type, PlaceOfValue(spec_, slot.place, {"storage", port}));
      if (std::ranges::find(ports, port) != ports.end()) continue;
      Refuse(PlaceOfKey(spec_, slot.place, {"storage", port}),
             fmt::format("the role {} has no port `{}`", RoleName(slot.role), port),
             ports.empty() ? "remove `storage`: this role has no ports" : SuggestName(port, ports));
    }
    if (!slot.target) return;
    CheckTarget(*slot.target);
    if (slot.role == Role::kBackend) return;
    Refuse(PlaceOfKey(spec_, slot.place, {"target"}),
           fmt::format("only a Backend can have a `target`, and the role of `{}` is {}", slot.name,
                       RoleName(slot.role)),
           "move it to a Backend slot, or to the top level for the whole model");
  }

  void CheckDim(std::string_view name, const DimSpec& dim) {
    if (dim.min >= 0 && dim.min <= dim.max && dim.step >= 1) return;
    Refuse(
        dim.place, fmt::format("`{}` cannot be bound to {}", name, ToString(dim)),
        "sizes start at 0, and a range goes from the least to the greatest in steps of 1 or more");
  }

  void CheckInput(std::string_view name, const InputSpec& input) {
    const Place& place = input.text_place;
    if (!input.type.empty() && !TypeOf(input, lattice_)) CheckType(input.type, place);
    if (input.shape && std::ssize(*input.shape) > kMaxRank) {
      Refuse(place, fmt::format("the shape of `{}` has {} dims", name, input.shape->size()),
             fmt::format("give it at most {}", kMaxRank));
    }
  }

  void CheckOp(const OpSignature& op) {
    if (op.name.empty()) Refuse(op.place, "the name of an op is empty", "give the nodes' op type");
    for (const auto& [variable, types] : op.where) {
      if (types.empty()) {
        Refuse(PlaceOfValue(spec_, op.place, {"where", variable}),
               fmt::format("`{}` has no type to take", variable),
               "list its types, or leave it out of `where` to allow any");
      }
      for (const std::string& type : types) {
        CheckType(type, PlaceOfValue(spec_, op.place, {"where", variable, type}));
      }
    }
  }

  void CheckTarget(const Target& target) {
    for (const auto& [key, list] : {std::pair("ops", &target.ops), {"types", &target.types}}) {
      if (*list != std::vector<std::string>()) continue;
      Refuse(PlaceOfValue(spec_, target.place, {key}),
             fmt::format("with an empty list of `{}`, the target runs nothing", key),
             fmt::format("list them, or leave `{}` out to allow all", key));
    }
    for (const std::string& type : target.types.value_or(std::vector<std::string>())) {
      CheckType(type, PlaceOfValue(spec_, target.place, {"types", type}));
    }
    if (const auto mistake =
            target.runtime.empty() ? std::nullopt : MistakeInRuntime(target.runtime)) {
      Refuse(PlaceOfValue(spec_, target.place, {"runtime"}), mistake->message, mistake->help);
    }
    const auto is_no_version = [](const auto& entry) { return entry.second < 1; };
    if (target.ir_version.value_or(1) < 1 || std::ranges::any_of(target.opsets, is_no_version)) {
      Refuse(target.place, "the target has a version below 1", "leave it out to allow any version");
    }
    if (target.max_rank.value_or(0) < 0) {
      Refuse(target.place, "the target's `max_rank` is negative", "leave it out to allow any rank");
    }
  }

  void CheckRuleNames() {
    if (spec_.rules.empty()) return;
    std::vector<std::string_view> names;
    for (const Check* check : AllChecks()) names.push_back(check->name);
    for (const auto& [name, level] : spec_.rules) {
      if (std::ranges::binary_search(names, name)) continue;
      const auto nearest = NearestName(name, names);
      const auto written = spec_.rule_places.find(name);
      const Place place = written != spec_.rule_places.end() ? written->second : Place();
      reporter_.Report(
          checks::kUnknownKey, place, fmt::format("there is no rule `{}`", name),
          nearest ? fmt::format("did you mean `{}`?", *nearest) : "`bbc rules` lists the names");
    }
  }

  const Spec& spec_;
  Lattice& lattice_;
  SpecReporter reporter_;
  std::set<std::string_view> declared_types_;  // Those that were refused too.
  std::set<std::string_view> slot_names_;
};

}  // namespace

void ValidateSpec(const Spec& spec, Lattice& lattice, Findings& findings) {
  SpecValidator(spec, lattice, findings).Run();
}

}  // namespace bbc::core
