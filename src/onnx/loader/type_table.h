#pragma once

#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "onnx/loader/loading.h"

namespace bbc::core {

// Decodes each distinct TypeProto once.
class TypeTable {
 public:
  explicit TypeTable(Loading& loading) : loading_(loading) {}

  // Null for an empty message. A shape past the rank limit is reported and left out.
  const DeclaredType* Intern(std::string_view encoded, FaultSite site);

 private:
  Loading& loading_;
  absl::flat_hash_map<std::string_view, const DeclaredType*> types_;
};

}  // namespace bbc::core
