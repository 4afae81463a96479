#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/bbc.h"

namespace bbc::test {

// Runs while `S <= 8`.
inline constexpr std::string_view kPositionsGraph = R"(
    g (float[B, S] x) => (y) <int64[1] zero = {0}, float[8] table = {1, 2, 3, 4, 5, 6, 7, 8}> {
      length = Shape<start = 1>(x)
      rows = Slice(table, zero, length)
      [add] y = Add(x, rows)
    })";

inline std::string ModelText(std::string_view graph) {
  return R"(<ir_version: 10, opset_import: ["" : 21, "acme" : 1]>)" + std::string(graph);
}

inline Result CompileGraph(std::string_view graph, const Compiler& compiler = Compiler(),
                           const Observers& observers = {}) {
  return compiler.CompileBytes(ModelText(graph), "model.onnxtxt", observers);
}

inline std::string BytesOf(Result result) {
  const std::optional<std::string> bytes = result.ArtifactBytes();
  EXPECT_TRUE(bytes.has_value()) << Render(result.diagnostics());
  return bytes.value_or("");
}

// The names of the diagnostics of a Result, a Compiler or the like.
template <typename Source>
std::vector<std::string> Findings(const Source& source) {
  std::vector<std::string> names;
  for (const Diagnostic& diagnostic : source.diagnostics()) names.push_back(diagnostic.name);
  return names;
}

// "name: message", one a line.
template <typename Source>
std::string Messages(const Source& source) {
  std::string text;
  for (const Diagnostic& entry : source.diagnostics()) {
    text += entry.name + ": " + entry.message + "\n";
  }
  return text;
}

inline Value ValueNamed(const TypedModel& model, std::string_view name) {
  return model.FindValue(name).value_or(Value{.text = "no such value"});
}

inline std::vector<std::string> Texts(const std::vector<Condition>& conditions) {
  std::vector<std::string> texts;
  texts.reserve(conditions.size());
  for (const Condition& condition : conditions) texts.push_back(condition.text);
  return texts;
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "bbc-test-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) std::abort();
    path_ = name;
  }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace bbc::test
