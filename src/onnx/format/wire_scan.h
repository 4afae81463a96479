#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "onnx/format/messages.h"

namespace bbc::core {

// What one pass over all messages of a model finds, also those that the loader has no use for.
struct WireScan {
  // A single message is written in several parts, which protobuf merges. The readers take only the
  // last part, so they need the model from MergeParts.
  bool has_parts = false;
  bool too_deep = false;                           // Past kMaxMessageDepth; that part is not read.
  std::vector<std::string_view> external_tensors;  // TensorProtos.
  // Those of the main graph and the functions. They repeat, and each is scanned once.
  absl::flat_hash_set<std::string_view> outer_types;
};

// Throws MalformedField where protobuf's parser would fail.
WireScan ScanWire(std::string_view model);

// The same in two steps, for a reader that walks the nodes of the main graph and the functions
// anyway: all but those nodes, and then each message that one of them holds.
WireScan ScanAroundNodes(std::string_view model);
inline constexpr int kOuterNodeDepth = 2;
void ScanInOuterNode(Message message, std::string_view encoded, WireScan& scan);

// The same model, with each message in one piece. Nothing if it is too deep or too large.
std::optional<std::string> MergeParts(std::string_view model);

}  // namespace bbc::core
