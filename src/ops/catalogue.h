#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ops/release.h"
#include "ops/schema.h"

// The ops that ONNX and ONNX Runtime define. The default domain is the empty string.
namespace bbc::core {

// "1.24.0"
std::string_view OnnxVersion();
int NewestIrVersion();
// Nothing for a domain that ONNX does not define.
std::optional<int> NewestOpset(std::string_view domain = "");

// ONNX's newest version of the op at or below `opset`. It is built anew, so keep it.
std::optional<Schema> FindSchema(std::string_view domain, std::string_view name, int opset);
// The same among a release's schemas: its own ops, and ONNX's as it knows them.
std::optional<Schema> FindSchema(Release release, std::string_view domain, std::string_view name,
                                 int opset);
// The opset at which the op arrived in ONNX, or 0.
int FirstOpsetOf(std::string_view domain, std::string_view name);

struct CatalogueOp {
  std::string_view domain;
  std::string_view name;
  std::vector<int> versions;  // The opsets at which it arrived or changed, in rising order.
};
// ONNX's ops, and the ops that only the newest release has. Each domain's are sorted by name.
std::vector<CatalogueOp> StandardOps();
std::vector<CatalogueOp> RuntimeOps();

}  // namespace bbc::core
