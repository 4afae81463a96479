// The common ops of ONNX Runtime Extensions 0.15. They have no schemas, so signatures type them.

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/contrib/conventions.h"
#include "rules/contrib/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void AddExtensionOps(RuleRegistry& registry, std::initializer_list<std::string_view> names,
                     std::string_view signature, Rule rest = nullptr) {
  const Rule rule = ContribRule(signature, std::move(rest));
  registry.Add("ai.onnx.contrib", names, rule);
  registry.Add("com.microsoft.extensions", names, rule);
}

Dim CountOf(RuleContext& context, std::string_view name) {
  return context.DataDependent(name, 0, Dim());
}

// One text, or a pair of them, becomes one sequence.
void BertTokenizer(RuleContext& context) {
  const Dim texts = context.InputShape(0).ElementCount();
  context.Require(And(Ge(texts, 1), Le(texts, 2)), [&] {
    return Failure{
        .check = &checks::kShapeMismatch,
        .message = fmt::format("the tokenizer takes one text or a pair, but is given {}", texts),
        .help = "run the model once for each text"};
  });
  const Dim tokens = CountOf(context, "tokens");
  for (int output = 0; output < 3; ++output) context.SetShape(output, {tokens});
  context.SetShape(3, {tokens, 2});
}

void PairTokenizer(RuleContext& context) {
  ExpectElementCount(context, 0, 2, "the pair of texts");
  const Dim tokens = CountOf(context, "tokens");
  for (int output = 0; output < 3; ++output) context.SetShape(output, {1, tokens});
  context.SetShape(3, {tokens, 2});
}

// Each text gets a row, padded to `padding_length` or else to the longest.
void BytePairTokenizer(RuleContext& context) {
  const std::int64_t padded = context.Int("padding_length", -1);
  const Shape ids =
      WithTail(context.InputShape(0), 0, {padded > 0 ? padded : CountOf(context, "tokens")});
  context.SetShape(0, ids);
  context.SetShape(1, ids);
  context.SetShape(2, WithTail(ids, 0, {2}));
}

// The tokens of all texts lie in one row, with the offsets at which the texts start and end.
void SentencepieceTokenizer(RuleContext& context) {
  const Dim tokens = CountOf(context, "tokens");
  context.SetShape(0, {tokens});
  context.SetShape(1, {context.InputShape(0).ElementCount() + 1});
  context.SetShape(2, {tokens});
}

void BytePairDecoder(RuleContext& context) {
  const Shape& ids = context.InputShape(0);
  if (ids.ranked()) context.SetShape(0, ids.rank() > 1 ? WithTail(ids, 1, {}) : Shape{1});
}

void ExpectOneRow(RuleContext& context) {
  ExpectAnyShapeOf(context, 0, {{Dim()}, {1, Dim()}}, "the input");
}

void SplitStrings(RuleContext& context) {
  const Dim words = CountOf(context, "words");
  context.SetShape(0, {words, 2});
  context.SetShape(1, {words});
}

void SplitStringsWithOffsets(RuleContext& context) {
  const Dim words = CountOf(context, "words");
  for (int output = 0; output < 3; ++output) context.SetShape(output, {words});
  context.SetShape(3, {context.InputShape(0)[0] + 1});
}

void AddTokenizerRules(RuleRegistry& registry) {
  constexpr std::string_view kBert = "(string) -> (i64, i64, i64?, i64?)";
  AddExtensionOps(registry, {"BertTokenizer"}, kBert, BertTokenizer);
  AddExtensionOps(registry, {"HfBertTokenizer"}, kBert, PairTokenizer);
  AddExtensionOps(registry, {"CLIPTokenizer", "GPT2Tokenizer", "RobertaTokenizer", "SpmTokenizer"},
                  "(string) -> (i64, i64?, i64?)", BytePairTokenizer);
  AddExtensionOps(registry, {"SentencepieceTokenizer"},
                  "(string, i64, f32, bool, bool, bool, bool?) -> (i32, i64, i32?)",
                  SentencepieceTokenizer);
  AddExtensionOps(registry, {"BpeDecoder"}, "(i64) -> string", BytePairDecoder);
  AddExtensionOps(registry, {"SentencepieceDecoder"}, "(i64, bool?) -> string[1]", ExpectOneRow);
}

void AddStringRules(RuleRegistry& registry) {
  AddExtensionOps(registry, {"StringLower", "StringMapping", "StringStrip", "StringUpper"},
                  "(string[...]) -> string[...]");
  AddExtensionOps(registry, {"StringECMARegexReplace", "StringRegexReplace"},
                  "(string[...], string, string) -> string[...]");
  AddExtensionOps(registry, {"StringConcat"}, "(string[...], string[...]) -> string[...]");
  AddExtensionOps(registry, {"StringLength"}, "(string[...]) -> i64[...]");
  AddExtensionOps(registry, {"StringToHashBucket", "StringToHashBucketFast"},
                  "(string[...], i64) -> i64[...]");
  AddExtensionOps(registry, {"StringSplit"}, "(string[_], string, bool) -> (i64, string, i64[2])",
                  SplitStrings);
  AddExtensionOps(registry, {"StringRegexSplitWithOffsets"},
                  "(string, string, string) -> (string, i64, i64, i64)", SplitStringsWithOffsets);
}

void AddMediaRules(RuleRegistry& registry) {
  AddExtensionOps(registry, {"DecodeImage"}, "(u8[_]) -> u8", [](RuleContext& context) {
    context.SetShape(0, {context.DataDependent("image_height", 1, Dim()),
                         context.DataDependent("image_width", 1, Dim()), 3});
  });
  AddExtensionOps(registry, {"EncodeImage"}, "(u8[_, _, 3]) -> u8", [](RuleContext& context) {
    context.SetShape(0, {CountOf(context, "encoded_bytes")});
  });
  AddExtensionOps(registry, {"DrawBoundingBoxes"}, "(u8[h, w, c], f32) -> u8[h, w, c]");
  AddExtensionOps(registry, {"AudioDecoder"}, "(u8, string?) -> f32", [](RuleContext& context) {
    ExpectOneRow(context);
    context.SetShape(0, {1, CountOf(context, "samples")});
  });
}

}  // namespace

void AddExtensionRules(RuleRegistry& registry) {
  AddTokenizerRules(registry);
  AddStringRules(registry);
  AddMediaRules(registry);
}

}  // namespace bbc::core
