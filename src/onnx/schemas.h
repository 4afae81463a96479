#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/schema.h"

// The ops that ONNX defines. The default domain is the empty string.
namespace bbc::core {

// "1.22.0"
std::string_view OnnxVersion();
int NewestIrVersion();
// Nothing for a domain that ONNX does not define.
std::optional<int> NewestOpset(std::string_view domain = "");

struct StandardOp {
  std::string_view domain;
  std::string_view name;
  std::vector<int> versions;  // The opsets at which it arrived or changed, in rising order.
};
// Sorted by domain and name.
std::vector<StandardOp> StandardOps();

// The newest version at or below `opset`, or null. It lives as long as the process.
const Schema* FindSchema(std::string_view domain, std::string_view name, int opset);
// The opset at which the op arrived, or 0.
int FirstOpsetOf(std::string_view domain, std::string_view name);

}  // namespace bbc::core
