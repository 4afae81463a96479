#include "onnx/emitter/type_writer.h"

#include <cstdint>
#include <optional>
#include <vector>

#include "onnx/format/declared_type.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

constexpr std::string_view kOpaqueDomain = "ai.bytesandbrains";

std::string EncodeShape(const Shape& shape, std::string_view old_shape) {
  std::vector<std::string_view> old_dims;
  for (FieldReader field(old_shape); field.Next();) {
    if (field.tag() == tags::kShapeDim) old_dims.push_back(field.bytes());
  }
  if (std::ssize(old_dims) != shape.rank()) old_dims.assign(shape.rank(), {});
  std::string encoded;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    std::string dim;
    if (const std::optional<std::int64_t> size = shape[axis].constant()) {
      PutInteger(dim, tags::kDimSize, *size);
    } else if (shape[axis].known()) {
      PutBytes(dim, tags::kDimName, ToString(shape[axis]));
    }
    for (FieldReader field(old_dims[axis]); field.Next();) {
      if (field.tag() != tags::kDimSize && field.tag() != tags::kDimName) dim += field.encoded();
    }
    PutBytes(encoded, tags::kShapeDim, dim);
  }
  return encoded;
}

// The member of TypeProto's `oneof`, around the payload of a tensor type.
std::string EncodeContainers(Form form, std::string_view tensor) {
  const Container container = form.outermost();
  if (container == Container::kNone) return BytesField(tags::kTypeTensor, tensor);
  if (container == Container::kSparse) return BytesField(tags::kTypeSparse, tensor);
  const std::string inner = EncodeContainers(form.Inner(), tensor);
  if (container == Container::kMap) {
    std::string map;
    PutInteger(map, tags::kMapKey, static_cast<std::uint64_t>(form.map_key()));
    PutBytes(map, tags::kMapValue, inner);
    return BytesField(tags::kTypeMap, map);
  }
  return BytesField(container == Container::kSequence ? tags::kTypeSequence : tags::kTypeOptional,
                    BytesField(tags::kContainerItem, inner));
}

bool IsKindTag(std::uint32_t tag) {
  return tag == tags::kTypeTensor || tag == tags::kTypeSequence || tag == tags::kTypeMap ||
         tag == tags::kTypeOpaque || tag == tags::kTypeSparse || tag == tags::kTypeOptional;
}

}  // namespace

TypeWriter::TypeWriter(const Emission& emission)
    : emission_(emission), denoted_(emission.model.values.size(), emission.model.is_recording()) {
  for (const ValueId value : emission.stamps.denoted) denoted_[value] = true;
}

void TypeWriter::Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old) {
  const std::string_view type = TypeOf(value, old.empty() ? old : DecodeValueInfo(old).type);
  if (type.empty()) {
    if (!old.empty()) PutBytes(out, tag, old);
    return;
  }
  entry_.clear();
  PutBytes(entry_, tags::kValueInfoName, emission_.model.values[value].name);
  PutBytes(entry_, tags::kValueInfoType, type);
  for (FieldReader field(old); field.Next();) {
    if (field.tag() != tags::kValueInfoName && field.tag() != tags::kValueInfoType) {
      entry_ += field.encoded();
    }
  }
  PutBytes(out, tag, entry_);
}

std::string_view TypeWriter::TypeOf(ValueId value, std::string_view old_type) {
  const SolvedValue& solved = emission_.solution.values[value];
  if (solved.unreached || solved.poisoned || solved.fact == nullptr) return {};
  const auto [entry, is_new] =
      types_.try_emplace({solved.type, solved.fact, denoted_[value], old_type});
  if (is_new) entry->second = Encode(value, old_type);
  return entry->second;
}

std::string TypeWriter::Encode(ValueId value, std::string_view old_type) const {
  const SolvedValue& solved = emission_.solution.values[value];
  const Lattice& lattice = emission_.lattice;
  const TypeNode& node = lattice[solved.type];
  const Fact& fact = *solved.fact;
  const ElementType element = ElementOf(solved.type);
  const bool is_tensor = lattice.IsSubtype(solved.type, lattice.Find("tensor"));
  // Only a denotation can name a type that ONNX does not have.
  const bool denoted = denoted_[value] || (element == ElementType::kUndefined && !node.abstract);
  if (!denoted && (node.abstract || !fact.form.known())) return {};

  const DecodedType old = DecodeType(old_type);
  std::string type;
  if (is_tensor) {
    std::string tensor;
    const bool keeps_carrier = element == ElementType::kUndefined && !node.abstract;
    PutInteger(tensor, tags::kTensorTypeElement,
               static_cast<std::uint64_t>(keeps_carrier ? old.type.element : element));
    if (fact.shape.ranked()) {
      PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(fact.shape, old.encoded_shape));
    } else if (old.dims && !emission_.model.is_recording()) {
      // ONNX's checker wants a rank on outputs. The declared sizes are not ours to vouch for.
      const Shape rank = Shape::OfRank(static_cast<int>(old.dims->size()));
      PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(rank, old.encoded_shape));
    }
    type = EncodeContainers(fact.form, tensor);
  } else {
    type = BytesField(tags::kTypeOpaque, BytesField(tags::kOpaqueDomain, kOpaqueDomain) +
                                             BytesField(tags::kOpaqueName, node.denotation));
  }
  if (denoted) PutBytes(type, tags::kTypeDenotation, node.denotation);
  for (FieldReader field(old_type); field.Next();) {
    if (IsKindTag(field.tag()) || (denoted && field.tag() == tags::kTypeDenotation)) continue;
    type += field.encoded();
  }
  return type;
}

}  // namespace bbc::core
