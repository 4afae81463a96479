#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/storage.h"
#include "bbc/types.h"

// spec.json from C++. docs/bindings.md says what each field means.
namespace bbc {

namespace core {
struct BindingsState;
}

enum class Role : std::uint8_t {
  kBackend,
  kIndex,
  kModel,
  kAggregator,
  kCodec,
  kDataSource,
  kPeerSelector,
  kProtocol,
};

struct Target {
  std::optional<std::vector<std::string>> ops;
  std::optional<std::vector<std::string>> types;
  std::optional<int> max_rank;
  bool static_shapes = false;
  bool broadcast = true;
  std::string runtime{};  // "onnxruntime", or "onnxruntime@1.20".
  std::optional<int> ir_version{};
  std::map<std::string, int> opsets{};  // The newest of each domain.
  Place place{};                        // Where it stands in spec.json, if it was read from one.
};

struct Slot {
  std::string name;
  Role role = Role::kBackend;
  std::string component;
  std::optional<std::uint32_t> slot_id;
  std::map<std::string, std::string> storage;  // Port to type id.
  std::map<std::string, Role> depends;         // Slot name to role.
  std::optional<Target> target;
  Place place{};
};

// A slot that a component depends on.
struct Dependency {
  std::string_view slot;
  Role role = Role::kBackend;
};

struct OpSignature {
  std::string domain;
  std::string name;
  std::string signature;
  std::map<std::string, std::vector<std::string>> where;
  Place place{};
};

// Mistakes, such as a file that cannot be read, are reported by the Compiler that gets these.
class BBC_API Bindings {
 public:
  Bindings() = default;
  static Bindings FromFile(const std::filesystem::path& path);
  // `name` stands for the file in diagnostics. If it is empty, they cite no file and no line.
  static Bindings FromJson(std::string_view json, std::string_view name = "spec.json");

  // The mistakes in the text that was read or set so far. A Compiler reports these and all others.
  const std::vector<Diagnostic>& diagnostics() const;

  // A further spec, whose entries replace those of the same names.
  Bindings& AddJson(std::string_view json, std::string_view name = "spec.json");

  // Each Set replaces what was there, so what is set in code wins over the JSON.
  Bindings& SetDim(std::string_view name, std::int64_t size);
  Bindings& SetDim(std::string_view name, std::int64_t min, std::int64_t max);
  Bindings& SetDim(std::string_view name, std::int64_t min, std::int64_t max, std::int64_t step);
  Bindings& SetDim(std::string_view name, std::string_view sizes);    // "1..512", "past + sequence"
  Bindings& SetInput(std::string_view name, std::string_view type);   // "tensor.f32[batch, 3]"
  Bindings& SetOutput(std::string_view name, std::string_view type);  // "f32[batch, 2]"
  // What a caller will pass, such as "f32[1, 3]". It is checked, and narrows nothing.
  Bindings& AddFeed(std::string_view name, std::string_view type);
  Bindings& SetTarget(const Target& target);
  Bindings& SetRuntime(std::string_view runtime);  // Keeps the rest of the target.
  Bindings& SetLevel(std::string_view diagnostic, Level level);
  Bindings& AddType(const Type& type);
  Bindings& AddOp(const OpSignature& op);
  Bindings& AddSlot(const Slot& slot);

  // Binds a component that describes itself with the static members `kName`, `kRole`, `kPorts`
  // (a range of Port) and, if it has any, `kDependencies` (a range of Dependency).
  template <typename Component>
  Bindings& Bind(std::string name, std::optional<std::uint32_t> slot_id = std::nullopt) {
    Slot slot;
    slot.name = std::move(name);
    slot.role = Component::kRole;
    slot.component = Component::kName;
    slot.slot_id = slot_id;
    for (const Port& port : Component::kPorts) slot.storage.emplace(port.name, port.type);
    if constexpr (requires { Component::kDependencies; }) {
      for (const Dependency& on : Component::kDependencies) slot.depends.emplace(on.slot, on.role);
    }
    return AddSlot(slot);
  }

 private:
  friend struct core::BindingsState;
  template <typename Change>
  Bindings& Edit(const Change& change);

  std::shared_ptr<core::BindingsState> state_;  // Copied before a change if it is shared.
  bool out_of_memory_ = false;
};

}  // namespace bbc
