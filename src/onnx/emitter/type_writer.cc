#include "onnx/emitter/type_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "onnx/format/declared_type.h"
#include "onnx/format/field_writer.h"
#include "onnx/format/tags.h"
#include "onnx/format/value_info.h"

namespace bbc::core {
namespace {

// Appends the fields of `old` that bbc has not written anew.
void KeepOtherFields(std::string& out, std::string_view old,
                     std::initializer_list<std::uint32_t> written) {
  for (FieldReader field(old); field.Next();) {
    if (std::ranges::find(written, field.tag()) == written.end()) out += field.encoded();
  }
}

std::string EncodeShape(std::span<const PlannedDim> dims, std::string_view old_shape) {
  std::vector<std::string_view> old_dims;
  for (FieldReader field(old_shape); field.Next();) {
    if (field.tag() == tags::kShapeDim) old_dims.push_back(field.bytes());
  }
  if (old_dims.size() != dims.size()) old_dims.assign(dims.size(), {});
  std::string encoded;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    const auto& [size, name] = dims[axis];
    std::string dim;
    if (size) PutInteger(dim, tags::kDimSize, *size);
    if (!name.empty()) PutBytes(dim, tags::kDimName, name);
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

using PlannedShape = std::optional<std::vector<PlannedDim>>;

PlannedShape ShapeToWrite(const Declaration& declaration, const DecodedType& old) {
  const ShapeFrom from = declaration.shape_from;
  if (from == ShapeFrom::kDims) return declaration.dims;
  if (from == ShapeFrom::kNowhere || !old.dims) return std::nullopt;
  std::vector<PlannedDim> dims = declaration.dims;
  const bool same_rank = dims.size() == old.dims->size();
  if (from == ShapeFrom::kSourceRank || (from == ShapeFrom::kDimsInSource && !same_rank)) {
    return std::vector<PlannedDim>(old.dims->size());
  }
  for (std::size_t axis = 0; same_rank && axis < dims.size(); ++axis) {
    const DeclaredDim stated = (*old.dims)[axis];
    const PlannedDim source{stated.size, std::string(stated.name)};
    if (from == ShapeFrom::kDimsInSource && dims[axis] != source) dims[axis] = {};
    if (from == ShapeFrom::kDimsLeavingOpen && dims[axis].size && source.size.value_or(-1) < 0) {
      dims[axis] = source;
    }
  }
  return dims;
}

}  // namespace

TypeWriter::Encoded TypeWriter::Encode(const Declaration& declaration, std::string_view old_type) {
  Encoded encoded;
  std::string kind;
  if (declaration.opaque_domain.empty()) {
    const DecodedType old = DecodeType(old_type);
    const PlannedShape shape = ShapeToWrite(declaration, old);
    std::string tensor;
    PutInteger(tensor, tags::kTensorTypeElement, static_cast<std::uint64_t>(declaration.element));
    if (shape) PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(*shape, old.encoded_shape));
    kind = EncodeKind(declaration.form, tensor, old_type);
    if (!declaration.withheld.empty() && shape != declaration.dims) {
      encoded.withheld = BytesField(tags::kValueInfoMetadata,
                                    BytesField(tags::kEntryKey, kWithheldShapeKey) +
                                        BytesField(tags::kEntryValue, declaration.withheld));
    }
  } else {
    kind =
        BytesField(tags::kTypeOpaque, BytesField(tags::kOpaqueDomain, declaration.opaque_domain) +
                                          BytesField(tags::kOpaqueName, declaration.denotation));
  }
  encoded.type = CompleteType(std::move(kind), declaration.denotation, old_type);
  return encoded;
}

void TypeWriter::WriteFresh(std::string& out, std::uint32_t tag, ValueId value,
                            DeclarationId declared) {
  std::string& fields = fresh_[declared];
  if (fields.empty()) {
    const Encoded encoded = Encode(plan_.declarations[declared], "");
    fields = BytesField(tags::kValueInfoType, encoded.type) + encoded.withheld;
  }
  const std::string_view name = model_.values[value].name;
  PutInteger(out, tag, BytesFieldSize(tags::kValueInfoName, name) + fields.size());
  PutBytes(out, tags::kValueInfoName, name);
  out += fields;
}

bool TypeWriter::Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old) {
  const DeclarationId declared = plan_.declared[value];
  if (!declared) {
    if (!old.empty()) PutBytes(out, tag, old);
    return false;
  }
  if (old.empty()) {
    WriteFresh(out, tag, value, declared);
    return true;
  }
  const std::string_view old_type = DecodeValueInfo(old).type;
  const auto [type, is_new] = types_.try_emplace({declared, old_type});
  if (is_new) type->second = Encode(plan_.declarations[declared], old_type);
  entry_.clear();
  PutBytes(entry_, tags::kValueInfoName, model_.values[value].name);
  PutBytes(entry_, tags::kValueInfoType, type->second.type);
  for (FieldReader field(old); field.Next();) {
    const bool written = field.tag() == tags::kValueInfoName || field.tag() == tags::kValueInfoType;
    if (!written && !IsWithheldShape(field)) entry_ += field.encoded();
  }
  entry_ += type->second.withheld;
  PutBytes(out, tag, entry_);
  return true;
}

bool TypeWriter::WritePort(std::string& out, std::uint32_t tag, GraphId graph, ValueId value,
                           std::string_view old) {
  if (!plan_.kept_ports.contains({graph, value})) return Write(out, tag, value, old);
  PutBytes(out, tag, old);
  return false;
}

}  // namespace bbc::core
