#include "onnx/emitter/type_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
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

// The element type and the shape.
std::string EncodeTensorType(const Declaration& declaration, std::string_view old_type) {
  const DecodedType old = DecodeType(old_type);
  std::string tensor;
  PutInteger(tensor, tags::kTensorTypeElement, static_cast<std::uint64_t>(declaration.element));
  const auto put_shape = [&](std::span<const PlannedDim> dims) {
    PutBytes(tensor, tags::kTensorTypeShape, EncodeShape(dims, old.encoded_shape));
  };
  if (declaration.shape_from == ShapeFrom::kDims) put_shape(declaration.dims);
  if (declaration.shape_from == ShapeFrom::kSourceRank && old.dims) {
    put_shape(std::vector<PlannedDim>(old.dims->size()));
  }
  return tensor;
}

std::string EncodeType(const Declaration& declaration, std::string_view old_type) {
  std::string kind =
      declaration.opaque_domain.empty()
          ? EncodeKind(declaration.form, EncodeTensorType(declaration, old_type), old_type)
          : BytesField(tags::kTypeOpaque,
                       BytesField(tags::kOpaqueDomain, declaration.opaque_domain) +
                           BytesField(tags::kOpaqueName, declaration.denotation));
  return CompleteType(std::move(kind), declaration.denotation, old_type);
}

}  // namespace

bool TypeWriter::Write(std::string& out, std::uint32_t tag, ValueId value, std::string_view old) {
  const DeclarationId declared = plan_.declared[value];
  if (!declared) {
    if (!old.empty()) PutBytes(out, tag, old);
    return false;
  }
  const std::string_view old_type = old.empty() ? old : DecodeValueInfo(old).type;
  const auto [type, is_new] = types_.try_emplace({declared, old_type});
  if (is_new) type->second = EncodeType(plan_.declarations[declared], old_type);
  entry_.clear();
  PutBytes(entry_, tags::kValueInfoName, model_.values[value].name);
  PutBytes(entry_, tags::kValueInfoType, type->second);
  KeepOtherFields(entry_, old, {tags::kValueInfoName, tags::kValueInfoType});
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
