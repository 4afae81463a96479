// Ops on numbers that are packed more tightly than any element type holds them.

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/checked.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// So many codes are stored together in so many bits.
struct CodeGroup {
  std::int64_t codes = 1;
  std::int64_t bits = 1;

  Dim WordsFor(Dim count, ElementType word) const {
    return CeilDiv(CeilDiv(count, codes) * bits, BitWidth(word));
  }
};

CodeGroup ReadCodeGroup(const RuleContext& context) {
  const std::optional<std::int64_t> bits = context.Int("bits");
  if (bits.has_value() == (context.Int("radix") || context.Int("group_size"))) {
    RuleContext::Fail(bits ? checks::kInvalidAttribute : checks::kMissingAttribute,
                      "the width of a code must be given in exactly one way",
                      "set either `bits`, or `radix` and `group_size`");
  }
  if (bits) {
    CheckAttributeRange("bits", *bits, 1, 8);
    return {.bits = *bits};
  }
  const std::int64_t radix = context.RequiredInt("radix");
  CheckAttributeRange("radix", radix, 2, 256);
  const std::int64_t codes = CountAttribute(context, "group_size");
  std::int64_t values = 1;
  for (std::int64_t i = 0; i < codes; ++i) {
    const std::optional<std::int64_t> more = CheckedMul(values, radix);
    if (!more) {
      RuleContext::Fail(checks::kInvalidAttribute,
                        fmt::format("a group of {} codes in base {} overflows i64", codes, radix),
                        fmt::format("lower `group_size` to {} or less", i));
    }
    values = *more;
  }
  return {
      .codes = codes,
      .bits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(values - 1)))};
}

void PackCodes(RuleContext& context) {
  const CodeGroup group = ReadCodeGroup(context);
  const ElementType word = ElementTypeAttribute(context, "output_type").value_or(ElementType::kU8);
  context.Narrow(Out(0), word);
  const Shape& codes = context.InputShape(0);
  if (!codes.ranked()) return KeepShape(context);
  const int axis = NormalizeAxis(context.Int("axis", -1), codes.rank());
  context.SetShape(0, codes.With(axis, group.WordsFor(codes[axis], word)));
}

void UnpackCodes(RuleContext& context) {
  const CodeGroup group = ReadCodeGroup(context);
  RequireRankBetween(context, 1, 0, 0);
  const Dim count = ExpectSize(context, 1, 0, "the number of codes");
  const Shape& words = context.InputShape(0);
  if (!words.ranked()) return KeepShape(context);
  const int axis = NormalizeAxis(context.Int("axis", -1), words.rank());
  if (const ElementType word = context.ElementTypeOf(In(0)); word != ElementType::kUndefined) {
    RequireEqual(context, words[axis], group.WordsFor(count, word),
                 "the words that are given and those that the codes take");
  }
  context.SetShape(0, words.With(axis, count));
}

struct BlockFormat {
  std::string_view name;
  std::int64_t elements;
  std::int64_t bytes;
};

constexpr auto kBlockFormats = std::to_array<BlockFormat>({
    {"gguf:q4_0", 32, 18},     {"gguf:q4_1", 32, 20},     {"gguf:q5_0", 32, 22},
    {"gguf:q5_1", 32, 24},     {"gguf:q8_0", 32, 34},     {"gguf:q8_1", 32, 36},
    {"gguf:q2_k", 256, 84},    {"gguf:q3_k", 256, 110},   {"gguf:q4_k", 256, 144},
    {"gguf:q5_k", 256, 176},   {"gguf:q6_k", 256, 210},   {"gguf:q8_k", 256, 292},
    {"gguf:iq2_xxs", 256, 66}, {"gguf:iq2_xs", 256, 74},  {"gguf:iq3_xxs", 256, 98},
    {"gguf:iq1_s", 256, 50},   {"gguf:iq4_nl", 32, 18},   {"gguf:iq3_s", 256, 110},
    {"gguf:iq2_s", 256, 82},   {"gguf:iq4_xs", 256, 136}, {"gguf:iq1_m", 256, 56},
    {"gguf:tq1_0", 256, 54},   {"gguf:tq2_0", 256, 66},   {"gguf:mxfp4", 32, 17},
    {"gguf:nvfp4", 64, 36},    {"gguf:q1_0", 128, 18},    {"gguf:q2_0", 64, 18},
});

const BlockFormat& ReadBlockFormat(const RuleContext& context) {
  const std::string_view name = context.String("format", "");
  std::vector<std::string_view> names;
  for (const BlockFormat& format : kBlockFormats) {
    if (format.name == name) return format;
    names.push_back(format.name);
  }
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("{} has no `format` called `{}`", context.op().name, name),
                    SuggestName(name, names));
}

void DequantizePacked(RuleContext& context) {
  context.Narrow(Out(0), ElementTypeAttribute(context, "output_dtype").value_or(ElementType::kF32));
  const BlockFormat& format = ReadBlockFormat(context);
  const std::span<const std::int64_t> sizes = IntsOrNone(context, "shape");
  RequireAtLeast(context, std::ssize(sizes), 1, "the length of `shape`");
  for (const std::int64_t size : sizes) RequireAtLeast(context, size, 0, "a size");
  const Shape result = Shape::Of(sizes);
  const Dim blocks =
      SplitEvenly(context, result[-1], format.elements, "the last axis", "positions of a block");
  ExpectShape(context, 0, {result.With(-1, blocks).ElementCount() * format.bytes}, "the payload");
  context.SetShape(0, result);
}

}  // namespace

void AddPackingRules(RuleRegistry& registry) {
  registry.Add("", {"DequantizePacked"}, DequantizePacked);
  registry.Add("", {"Pack"}, PackCodes);
  registry.Add("", {"Unpack"}, UnpackCodes);
}

}  // namespace bbc::core
