#include "onnx/loader/attribute_reader.h"

#include <array>
#include <cstring>
#include <string>

#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"

namespace bbc::core {
namespace {

void AppendFloats(std::string_view run, std::vector<float>& floats) {
  if (run.empty()) return;
  const std::size_t before = floats.size();
  floats.resize(before + (run.size() / sizeof(float)));
  std::memcpy(&floats[before], run.data(), run.size());
}

// A single value that is left out is 0 or empty; of several, the last counts.
template <typename Item>
void KeepOnlyLast(std::vector<Item>& items) {
  items.assign(1, items.empty() ? Item() : Item(items.back()));
}

bool IsPlainData(AttributeKind kind) {
  return kind == AttributeKind::kInt || kind == AttributeKind::kInts ||
         kind == AttributeKind::kFloat || kind == AttributeKind::kFloats ||
         kind == AttributeKind::kString || kind == AttributeKind::kStrings;
}

bool IsSingleMessage(AttributeKind kind) {
  return kind == AttributeKind::kTensor || kind == AttributeKind::kSparseTensor ||
         kind == AttributeKind::kGraph || kind == AttributeKind::kType;
}

}  // namespace

std::uint32_t ValueTagOf(AttributeKind kind) {
  constexpr std::array<std::uint32_t, 15> kByKind = {0,
                                                     tags::kAttributeFloat,
                                                     tags::kAttributeInt,
                                                     tags::kAttributeString,
                                                     tags::kAttributeTensor,
                                                     tags::kAttributeGraph,
                                                     tags::kAttributeFloats,
                                                     tags::kAttributeInts,
                                                     tags::kAttributeStrings,
                                                     tags::kAttributeTensors,
                                                     tags::kAttributeGraphs,
                                                     tags::kAttributeSparseTensor,
                                                     tags::kAttributeSparseTensors,
                                                     tags::kAttributeType,
                                                     0};
  return kByKind[static_cast<std::size_t>(kind)];
}

AttributeList AttributeReader::Read(std::span<const std::string_view> encoded,
                                    const AttributeOwner& owner) {
  AttributeList list;
  attributes_.clear();
  for (const std::string_view message : encoded) {
    Attribute& attribute = attributes_.emplace_back();
    attribute.encoded = message;
    list.valid &= ReadOne(attribute, owner);
    list.has_subgraphs |=
        attribute.kind == AttributeKind::kGraph || attribute.kind == AttributeKind::kGraphs;
    list.has_tensor_lists |= attribute.kind == AttributeKind::kTensors ||
                             attribute.kind == AttributeKind::kSparseTensors;
  }
  list.attributes = loading_.source.Keep(attributes_);
  if (const auto name = RepeatedName(list.attributes, &Attribute::name)) {
    list.valid = Refuse(*name, owner, "appears more than once", "keep one of them");
  }
  return list;
}

bool AttributeReader::ReadOne(Attribute& attribute, const AttributeOwner& owner) {
  std::int64_t kind = 0;
  for (FieldReader field(attribute.encoded); field.Next();) {
    if (field.tag() == tags::kAttributeName) attribute.name = field.bytes();
    // Protobuf passes over a value that the enum does not have.
    if (field.tag() == tags::kAttributeKind && field.int32() >= 0 &&
        field.int32() <= static_cast<int>(AttributeKind::kTypes)) {
      kind = field.int32();
    }
    // Outside a function, runtimes pass over a reference.
    if (field.tag() == tags::kAttributeReference && owner.in_function) {
      attribute.reference = field.bytes();
    }
  }
  const bool has_kind = kind > 0;
  if (has_kind) attribute.kind = static_cast<AttributeKind>(kind);
  if (!attribute.reference.empty()) return true;
  if (!has_kind) {
    return Refuse(attribute.name, owner, "does not say which type it has",
                  "set its `type` field, as onnx.helper.make_attribute does");
  }
  if (!IsPlainData(attribute.kind)) return ReadMessages(attribute, owner);
  ReadNumbersAndStrings(attribute);
  return true;
}

void AttributeReader::ReadNumbersAndStrings(Attribute& attribute) {
  const std::uint32_t tag = ValueTagOf(attribute.kind);
  const bool is_int = tag == tags::kAttributeInt || tag == tags::kAttributeInts;
  const bool is_float = tag == tags::kAttributeFloat || tag == tags::kAttributeFloats;
  const bool is_list = tag == tags::kAttributeInts || tag == tags::kAttributeFloats;
  ints_.clear();
  floats_.clear();
  strings_.clear();
  for (FieldReader field(attribute.encoded); field.Next();) {
    if (is_list ? !IsEntryOf(tag, field.tag()) : field.tag() != tag) continue;
    if (is_int) {
      AppendVarints(field.bytes(), ints_);
    } else if (is_float) {
      AppendFloats(field.bytes(), floats_);
    } else {
      strings_.push_back(field.bytes());
    }
  }
  if (tag == tags::kAttributeInt) KeepOnlyLast(ints_);
  if (tag == tags::kAttributeFloat) KeepOnlyLast(floats_);
  if (tag == tags::kAttributeString) KeepOnlyLast(strings_);
  attribute.ints = loading_.source.Keep(ints_);
  attribute.floats = loading_.source.Keep(floats_);
  attribute.strings = loading_.source.Keep(strings_);
}

bool AttributeReader::ReadMessages(Attribute& attribute, const AttributeOwner& owner) {
  const std::uint32_t tag = ValueTagOf(attribute.kind);
  const bool single = IsSingleMessage(attribute.kind);
  const bool dense = tag == tags::kAttributeTensor || tag == tags::kAttributeTensors;
  const bool sparse = tag == tags::kAttributeSparseTensor || tag == tags::kAttributeSparseTensors;
  const TensorUse use{
      .site = owner.site, .attribute = attribute.name, .may_lack_data = owner.may_lack_data};
  bool found = false;
  bool valid = true;
  for (FieldReader field(attribute.encoded); field.Next();) {
    if (field.tag() != tag) continue;
    found = true;
    if (tag == tags::kAttributeType) {
      attribute.type = types_.Intern(field.bytes(), owner.site);
      found = attribute.type != nullptr;
    } else if (dense || sparse) {
      const CheckedTensor tensor =
          dense ? tensors_.ReadDense(field.bytes(), use) : tensors_.ReadSparse(field.bytes(), use);
      if (single) attribute.tensor = tensor.id;
      valid &= tensor.valid;
    }
  }
  if (found || !single) return valid;
  return Refuse(attribute.name, owner, "has no value of the type that it states",
                "set the value, as onnx.helper.make_attribute does");
}

bool AttributeReader::Refuse(std::string_view name, const AttributeOwner& owner,
                             std::string_view problem, std::string_view help) {
  const std::string message = fmt::format("the attribute `{}` {}", name, problem);
  loading_.faults.Add(checks::kMalformedNode, owner.site, message,
                      [&] { return FaultText{message, std::string(help)}; });
  return false;
}

}  // namespace bbc::core
