#include "onnx/format/declared_type.h"

#include <cstdint>
#include <ranges>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "onnx/format/tags.h"

namespace bbc::core {
namespace {

// More than a Form holds.
constexpr std::size_t kDeepestContainer = 8;

DeclaredDim DecodeDim(std::string_view encoded) {
  DeclaredDim dim;
  for (FieldReader field(encoded); field.Next();) {
    if (field.tag() == tags::kDimSize) dim = {.size = field.integer()};
    if (field.tag() == tags::kDimName) dim = {.name = field.bytes()};
  }
  return dim;
}

// Both a tensor type and a map start with an element type.
ElementType LeadingElementType(std::string_view encoded) {
  std::int64_t code = 0;
  for (FieldReader field(encoded); field.Next();) {
    if (field.tag() == tags::kTensorTypeElement) code = field.int32();
  }
  return ElementTypeFromCode(code).value_or(ElementType::kUndefined);
}

void DecodeTensorType(std::string_view encoded, DecodedType& decoded) {
  decoded.type.form = Form();
  decoded.type.element = LeadingElementType(encoded);
  for (FieldReader field(encoded); field.Next();) {
    if (field.tag() != tags::kTensorTypeShape) continue;
    decoded.encoded_shape = field.bytes();
    std::vector<DeclaredDim>& dims = decoded.dims.emplace();
    for (FieldReader dim(field.bytes()); dim.Next();) {
      if (dim.tag() == tags::kShapeDim) dims.push_back(DecodeDim(dim.bytes()));
    }
  }
}

}  // namespace

bool IsKindTag(std::uint32_t tag) {
  return tag == tags::kTypeTensor || tag == tags::kTypeSequence || tag == tags::kTypeMap ||
         tag == tags::kTypeOpaque || tag == tags::kTypeSparse || tag == tags::kTypeOptional;
}

std::pair<std::uint32_t, std::string_view> ChosenKind(std::string_view encoded) {
  std::pair<std::uint32_t, std::string_view> chosen;
  for (FieldReader field(encoded); field.Next();) {
    if (IsKindTag(field.tag())) chosen = {field.tag(), field.bytes()};
  }
  return chosen;
}

DecodedType DecodeType(std::string_view encoded) {
  DecodedType decoded;
  decoded.type.denotation = FindField(encoded, tags::kTypeDenotation);
  absl::InlinedVector<std::pair<Container, ElementType>, kDeepestContainer> containers;
  while (!encoded.empty() && containers.size() < kDeepestContainer) {
    const auto [tag, kind] = ChosenKind(std::exchange(encoded, {}));
    if (tag == tags::kTypeSequence || tag == tags::kTypeOptional) {
      containers.emplace_back(
          tag == tags::kTypeSequence ? Container::kSequence : Container::kOptional,
          ElementType::kUndefined);
      encoded = FindField(kind, tags::kContainerItem);
    } else if (tag == tags::kTypeMap) {
      containers.emplace_back(Container::kMap, LeadingElementType(kind));
      encoded = FindField(kind, tags::kMapValue);
    } else if (tag == tags::kTypeOpaque) {
      decoded.type.form = Form();
      decoded.type.opaque = true;
    } else if (tag == tags::kTypeTensor || tag == tags::kTypeSparse) {
      DecodeTensorType(kind, decoded);
      if (tag == tags::kTypeSparse) containers.emplace_back(Container::kSparse, ElementType{});
    }
  }
  if (!decoded.type.form.known()) return decoded;
  for (const auto& [container, key] : std::views::reverse(containers)) {
    decoded.type.form = decoded.type.form.Inside(container, key);
  }
  return decoded;
}

}  // namespace bbc::core
