#include "onnx/emitter/type_writer.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "onnx/format/declared_type.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

constexpr std::string_view kOpaqueDomain = "ai.bytesandbrains";

// Appends the fields of `old` that bbc has not written anew.
void KeepOtherFields(std::string& out, std::string_view old,
                     std::initializer_list<std::uint32_t> written) {
  for (FieldReader field(old); field.Next();) {
    if (std::ranges::find(written, field.tag()) == written.end()) out += field.encoded();
  }
}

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
    KeepOtherFields(dim, old_dims[axis], {tags::kDimSize, tags::kDimName});
    PutBytes(encoded, tags::kShapeDim, dim);
  }
  KeepOtherFields(encoded, old_shape, {tags::kShapeDim});
  return encoded;
}

std::uint32_t KindTagOf(Container container) {
  switch (container) {
    case Container::kSequence:
      return tags::kTypeSequence;
    case Container::kOptional:
      return tags::kTypeOptional;
    case Container::kMap:
      return tags::kTypeMap;
    case Container::kSparse:
      return tags::kTypeSparse;
    case Container::kNone:
      break;
  }
  return tags::kTypeTensor;
}

// A TypeProto, from the member of its `oneof`. An empty `denotation` leaves the old one.
std::string CompleteType(std::string kind, std::string_view denotation, std::string_view old_type) {
  if (!denotation.empty()) PutBytes(kind, tags::kTypeDenotation, denotation);
  for (FieldReader field(old_type); field.Next();) {
    const bool replaced = !denotation.empty() && field.tag() == tags::kTypeDenotation;
    if (!IsKindTag(field.tag()) && !replaced) kind += field.encoded();
  }
  return kind;
}

// The member of TypeProto's `oneof`, around the element type and shape in `tensor`.
std::string EncodeKind(Form form, std::string_view tensor, std::string_view old_type) {
  const std::uint32_t tag = KindTagOf(form.outermost());
  const auto [old_tag, old_payload] = ChosenKind(old_type);
  const std::string_view old = old_tag == tag ? old_payload : std::string_view();
  std::string payload;
  const auto put_item = [&](std::uint32_t item_tag) {
    const std::string_view item = FindField(old, item_tag);
    PutBytes(payload, item_tag, CompleteType(EncodeKind(form.Inner(), tensor, item), "", item));
  };
  if (tag == tags::kTypeTensor || tag == tags::kTypeSparse) {
    payload = tensor;
    KeepOtherFields(payload, old, {tags::kTensorTypeElement, tags::kTensorTypeShape});
  } else if (tag == tags::kTypeMap) {
    PutInteger(payload, tags::kMapKey, static_cast<std::uint64_t>(form.map_key()));
    put_item(tags::kMapValue);
    KeepOtherFields(payload, old, {tags::kMapKey, tags::kMapValue});
  } else {
    put_item(tags::kContainerItem);
    KeepOtherFields(payload, old, {tags::kContainerItem});
  }
  return BytesField(tag, payload);
}

// The element type in which the model holds a value of a type that ONNX does not have, if any.
ElementType CarrierOf(const Model& model, const Fact& fact, const DecodedType& declared) {
  if (model.is_recording()) return ElementType::kUndefined;  // The recorder's f32 is a placeholder.
  return fact.stored ? model.tensors[fact.stored].element : declared.type.element;
}

}  // namespace

TypeWriter::TypeWriter(const Emission& emission)
    : emission_(emission), denoted_(emission.model.values.size(), emission.model.is_recording()) {
  for (const ValueId value : emission.stamps.denoted) denoted_[value] = true;
}

bool TypeWriter::Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old) {
  const std::string_view type = TypeOf(value, old.empty() ? old : DecodeValueInfo(old).type);
  if (type.empty()) {
    if (!old.empty()) PutBytes(out, tag, old);
    return false;
  }
  entry_.clear();
  PutBytes(entry_, tags::kValueInfoName, emission_.model.values[value].name);
  PutBytes(entry_, tags::kValueInfoType, type);
  KeepOtherFields(entry_, old, {tags::kValueInfoName, tags::kValueInfoType});
  PutBytes(out, tag, entry_);
  return true;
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
  const bool is_custom = element == ElementType::kUndefined && !node.abstract;
  const bool denoted = denoted_[value] || is_custom;
  if (!denoted && (node.abstract || !fact.form.known())) return {};

  const DecodedType old = DecodeType(old_type);
  std::string type;
  const ElementType carrier =
      is_custom ? CarrierOf(emission_.model, fact, old) : ElementType::kUndefined;
  if (is_tensor || carrier != ElementType::kUndefined) {
    std::string tensor;
    PutInteger(tensor, tags::kTensorTypeElement,
               static_cast<std::uint64_t>(is_custom ? carrier : element));
    if (fact.shape.ranked()) {
      PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(fact.shape, old.encoded_shape));
    } else if (old.dims && !emission_.model.is_recording()) {
      // ONNX's checker wants a rank on outputs. The declared sizes are not ours to vouch for.
      const Shape rank = Shape::OfRank(static_cast<int>(old.dims->size()));
      PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(rank, old.encoded_shape));
    }
    type = EncodeKind(fact.form, tensor, old_type);
  } else {
    type = BytesField(tags::kTypeOpaque, BytesField(tags::kOpaqueDomain, kOpaqueDomain) +
                                             BytesField(tags::kOpaqueName, node.denotation));
  }
  return CompleteType(std::move(type), denoted ? std::string_view(node.denotation) : "", old_type);
}

}  // namespace bbc::core
