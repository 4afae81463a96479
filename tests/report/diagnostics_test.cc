#include "report/diagnostics.h"

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "report/snapshot.h"

namespace bbc::core {
namespace {

using test::ExpectSnapshot;

// One finding for each kind of place: a node, an unnamed node in a call, a line of text, and none.
std::vector<Diagnostic> SampleFindings() {
  return {
      {.name = "requirement-violated",
       .message = "this model needs `sequence <= 136`, but `sequence` is 137",
       .place = {.file = "models/text encoder.onnx", .node = "add", .node_index = 25, .op = "Add"},
       .excerpt = "y = Add(words: f32[1, 137, 40], positions: f32[1, 136, 40])",
       .from = ExportedFrom{.file = "/venv/lib/site-packages/zoo/bert.py",
                            .line = 185,
                            .code = "words += positions",
                            .module = "embeddings"},
       .notes = {"`positions` has the size 136 from the weight `table`"},
       .help = "bind `sequence` to 1..136"},
      {.name = "unknown-op",
       .level = Level::kWarning,
       .message = "there is no rule for `acme.Project`",
       .place = {.file = "model.onnx",
                 .path = {"Block `layer_0`", "then_branch of If `gate`"},
                 .function = "Block",
                 .node_index = 3,
                 .op = "acme.Project",
                 .value = "h"},
       .excerpt = "h = acme.Project(x: f32[N, 4])",
       .help = "describe it under `ops` in spec.json",
       .count = 32},
      {.name = "unknown-key",
       .message = "the spec has no key `dimms`",
       .place = {.file = "spec.json", .line = 2, .column = 2},
       .excerpt = R"({"dimms": {"batch": 8}})",
       .caret = 1,
       .help = "did you mean `dims`?"},
      {.name = "from-a-stage", .message = "the model is 100% too large", .help = "prune it"},
  };
}

TEST(DiagnosticFormats, Text) {
  ExpectSnapshot("diagnostics.txt", DiagnosticsAsText(SampleFindings(), false));
}

TEST(DiagnosticFormats, Colour) {
  ExpectSnapshot("diagnostics_colour.txt",
                 absl::StrReplaceAll(DiagnosticsAsText(SampleFindings(), true), {{"\x1b", "␛"}}));
}

TEST(DiagnosticFormats, Json) {
  ExpectSnapshot("diagnostics.json", DiagnosticsAsJson(SampleFindings()));
}

TEST(DiagnosticFormats, Sarif) {
  ExpectSnapshot("diagnostics.sarif", DiagnosticsAsSarif(SampleFindings(), "1.2.3"));
}

TEST(DiagnosticFormats, WorkflowCommands) {
  ExpectSnapshot("diagnostics_github.txt", DiagnosticsAsWorkflowCommands(SampleFindings()));
}

TEST(DiagnosticFormats, TheCaretCountsColumnsAndNotBytes) {
  const std::vector<Diagnostic> found = {{.excerpt = "\"長さ\":\tx", .caret = 10}};
  EXPECT_THAT(DiagnosticsAsText(found, false), testing::HasSubstr("|  \"長さ\": x\n"
                                                                  "   |          ^\n"));
}

TEST(DiagnosticFormats, ALongPathKeepsItsEnds) {
  const std::vector<Diagnostic> found = {
      {.place = {.path = {"a", "b", "c", "d", "e", "f", "g", "h"}}}};
  EXPECT_THAT(DiagnosticsAsText(found, false),
              testing::HasSubstr("a > b > c > (2 more) > f > g > h"));
}

TEST(DiagnosticFormats, ALongLineIsCutAroundTheCaret) {
  const std::vector<Diagnostic> found = {
      {.excerpt = std::string(500, 'a') + "!" + std::string(500, 'b'), .caret = 500}};
  EXPECT_THAT(DiagnosticsAsText(found, false),
              testing::HasSubstr("|  …" + std::string(80, 'a') + "!" + std::string(79, 'b') +
                                 "…\n   |  " + std::string(81, ' ') + "^\n"));
}

}  // namespace
}  // namespace bbc::core
