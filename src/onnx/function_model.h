#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/model.h"

namespace bbc::core {

struct CallOperand {
  ElementType element = ElementType::kUndefined;      // kUndefined: it is left out.
  std::optional<std::vector<std::string>> dims;       // Each a number or a name.
  std::optional<std::vector<std::int64_t>> integers;  // Of an i64 constant.
};

struct FunctionCall {
  std::vector<CallOperand> operands;
  std::vector<std::pair<std::string_view, const Attribute*>> attributes;
  int results = 0;
};

// A ModelProto whose graph is one call of `function`, which is in ONNX text, and gives its results.
// Nothing if the text cannot be read.
std::optional<std::string> ModelThatCalls(std::string_view function, const FunctionCall& call);

}  // namespace bbc::core
