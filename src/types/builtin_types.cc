#include "types/builtin_types.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace bbc::core {
namespace {

// The bytesandbrains dialect numbers these by hand, from 0x0101 and from 0x0201.
constexpr std::array kDialectTensors = {
    ElementType::kF32,  ElementType::kF64,  ElementType::kF16, ElementType::kU8,  ElementType::kI32,
    ElementType::kBool, ElementType::kBF16, ElementType::kI8,  ElementType::kI16, ElementType::kI64,
    ElementType::kU16,  ElementType::kU32,  ElementType::kU64};
constexpr std::array kScalars = {ElementType::kF32, ElementType::kF64, ElementType::kF16,
                                 ElementType::kU8,  ElementType::kI32, ElementType::kU64};

std::uint64_t TensorWireHash(ElementType element) {
  const auto* const listed = std::ranges::find(kDialectTensors, element);
  // Ours are kept well clear of the dialect's, so that it can grow.
  return listed == kDialectTensors.end() ? 0x0180 + static_cast<std::uint64_t>(element)
                                         : 0x0101 + (listed - kDialectTensors.begin());
}

TypeNode Leaf(std::string id, std::string parent, std::string_view ffi_stem, std::uint64_t hash,
              std::string denotation) {
  return {.id = std::move(id),
          .parent = std::move(parent),
          .ffi_name = absl::StrCat("bb_", ffi_stem, "_t"),
          .wire_hash = hash,
          .denotation = std::move(denotation)};
}

}  // namespace

std::vector<TypeNode> BuiltinTypes() {
  std::vector<TypeNode> nodes = {{.id = "any", .abstract = true}};
  for (int code = 1; code <= kLastElementType; ++code) {
    const auto element = static_cast<ElementType>(code);
    const std::string id = absl::StrCat("tensor.", NameOf(element));
    nodes.push_back(Leaf(id, "tensor", absl::StrCat("tensor_", NameOf(element)),
                         TensorWireHash(element), "ai.bytesandbrains." + id));
  }
  nodes.push_back({.id = "tensor", .parent = "any", .abstract = true});
  nodes.push_back({.id = "scalar", .parent = "any", .abstract = true});
  std::uint64_t scalar_hash = 0x0201;
  for (const ElementType element : kScalars) {
    const std::string_view name = NameOf(element);
    nodes.push_back(Leaf(absl::StrCat("scalar.", name), "scalar", name, scalar_hash++,
                         absl::StrCat("bb.", name)));
  }
  const auto add = [&](const char* id, std::uint64_t hash, const char* denotation) {
    nodes.push_back(Leaf(id, "any", id, hash, denotation));
  };
  add("peer_id", 0x0010, "bb.peer_id");
  add("peer_id_vec", 0x0012, "bb.peer_id_vec");
  add("trigger", 0x000A, "bb.trigger");
  add("bytes", 0x000B, "ai.bytesandbrains.opaque");
  add("wire_req_id", 0x0011, "bb.wire_req_id");
  add("multiaddress", 0x0301, "ai.bytesandbrains.multiaddress");
  add("address_vec", 0x0303, "ai.bytesandbrains.address_vec");
  add("composite", 0x0302, "ai.bytesandbrains.composite");
  add("search_hits", 0x0380, "bb.search_hits");
  return nodes;
}

}  // namespace bbc::core
