// Reads the Python origins that PyTorch's two exporters leave on nodes.

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// The text between the first `open` and the next `close`.
std::string_view Between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  if (start == std::string_view::npos) return "";
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

bool IsInsidePyTorch(std::string_view file) {
  return file.find("/torch/") != std::string_view::npos ||
         file.find("\\torch\\") != std::string_view::npos;
}

// `File "a.py", line 3, in f` and then the code, innermost frame last.
std::optional<ExportedFrom> FromTraceback(std::string_view trace) {
  const std::vector<std::string_view> lines = absl::StrSplit(trace, '\n');
  std::optional<ExportedFrom> best;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    ExportedFrom frame{.file = std::string(Between(lines[i], "File \"", "\""))};
    if (!absl::SimpleAtoi(Between(lines[i], "\", line ", ","), &frame.line)) continue;
    if (best && IsInsidePyTorch(frame.file)) continue;
    const std::string_view next = i + 1 < lines.size() ? lines[i + 1] : "";
    if (Between(next, "File \"", "\"").empty()) frame.code = absl::StripAsciiWhitespace(next);
    best = std::move(frame);
  }
  return best;
}

// `a.py(3): forward`, innermost frame first.
std::optional<ExportedFrom> FromTracerDoc(std::string_view doc) {
  for (const std::string_view line : absl::StrSplit(doc, '\n')) {
    ExportedFrom frame;
    if (!absl::SimpleAtoi(Between(line, ".py(", "):"), &frame.line)) continue;
    frame.file = line.substr(0, line.find(".py(") + 3);
    if (!IsInsidePyTorch(frame.file)) return frame;
  }
  return std::nullopt;
}

// "/m: pkg.Model/m.embeddings: pkg.Embeddings/add: aten.add" names the module `m.embeddings`.
std::string_view InnermostModule(std::string_view scopes) {
  const std::vector<std::string_view> parts = absl::StrSplit(scopes, '/');
  if (parts.size() < 2) return "";
  const std::string_view scope = parts[parts.size() - 2];
  const std::string_view module = scope.substr(0, scope.find(": "));
  // PyTorch's name for the place of the nodes that its own passes add.
  return module == "_empty_nn_module_stack_from_metadata_hook" ? "" : module;
}

}  // namespace

std::optional<ExportedFrom> ExportedFromOf(const Node& node) {
  const auto trace = FindMetadata(node.metadata, "pkg.torch.onnx.stack_trace");
  std::optional<ExportedFrom> from = trace ? FromTraceback(*trace) : FromTracerDoc(node.doc);
  if (from) from->module = InnermostModule(FindMetadata(node.metadata, "namespace").value_or(""));
  return from;
}

}  // namespace bbc::core
