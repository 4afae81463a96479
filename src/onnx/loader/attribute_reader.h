#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "onnx/loader/loading.h"
#include "onnx/loader/tensor_reader.h"
#include "onnx/loader/type_table.h"

namespace bbc::core {

// The node, or the function with defaults, whose attributes are read.
struct AttributeOwner {
  FaultSite site;
  bool in_function = false;
  bool may_lack_data = false;
};

struct AttributeList {
  std::span<Attribute> attributes;  // Their subgraphs are not read yet.
  bool has_subgraphs = false;
  bool has_tensor_lists = false;
  bool valid = true;
};

class AttributeReader {
 public:
  AttributeReader(Loading& loading, TensorReader& tensors, TypeTable& types)
      : loading_(loading), tensors_(tensors), types_(types) {}

  AttributeList Read(std::span<const std::string_view> encoded, const AttributeOwner& owner);

 private:
  // Each returns whether all was well.
  bool ReadOne(Attribute& attribute, const AttributeOwner& owner);
  bool ReadMessages(Attribute& attribute, const AttributeOwner& owner);
  bool Refuse(std::string_view name, const AttributeOwner& owner, std::string_view problem,
              std::string_view help);

  void ReadNumbersAndStrings(Attribute& attribute);

  Loading& loading_;
  TensorReader& tensors_;
  TypeTable& types_;
  // Reused from one attribute to the next.
  std::vector<Attribute> attributes_;
  std::vector<std::int64_t> ints_;
  std::vector<float> floats_;
  std::vector<std::string_view> strings_;
};

// The field of AttributeProto that holds a value of this kind; 0 if bbc reads none.
std::uint32_t ValueTagOf(AttributeKind kind);

}  // namespace bbc::core
