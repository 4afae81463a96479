#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "onnx/loader/op_table.h"

// The direct fields of the large messages, sorted by kind and still encoded.
namespace bbc::core {

using EncodedList = std::vector<std::string_view>;

struct ModelOutline {
  std::int64_t ir_version = 0;
  std::optional<std::string_view> graph;
  EncodedList imports;
  EncodedList metadata;
  EncodedList functions;
  EncodedList training;
};

// A GraphProto or a FunctionProto.
struct GraphOutline {
  std::string_view encoded;
  bool is_function = false;
  OpName name;
  EncodedList inputs;  // ValueInfoProtos; in a function, names.
  EncodedList outputs;
  EncodedList value_infos;
  EncodedList nodes;
  EncodedList weights;
  EncodedList sparse_weights;
  EncodedList quantizations;
  EncodedList metadata;
  EncodedList imports;
  EncodedList attribute_defaults;

  std::size_t ExpectedValues() const { return inputs.size() + weights.size() + nodes.size(); }
};

ModelOutline OutlineModel(std::string_view encoded);
GraphOutline OutlineGraph(std::string_view encoded);
GraphOutline OutlineFunction(std::string_view encoded);

}  // namespace bbc::core
