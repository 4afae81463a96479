#include <algorithm>
#include <cstdint>

#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

void TfIdfVectorizer(RuleContext& context) {
  Choice(context, "mode", {"TF", "IDF", "TFIDF"});
  CheckAttributeRange("max_gram_length", context.RequiredInt("max_gram_length"),
                      CountAttribute(context, "min_gram_length"));
  CheckAttributeRange("max_skip_count", context.RequiredInt("max_skip_count"), 0);
  std::int64_t width = 0;
  for (const std::int64_t index : IntsOrNone(context, "ngram_indexes")) {
    CheckAttributeRange("ngram_indexes", index, 0);
    width = std::max(width, index + 1);
  }
  RequireRankBetween(context, 0, 0, 2);
  RequireEvidentRank(context, 0, 1, 2);
  CheckAttributeRange("max_gram_length", context.RequiredInt("max_gram_length"), 1,
                      ListLength(context, "ngram_counts"));
  for (const std::int64_t start : IntsOrNone(context, "ngram_counts")) {
    CheckAttributeRange(
        "ngram_counts", start, 0,
        std::max(ListLength(context, "pool_strings"), ListLength(context, "pool_int64s")));
  }
  const Shape& tokens = context.InputShape(0);
  if (tokens.rank() == 2) {
    RequireAtLeast(context, tokens[0], 1, "the number of rows");
    context.SetShape(0, {tokens[0], width});
  } else if (tokens.ranked()) {
    context.SetShape(0, {width});
  }
}

void StringNormalizer(RuleContext& context) {
  Choice(context, "case_change_action", {"NONE", "LOWER", "UPPER"});
  RequireRankBetween(context, 0, 1, 2);
  Shape words = context.InputShape(0);
  if (!words.ranked()) return;
  if (words.rank() == 2) words = ExpectShape(context, 0, {1, Dim()}, "the input");
  if (ListLength(context, "stopwords") > 0) {
    // If every word is dropped, one empty string is left.
    words = words.With(-1, context.DataDependent("words", 1, Max(words[-1], 1)));
  }
  context.SetShape(0, words);
}

void StringSplit(RuleContext& context) {
  const Shape& strings = context.InputShape(0);
  if (!strings.ranked()) return;
  const std::int64_t splits = context.Int("maxsplit", -1);
  Dims pieces = strings.dims();
  pieces.push_back(context.DataDependent("pieces", 0, splits > 0 ? Dim(splits) + 1 : Dim()));
  context.SetShape(0, pieces);
  context.SetShape(1, strings);
}

void ImageDecoder(RuleContext& context) {
  const bool grey = Choice(context, "pixel_format", {"RGB", "BGR", "Grayscale"}) == "Grayscale";
  RequireRankBetween(context, 0, 1, 1);
  context.SetShape(0, {context.DataDependent("image_height", 0, Dim()),
                       context.DataDependent("image_width", 0, Dim()), grey ? 1 : 3});
}

}  // namespace

void AddTextRules(RuleRegistry& registry) {
  registry.Add("", {"TfIdfVectorizer"}, TfIdfVectorizer);
  registry.Add("", {"StringNormalizer"}, StringNormalizer);
  registry.Add("", {"StringSplit"}, StringSplit);
  registry.Add("", {"ImageDecoder"}, ImageDecoder);
}

}  // namespace bbc::core
