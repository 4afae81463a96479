#include "bindings/notation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "ops/release.h"

namespace bbc::core {
namespace {

constexpr std::string_view kInputExample = "a type reads like `f32[batch, 3, _]`";

std::optional<std::int64_t> ParsePlainSize(std::string_view text) {
  std::int64_t size = 0;
  if (!absl::SimpleAtoi(text, &size) || size < 0) return std::nullopt;
  return size;
}

// A model's dim can have any name, so only what reads as a number or a formula is refused.
std::optional<InputSpec::Axis> ParseInputAxis(std::string_view text) {
  if (text == "_" || text == "?") return InputSpec::Axis{};
  if (const auto size = ParsePlainSize(text)) return InputSpec::Axis{.size = size};
  if (text.empty() || absl::ascii_isdigit(text[0]) || absl::StrContains("-.", text[0]) ||
      text.find_first_of("+*/%()[]=") != std::string_view::npos || absl::StrContains(text, " - ")) {
    return std::nullopt;
  }
  return InputSpec::Axis{.name = std::string(text)};
}

std::optional<InputSpec::Axis> ParseOutputAxis(std::string_view text) {
  if (auto axis = ParseInputAxis(text)) return axis;
  if (std::ranges::none_of(text, absl::ascii_isalpha)) return std::nullopt;
  return InputSpec::Axis{.name = std::string(text)};
}

std::optional<InputSpec::Axis> ParseFeedAxis(std::string_view text) {
  const std::optional<std::int64_t> size = ParsePlainSize(text);
  return size ? std::optional(InputSpec::Axis{.size = size}) : std::nullopt;
}

// At the commas outside parentheses.
std::vector<std::string_view> SplitAxes(std::string_view text) {
  std::vector<std::string_view> words;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    if (text[i] != ',' || depth > 0) continue;
    words.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  words.push_back(text.substr(start));
  return words;
}

using AxisParser = std::optional<InputSpec::Axis> (*)(std::string_view);

Parsed<InputSpec> ParseTypeAndShape(std::string_view text, AxisParser parse_axis,
                                    std::string_view axis_help) {
  const auto mistake = [](std::size_t offset, std::string message, std::string_view help) {
    return NotationError{
        .offset = offset, .message = std::move(message), .help = std::string(help)};
  };
  text = absl::StripTrailingAsciiWhitespace(text);
  if (text.empty()) return mistake(0, "this gives neither a type nor a shape", kInputExample);
  const std::size_t open = text.find('[');
  InputSpec input{.type = std::string(absl::StripAsciiWhitespace(text.substr(0, open)))};
  if (open == std::string_view::npos) return input;
  if (!text.ends_with(']')) return mistake(text.size(), "expected `]` at the end", kInputExample);

  std::vector<std::string_view> words = SplitAxes(text.substr(open + 1, text.size() - open - 2));
  if (absl::StripAsciiWhitespace(words.back()).empty()) words.pop_back();
  std::vector<InputSpec::Axis>& axes = input.shape.emplace();
  for (std::string_view word : words) {
    word = absl::StripAsciiWhitespace(word);
    std::optional<InputSpec::Axis> axis = parse_axis(word);
    if (!axis) {
      return mistake(word.data() - text.data(),
                     word.empty() ? "a dim is missing" : fmt::format("`{}` is not a dim", word),
                     axis_help);
    }
    axes.push_back(std::move(*axis));
  }
  return input;
}

}  // namespace

Parsed<DimSpec> ParseDimSizes(std::string_view text) {
  const std::size_t dots = text.find("..");
  const auto min = ParsePlainSize(text.substr(0, dots));
  const auto max = dots == std::string_view::npos ? min : ParsePlainSize(text.substr(dots + 2));
  if (!min || !max) {
    return NotationError{
        .offset = min ? dots + 2 : 0,
        .message = fmt::format("`{}` is neither a size nor a range of sizes", text),
        .help = "write a whole number such as 8, or a range with both ends such as 1..512"};
  }
  if (*min > *max) {
    return NotationError{.message = fmt::format("the range {}..{} is empty", *min, *max),
                         .help = fmt::format("write {}..{}", *max, *min)};
  }
  return DimSpec{.min = *min, .max = *max};
}

std::string ToString(const DimSpec& dim) {
  return dim.fixed() ? fmt::to_string(dim.min) : fmt::format("{}..{}", dim.min, dim.max);
}

Parsed<InputSpec> ParseInputType(std::string_view text) {
  return ParseTypeAndShape(text, ParseInputAxis,
                           "write a size, a name, or `_` to keep the model's own dim");
}

Parsed<InputSpec> ParseOutputType(std::string_view text) {
  return ParseTypeAndShape(text, ParseOutputAxis,
                           "write a size, a formula of the input dims, or `_` for any size");
}

Parsed<InputSpec> ParseFeedType(std::string_view text) {
  return ParseTypeAndShape(text, ParseFeedAxis, "write the size of each axis, as in `f32[1, 3]`");
}

TypeId TypeOf(const InputSpec& input, const Lattice& lattice) {
  const TypeId type = lattice.Find(input.type);
  return type ? type : lattice.Find("tensor." + input.type);
}

std::string ToString(const InputSpec& input) {
  if (!input.shape) return input.type;
  std::vector<std::string> dims;
  dims.reserve(input.shape->size());
  for (const InputSpec::Axis& axis : *input.shape) {
    dims.push_back(axis.size ? fmt::to_string(*axis.size) : axis.name);
    if (dims.back().empty()) dims.back() = "_";
  }
  return fmt::format("{}[{}]", input.type, fmt::join(dims, ", "));
}

std::optional<NotationError> MistakeInRuntime(std::string_view text) {
  if (ParseRuntime(text)) return std::nullopt;
  return NotationError{
      .message = fmt::format("bbc knows no runtime `{}`", text),
      .help = fmt::format("write `onnxruntime` for the newest release, or name one from "
                          "`onnxruntime@{}` to `onnxruntime@{}`",
                          ToString(OldestRelease()), ToString(NewestRelease()))};
}

std::string_view DomainOf(const OpSignature& op) {
  return op.domain == "ai.onnx" ? std::string_view() : op.domain;
}

std::optional<Level> ParseLevel(std::string_view name) {
  const auto* const found = std::ranges::find(kLevelNames, name);
  if (found == kLevelNames.end()) return std::nullopt;
  return static_cast<Level>(found - kLevelNames.begin());
}

}  // namespace bbc::core
