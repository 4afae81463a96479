#include "rules/operands/attributes.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"

namespace bbc::core {

void CheckAttributeRange(std::string_view name, std::int64_t value, std::int64_t least,
                         std::int64_t most) {
  if (value >= least && value <= most) return;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` holds {}, but must be at {} {}", name, value,
                                value < least ? "least" : "most", value < least ? least : most),
                    fmt::format("correct `{}` where the node is made", name));
}

std::int64_t CountAttribute(const RuleContext& context, std::string_view name,
                            std::optional<std::int64_t> fallback) {
  const std::int64_t count = fallback ? context.Int(name, *fallback) : context.RequiredInt(name);
  CheckAttributeRange(name, count, 1);
  return count;
}

std::optional<std::int64_t> OptionalCount(const RuleContext& context, std::string_view name) {
  const std::int64_t count = context.Int(name, 0);
  CheckAttributeRange(name, count, 0);
  return count == 0 ? std::nullopt : std::optional(count);
}

std::string_view Choice(const RuleContext& context, std::string_view name,
                        std::initializer_list<std::string_view> choices) {
  const std::string_view value = context.String(name, *choices.begin());
  if (std::ranges::find(choices, value) != choices.end()) return value;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("{} has no `{}` called `{}`", context.op().name, name, value),
                    SuggestName(value, choices));
}

std::int64_t IntChoice(const RuleContext& context, std::string_view name,
                       std::initializer_list<std::int64_t> choices) {
  const std::int64_t value = context.Int(name, *choices.begin());
  if (std::ranges::find(choices, value) != choices.end()) return value;
  std::vector<std::string> words;
  for (const std::int64_t choice : std::set(choices)) words.push_back(fmt::to_string(choice));
  const std::string allowed = JoinWords(words, "or");
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("`{}` is {}, but must be {}", name, value, allowed),
                    fmt::format("set `{}` to {}", name, allowed));
}

bool StrictFlag(const RuleContext& context, std::string_view name) {
  return IntChoice(context, name, {0, 1}) == 1;
}

std::optional<bool> AgreedFlag(RuleContext& context, std::string_view name) {
  const std::int64_t value = context.Int(name, 0);
  if (value == 0 || value == 1) return value == 1;
  context.Dispute("runtimes disagree on a flag that is neither 0 nor 1");
  return std::nullopt;
}

std::optional<ElementType> ElementTypeAttribute(const RuleContext& context, std::string_view name) {
  const std::optional<std::int64_t> code = context.Int(name);
  if (!code) return std::nullopt;
  if (const std::optional<ElementType> type = ElementTypeFromCode(*code)) return type;
  RuleContext::Fail(checks::kInvalidAttribute,
                    fmt::format("attribute `{}` is {}, which is no element type", name, *code),
                    "use a value of TensorProto.DataType, such as 1 for f32 or 7 for i64");
}

std::span<const std::int64_t> IntsOrNone(const RuleContext& context, std::string_view name) {
  return context.IntList(name).value_or(std::span<const std::int64_t>());
}

std::int64_t ListLength(const RuleContext& context, std::string_view name) {
  const Attribute* list = context.FindAttribute(name);
  if (list == nullptr) return 0;
  return std::max({std::ssize(list->ints), std::ssize(list->floats), std::ssize(list->strings)});
}

void RequireLength(std::string_view what, std::size_t length, std::size_t expected,
                   std::string_view help) {
  if (length == expected) return;
  RuleContext::Fail(checks::kInvalidOperand,
                    fmt::format("`{}` has {}, but needs {}", what,
                                Counted(static_cast<std::int64_t>(length), "element"), expected),
                    std::string(help));
}

}  // namespace bbc::core
