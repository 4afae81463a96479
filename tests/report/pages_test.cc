// The output of `inspect`, `explain`, `rules` and `--remarks`.

#include <cstdint>
#include <string>
#include <vector>

#include "report/chain.h"
#include "report/inspection.h"
#include "report/remarks.h"
#include "report/rule_list.h"
#include "report/snapshot.h"

namespace bbc::core {
namespace {

bbc::Value SampleRows(const std::string& name, const Place& place = {}) {
  return {.name = name,
          .place = place,
          .type = {.id = "tensor.f32"},
          .shape = {{{.formula = "rows"}, {.size = 4, .formula = "4"}}},
          .text = "f32[rows, 4]"};
}

InspectionPage SamplePage() {
  const Place add = {.node = "add", .op = "Add"};
  const Place project = {.function = "Block", .node_index = 3, .op = "acme.Project", .value = "h"};
  return {.signature = {.inputs = {SampleRows("x")},
                        .outputs = {{.name = "logits", .type = {.id = "tensor"}, .text = "?[...]"}},
                        .dims = {{.name = "rows", .declared_name = "rows?", .input = "x"}}},
          .requirements = {{"rows <= 136", add}},
          .assumptions = {{"rows >= 1", project}},
          .inspection = {.slots = {{"compute", "Backend", "Cpu", {{"tensor", "tensor.f32"}}, 2}},
                         .counts = {.exact = 7, .data_dependent = 1, .unknown = 2},
                         .unknowns = {{project, "`acme.Project` has no rule", 2}},
                         .sample_sizes = {{"rows", 136}}},
          .weight_bytes = 1536,
          .peak = PeakMemory{.bytes = 1000, .place = add, .unsized_buffers = 1}};
}

TEST(InspectionFormats, Text) {
  test::ExpectSnapshot("inspection.txt", InspectionAsText(SamplePage()));
}

TEST(InspectionFormats, Json) {
  test::ExpectSnapshot("inspection.json", InspectionAsJson(SamplePage(), {}));
}

// A diamond, so that `x` is reached twice.
std::vector<ChainLink> SampleChain() {
  return {{.value = SampleRows("y", {.node = "add", .op = "Add"}),
           .excerpt = "y = Add(<h>: f32[rows, 4], x: f32[rows, 4])",
           .from = ExportedFrom{.file = "net.py", .line = 7, .code = "y = h + x"},
           .reasons = {"requires `rows <= 136`"},
           .causes = {1, 2}},
          {.value = SampleRows("<h>"), .reasons = {"as `x`, 1 node earlier"}, .causes = {2}},
          {.value = SampleRows("x"), .reasons = {"an input of the model"}}};
}

TEST(ChainFormats, Text) { test::ExpectSnapshot("chain.txt", ChainAsText(SampleChain())); }
TEST(ChainFormats, Json) { test::ExpectSnapshot("chain.json", ChainAsJson(SampleChain())); }
TEST(ChainFormats, Mermaid) { test::ExpectSnapshot("chain.mmd", ChainAsMermaid(SampleChain())); }

TEST(CatalogueFormats, ListOneEntryAndJson) {
  const std::vector<CatalogueEntry> entries = {
      {"graph-cycle", Level::kError, "Nodes depend on each other.",
       "No order can run them, whichever of the nodes goes first. Rewire one of the inputs; to "
       "carry state, use a Loop."},
      {"unused-function", Level::kWarning, "Nothing calls a function.", "Remove it."}};
  test::ExpectSnapshot("rules.txt", CatalogueAsText(entries));
  test::ExpectSnapshot("rule.txt", CatalogueAsText(std::span(entries).first(1)));
  test::ExpectSnapshot("rules.json", CatalogueAsJson(entries));
}

TEST(RemarkFormats, TextAndJsonAreOneLineEach) {
  const Remark remark{
      .pass = "validate",
      .name = "slot-usage",
      .place = {.file = "spec.json", .line = 3},
      .args = {{"slot", std::string("a\nb")}, {"nodes", std::int64_t{2}}, {"is-dependency", true}}};
  test::ExpectSnapshot("remark.txt", RemarkAsText(remark));
  test::ExpectSnapshot("remark.jsonl", RemarkAsJson(remark));
}

}  // namespace
}  // namespace bbc::core
