#include "bindings/read_spec.h"

#include <random>
#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "bindings/json.h"
#include "bindings/source.h"
#include "bindings/spec_testing.h"
#include "bindings/write_spec.h"
#include "gmock/gmock.h"

namespace bbc::core {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::string Canonical(std::string_view text) {
  const CheckedSpec checked(text);
  EXPECT_THAT(checked.Lines(), IsEmpty()) << text;
  return WriteSpec(checked.spec);
}

void ExpectOneMistake(std::string_view text, std::string_view start, std::string_view words) {
  EXPECT_THAT(CheckedSpec(text).Lines(), ElementsAre(AllOf(StartsWith(start), HasSubstr(words))))
      << text.substr(0, 100);
}

TEST(ReadSpec, ReadsEveryKey) {
  const CheckedSpec checked(kFullSpec);
  const Spec& spec = checked.spec;
  ASSERT_THAT(checked.Lines(), IsEmpty());
  ASSERT_EQ(spec.slots.size(), 2);
  EXPECT_EQ(spec.slots[0].role, Role::kIndex);
  EXPECT_EQ(spec.slots[0].slot_id, 1);
  EXPECT_EQ(spec.slots[0].storage.at("vector"), "tensor.q4");
  EXPECT_EQ(spec.slots[0].depends.at("compute"), Role::kBackend);
  EXPECT_EQ(spec.slots[1].target.value_or(Target()).max_rank, 0);
  EXPECT_TRUE(spec.dims.at("batch").fixed());
  EXPECT_EQ(spec.dims.at("sequence").max, 512);
  EXPECT_EQ(spec.inputs.at("pixels").type, "tensor.f32");
  EXPECT_EQ(spec.types.at(0).node.wire_hash, UINT64_MAX);
  EXPECT_THAT(spec.ops.at(0).where.at("T"), ElementsAre("packed", "tensor.f16"));
  EXPECT_FALSE(spec.target.value_or(Target()).broadcast);
  EXPECT_EQ(spec.rules.at("unknown-op"), Level::kOff);
  EXPECT_TRUE(
      checked.lattice.IsSubtype(checked.lattice.Find("tensor.q4"), checked.lattice.Find("packed")));
}

TEST(ReadSpec, GivesEachEntryAPlaceThatCanBeQuoted) {
  const Spec spec = CheckedSpec(kFullSpec).spec;
  const Diagnostic at_dim = DiagnosticAt(spec, spec.dims.at("sequence").place, "", "");
  EXPECT_EQ(at_dim.place.file, "spec.json");
  EXPECT_EQ(at_dim.place.line, 8);
  EXPECT_THAT(at_dim.excerpt.substr(at_dim.caret.value_or(0)), StartsWith("\"sequence\""));
  EXPECT_EQ(spec.slots[1].place.line, 6);
  EXPECT_EQ(spec.inputs.at("pixels").place.line, 9);
  EXPECT_EQ(spec.types[1].place.line, 13);
  EXPECT_EQ(spec.ops[0].place.line, 15);
}

TEST(ReadSpec, IgnoresHowTheFileWasSaved) {
  const std::string clean = Canonical(kFullSpec);
  EXPECT_EQ(Canonical("\ufeff" + absl::StrReplaceAll(kFullSpec, {{"\n", "\r\n"}})), clean);
  EXPECT_EQ(Canonical(absl::StrReplaceAll(kFullSpec, {{"}", ",}"}, {"\"]", "\",]"}})), clean);
  EXPECT_EQ(Canonical(absl::StrReplaceAll(kFullSpec, {{"\n", "\r"}, {"  ", "\t"}})), clean);
}

TEST(ReadSpec, TakesOtherSpellingsOfOneValue) {
  EXPECT_EQ(Canonical(R"({"dims": {"a": 8.0, "b": "8", "c": " 1 .. 2", "d": null}, "ops": null})"),
            R"({"dims":{"a":8,"b":8,"c":"1..2"}})");
  EXPECT_EQ(Canonical(R"({"types": [{"id": "t", "wire_hash": "0x1001"}]})"),
            R"({"types":[{"id":"t","wire_hash":4097}]})");
  EXPECT_EQ(Canonical(R"({"dims": {"\u00e9\ud83d\ude00\n\/": 1}})"),
            R"({"dims":{"\u00e9\ud83d\ude00\n/":1}})");
}

TEST(ReadSpec, NamesTheCauseOfASyntaxError) {
  ExpectOneMistake(" \n", "spec-syntax 1:1", "empty");
  ExpectOneMistake(std::string_view("\xff\xfe{\0}\0", 6), "spec-syntax 1:1", "UTF-16");
  ExpectOneMistake(std::string_view("{\0}\0", 4), "spec-syntax 1:1", "UTF-16");
  ExpectOneMistake("{\"dims\": {\"\xe9\": 1}}", "spec-syntax 1:12", "not UTF-8");
  ExpectOneMistake("{\r\n  // sizes\r\n}", "spec-syntax 2:3", "a comment");
  ExpectOneMistake("{\u201cdims\u201d: {}}", "spec-syntax 1:2", "a curly quote");
  ExpectOneMistake("{'dims': {}}", "spec-syntax 1:2", "a single quote");
  ExpectOneMistake("{dims: {}}", "spec-syntax 1:2", "a key in double quotes");
  ExpectOneMistake("{\"dims\":\u00a0{}}", "spec-syntax 1:9", "a no-break space");
  ExpectOneMistake(R"({"target": {"broadcast": False}})", "spec-syntax 1:26", "write `false`");
  ExpectOneMistake(R"({"dims": {"s": 1..8}})", "spec-syntax 1:16", "put it in double quotes");
  ExpectOneMistake(R"({"dims": {} "ops": []})", "spec-syntax 1:13", "put a comma");
  ExpectOneMistake("{\"dims\": {\n", "spec-syntax 1:11", "the end of the file");
  ExpectOneMistake("{\"dims\n\": {}}", "spec-syntax 1:2", "does not end on its line");
  ExpectOneMistake(R"({"\ud83d": 1})", "spec-syntax 1:3", "no valid escape");
  ExpectOneMistake(R"({"dims": {"s": NaN}})", "spec-syntax 1:16", "`null` to leave it open");
  ExpectOneMistake("dims:\n  batch: 8", "spec-syntax 1:1", "a spec is one JSON object");
  ExpectOneMistake("{} {}", "spec-syntax 1:4", "one object");
}

TEST(ReadSpec, OffersTheNearestName) {
  ExpectOneMistake(R"({"dimms": {}})", "unknown-key 1:2", "did you mean `dims`?");
  ExpectOneMistake(R"({"slots": [{"name": "a", "rol": "Index"}]})", "unknown-key 1:26", "`role`?");
  ExpectOneMistake(R"({"slots": [{"name": "a", "role": "Indx"}]})", "invalid-spec 1:34",
                   "`Index`?");
  ExpectOneMistake(R"({"slots": [{"name": "a", "role": "Index", "storage": {"vectr": "tensor"}}]})",
                   "invalid-spec 1:55", "`vector`?");
  ExpectOneMistake(R"({"target": {"types": ["tensor.f32", "bfloat16"]}})", "unknown-type 1:37",
                   "`tensor.bf16`?");
  ExpectOneMistake(R"({"inputs": {"x": "tensr.u8[n]"}})", "unknown-type 1:18", "`tensor.u8`?");
  ExpectOneMistake(R"({"types": [{"id": "q", "parent": "tensr"}]})", "invalid-spec 1:34",
                   "`tensor`?");
  ExpectOneMistake(R"({"rules": {"unknown_op": "off"}})", "unknown-key 1:12", "`unknown-op`?");
  ExpectOneMistake(R"({"rules": {"unknown-op": "of"}})", "invalid-spec 1:26", "`off`?");
}

TEST(ReadSpec, SaysWhereAMisplacedKeyBelongs) {
  ExpectOneMistake(R"({"static_shapes": true})", "unknown-key 1:2", "move it into `target`");
  ExpectOneMistake(R"({"signature": "() -> f32"})", "unknown-key 1:2", "into an entry of `ops`");
}

TEST(ReadSpec, ShowsAnExampleOfAMapOfTheWrongForm) {
  ExpectOneMistake(R"({"inputs": {"x": [1, 3]}})", "invalid-spec 1:18", "tensor.f32[batch, 3]");
  ExpectOneMistake(R"({"rules": {"unknown-op": false}})", "invalid-spec 1:26", R"(: "off"})");
  ExpectOneMistake(R"({"slots": [{"name": "a", "role": "Model", "depends": ["b"]}]})",
                   "invalid-spec 1:54", R"("depends": {"compute": "Backend"})");
}

TEST(ReadSpec, RefusesValuesThatAreNotValid) {
  ExpectOneMistake("[]", "invalid-spec 1:1", "must be an object, but is a list");
  ExpectOneMistake("{\"dims\": {\"a\": 1,\n\"\\u0061\": 2}}", "repeated-key 2:1", "line 1");
  ExpectOneMistake(R"({"target": {"ops": "Add"}})", "invalid-spec 1:20", "must be a list");
  ExpectOneMistake(R"({"target": {"ops": [1]}})", "invalid-spec 1:21", "must be a string");
  ExpectOneMistake(R"({"target": {"ops": []}})", "invalid-spec 1:20", "runs nothing");
  ExpectOneMistake(R"({"target": {"broadcast": "no"}})", "invalid-spec 1:26", "true or false");
  ExpectOneMistake(R"({"target": {"max_rank": -1}})", "invalid-spec 1:25", "whole number");
  ExpectOneMistake(R"({"dims": {"a": 1.5}})", "invalid-spec 1:16", "neither a size, a range");
  ExpectOneMistake(R"({"dims": {"a": [1, 2]}})", "invalid-spec 1:16", "\"1..512\"");
  ExpectOneMistake(R"({"inputs": {"x": "[n, -1]"}})", "invalid-spec 1:23", "`-1` is not a dim");
  ExpectOneMistake(R"({"ops": [{"name": "A"}]})", "invalid-spec 1:19", "no `signature`");
  ExpectOneMistake(R"({"types": [{"id": "a b"}]})", "invalid-spec 1:19", "id of a type");
  ExpectOneMistake(R"({"slots": [{"name": "a", "role": "Model"}, {"name": "a", "role": "Index"}]})",
                   "invalid-spec 1:53", "two slots");
  ExpectOneMistake(R"({"slots": [{"name": "a", "role": "Model", "target": {}}]})",
                   "invalid-spec 1:43", "only a Backend");
}

TEST(ReadSpec, ReportsIndependentMistakesInOneRun) {
  const CheckedSpec checked(R"({"dim": 1, "dims": {"a": "9..1"}, "inputs": {"x": "f33"}})");
  EXPECT_THAT(checked.Lines(), ElementsAre(StartsWith("unknown-key"), StartsWith("invalid-spec"),
                                           StartsWith("unknown-type")));
}

TEST(ReadSpec, RefusesInputPastItsLimits) {
  ExpectOneMistake(std::string(100'000, '['), "spec-syntax", "nest more than 32");
  ExpectOneMistake(std::string(kMaxJsonBytes + 1, ' '), "spec-syntax", "larger than 16 MiB");
}

TEST(ReadSpec, CountsMistakesPastTheFirstHundredAndClipsLongLines) {
  std::string text = "{";
  for (int i = 0; i < 500; ++i) text += fmt::format("\"key{}\": 0,", i);
  const CheckedSpec checked(text + "}");
  ASSERT_EQ(checked.diagnostics.size(), 101);
  EXPECT_EQ(checked.diagnostics.back().count, 400);
  const Diagnostic& middle = checked.diagnostics[50];
  EXPECT_LE(middle.excerpt.size(), 160);
  EXPECT_THAT(middle.excerpt.substr(middle.caret.value_or(0)), StartsWith("\"key50\""));
}

TEST(ValidateSpec, ChecksASpecThatWasBuiltInCode) {
  const Spec spec{.slots = {{.name = "a", .storage = {{"tensor", "tensor.f33"}}}},
                  .dims = {{"n", {.min = 5, .max = 2}}},
                  .types = {{.node = {.id = "token"}}}};
  Lattice lattice;
  Findings findings;
  ValidateSpec(spec, lattice, findings);
  ASSERT_EQ(findings.all().size(), 2);
  EXPECT_EQ(findings.all()[0].name, "unknown-type");
  EXPECT_EQ(findings.all()[1].message, "`n` cannot be bound to 5..2");
  EXPECT_EQ(lattice.FindByDenotation("token"), lattice.Find("token"));
}

TEST(WriteSpec, IsReadBackAsTheSameSpec) {
  const std::string text = Canonical(kFullSpec);
  EXPECT_EQ(Canonical(text), text);
  EXPECT_EQ(Canonical(WriteIndentedSpec(CheckedSpec(text).spec)), text);
  EXPECT_EQ(WriteSpec({}), "{}");
  EXPECT_EQ(WriteSpec({.dims = {{"a\xff\"", {}}}}), R"({"dims":{"a\ufffd\"":0}})");
}

TEST(ReadSpec, ADamagedSpecIsExplainedOrSurvivesWriting) {
  std::mt19937 random(5);
  for (int round = 0; round < 500; ++round) {
    std::string text(kFullSpec);
    const char byte = round % 2 == 0 ? text[random() % text.size()] : static_cast<char>(random());
    text.replace(random() % text.size(), random() % 4, 1, byte);
    const CheckedSpec checked(text);
    for (const Diagnostic& each : checked.diagnostics) {
      EXPECT_GT(each.place.line, 0) << text;
      EXPECT_NE(each.help, "") << text;
      EXPECT_LE(each.caret.value_or(0), std::ssize(each.excerpt)) << text;
    }
    if (!checked.diagnostics.empty()) continue;
    const std::string written = WriteSpec(checked.spec);
    EXPECT_EQ(Canonical(written), written);
  }
}

}  // namespace
}  // namespace bbc::core
