#include "onnx/loader/loading.h"

#include "absl/container/inlined_vector.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"

namespace bbc::core {

Metadata ReadMetadata(Loading& loading, std::span<const std::string_view> entries, FaultSite site) {
  absl::InlinedVector<MetadataEntry, 8> decoded;
  for (const std::string_view encoded : entries) {
    MetadataEntry& entry = decoded.emplace_back();
    for (FieldReader field(encoded); field.Next();) {
      if (field.tag() == tags::kEntryKey) entry.key = field.bytes();
      if (field.tag() == tags::kEntryValue) entry.value = field.bytes();
    }
  }
  const std::span<MetadataEntry> kept = loading.source.Keep(decoded);
  if (const auto key = RepeatedName(kept, &MetadataEntry::key)) {
    loading.faults.Add(checks::kDuplicateMetadata, site, *key, [&] {
      return FaultText{fmt::format("the metadata key `{}` appears more than once", *key),
                       "keep one entry: readers differ in which they take"};
    });
  }
  return kept;
}

}  // namespace bbc::core
