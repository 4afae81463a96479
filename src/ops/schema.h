#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "types/form.h"
#include "types/type_set.h"

namespace bbc::core {

// Numbered as ONNX's AttributeProto.AttributeType.
enum class AttributeKind : std::uint8_t {
  kUndefined,
  kFloat,
  kInt,
  kString,
  kTensor,
  kGraph,
  kFloats,
  kInts,
  kStrings,
  kTensors,
  kGraphs,
  kSparseTensor,
  kSparseTensors,
  kType,
  kTypes,
};

struct AllowedTypes {
  TypeSet types;            // Innermost types, over all of `forms`.
  std::vector<Form> forms;  // Without repeats.
};

struct PortSchema {
  std::string_view name;
  TypeSet types;            // Innermost types, over all of `forms`.
  std::vector<Form> forms;  // Without repeats.
  int variable = -1;        // Ports with one number have one type. -1: shared with no other value.
  std::string_view variable_name;  // By which kernels know it; empty if it has none.
  bool optional = false;
  bool variadic = false;  // Last port only: it stands for all remaining values.
};

struct AttributeSchema {
  std::string_view name;
  AttributeKind kind = AttributeKind::kUndefined;
  bool required = false;
};

// What ONNX, or ONNX Runtime, says of one version of an op. Its names live as long as the process.
struct Schema {
  int since_version = 0;
  bool standard = false;  // ONNX has the op at this opset.
  bool deprecated = false;
  bool has_function = false;  // A runtime with no kernel for it may inline a function instead.
  std::vector<PortSchema> inputs;
  std::vector<PortSchema> outputs;
  int min_inputs = 0;
  int max_inputs = 0;
  int min_outputs = 0;
  int max_outputs = 0;
  std::vector<AttributeSchema> attributes;
  bool any_attributes = false;  // Attributes that are not listed are accepted too.
};

}  // namespace bbc::core
