#include "onnx/format/wire_scan.h"

#include <cstdint>

#include "onnx/format/field_reader.h"
#include "onnx/format/messages.h"
#include "onnx/format/tags.h"
#include "onnx/format/tensor_data.h"
#include "onnx/onnx_pb.h"

namespace bbc::core {
namespace {

void CheckPackedRun(FieldLayout::Holds holds, std::string_view run) {
  if (holds == FieldLayout::kVarints) {
    CountVarints(run);
  } else if (run.size() % (holds == FieldLayout::kFloats ? sizeof(float) : sizeof(double)) != 0) {
    throw MalformedField{.start = run.data()};
  }
}

void ScanMessage(Message message, std::string_view encoded, int depth, bool outer_nodes,
                 WireScan& scan) {
  if (depth > kMaxMessageDepth) {
    scan.too_deep = true;
    return;
  }
  if (message == Message::kType && depth == kOuterNodeDepth + 1 &&
      !scan.outer_types.insert(encoded).second) {
    return;
  }
  std::uint32_t seen = 0;
  bool has_location = false;
  for (FieldReader field(encoded, depth); field.Next();) {
    has_location |= field.tag() == tags::kTensorLocation;
    const FieldLayout layout = LayoutOf(message, field.tag());
    if (layout.holds == FieldLayout::kBytes) continue;
    if (layout.holds == FieldLayout::kOneMessage) {
      const std::uint32_t bit = 1U << (field.tag() >> 3);
      scan.has_parts |= (seen & bit) != 0;
      seen |= bit;
    }
    if (!layout.is_message()) {
      CheckPackedRun(layout.holds, field.bytes());
    } else if (outer_nodes || layout.message != Message::kNode || depth + 1 != kOuterNodeDepth) {
      ScanMessage(layout.message, field.bytes(), depth + 1, outer_nodes, scan);
    }
  }
  if (message == Message::kTensor && has_location && DecodeTensor(encoded).external) {
    scan.external_tensors.push_back(encoded);
  }
}

}  // namespace

WireScan ScanWire(std::string_view model) {
  WireScan scan;
  ScanMessage(Message::kModel, model, 0, /*outer_nodes=*/true, scan);
  return scan;
}

WireScan ScanAroundNodes(std::string_view model) {
  WireScan scan;
  ScanMessage(Message::kModel, model, 0, /*outer_nodes=*/false, scan);
  return scan;
}

void ScanInOuterNode(Message message, std::string_view encoded, WireScan& scan) {
  ScanMessage(message, encoded, kOuterNodeDepth + 1, /*outer_nodes=*/true, scan);
}

std::optional<std::string> MergeParts(std::string_view model) {
  onnx::ModelProto parsed;
  // The size is checked here, because protobuf would print the error.
  if (!parsed.ParseFromArray(model.data(), static_cast<int>(model.size())) ||
      parsed.ByteSizeLong() > kMaxMessageBytes) {
    return std::nullopt;
  }
  return parsed.SerializeAsString();
}

}  // namespace bbc::core
