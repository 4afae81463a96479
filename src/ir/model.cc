#include "ir/model.h"

#include <algorithm>

namespace bbc::core {

std::optional<std::string_view> FindMetadata(Metadata metadata, std::string_view key) {
  const auto found = std::ranges::find(metadata, key, &MetadataEntry::key);
  return found == metadata.end() ? std::nullopt : std::optional(found->value);
}

const Attribute* FindAttribute(std::span<const Attribute> attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

}  // namespace bbc::core
