#include "bindings/notation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "dims/env.h"
#include "dims/size_range.h"
#include "dims/text/names.h"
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

// In its usual spelling. Nothing unless it is a formula of at least one dim.
std::optional<std::string> ParseSizeFormula(std::string_view text) {
  DimEnv env;
  for (const std::string_view name : NamesIn(text)) {
    if (!env.FindSymbol(name)) env.NewSymbol({.name = std::string(name)});
  }
  const Dim formula = env.ParseDim(text).value_or(0);
  return formula.constant() ? std::nullopt : std::optional(ToString(formula));
}

// `part` is the end of `text`.
Parsed<DimSpec> ParseSizeRange(std::string_view text, std::string_view part) {
  const auto offset_of = [&](std::string_view word) {
    return static_cast<std::size_t>(word.data() - text.data());
  };
  const std::size_t dots = part.find("..");
  const bool is_range = dots != std::string_view::npos;
  const std::string_view rest = is_range ? part.substr(dots + 2) : part;
  const std::size_t colon = is_range ? rest.find(':') : std::string_view::npos;
  const auto min = ParsePlainSize(part.substr(0, dots));
  const auto max = ParsePlainSize(rest.substr(0, colon));
  if (!min || !max) {
    return NotationError{
        .offset = offset_of(min ? rest : part),
        .message = fmt::format("`{}` is neither a size, a range of sizes nor a formula", text),
        .help =
            "write a whole number such as 8, a range with both ends such as 1..512 or "
            "32..1024:32, or a formula of other dims such as `past + sequence` or `width//2`"};
  }
  if (*min > *max) {
    return NotationError{.offset = offset_of(part),
                         .message = fmt::format("the range {}..{} is empty", *min, *max),
                         .help = fmt::format("write {}..{}", *max, *min)};
  }
  const std::string_view step_text = colon == std::string_view::npos ? "1" : rest.substr(colon + 1);
  const std::int64_t step = ParsePlainSize(step_text).value_or(0);
  if (step < 1) {
    return NotationError{
        .offset = offset_of(step_text),
        .message = fmt::format("the step of `{}` is no whole number above 0", part),
        .help = "write the step after the range, as in 32..1024:32"};
  }
  const SizeRange range = Tightened({*min, *max, step});
  return DimSpec{.min = range.min, .max = range.max, .step = range.step};
}

// A model's dim can have any name, so only what reads as a number or a formula is refused.
std::optional<InputSpec::Axis> ParseNamedAxis(std::string_view text) {
  if (text == "_" || text == "?") return InputSpec::Axis{};
  if (const auto size = ParsePlainSize(text)) return InputSpec::Axis{.size = size};
  if (!IsPlainDimName(text)) return std::nullopt;
  return InputSpec::Axis{.name = std::string(text)};
}

std::optional<InputSpec::Axis> ParseInputAxis(std::string_view text) {
  const std::size_t equals = text.find('=');
  const bool is_named = equals != std::string_view::npos;
  if (is_named || absl::StrContains(text, "..")) {
    const std::string_view name = absl::StripAsciiWhitespace(text.substr(0, is_named ? equals : 0));
    Parsed<DimSpec> sizes = ParseDimSizes(is_named ? text.substr(equals + 1) : text);
    DimSpec* bound = std::get_if<DimSpec>(&sizes);
    if (bound != nullptr && (!is_named || IsPlainDimName(name))) {
      return InputSpec::Axis{.name = std::string(name == "_" ? "" : name), .bound = *bound};
    }
  }
  if (auto axis = ParseNamedAxis(text)) return axis;
  std::optional<std::string> formula = ParseSizeFormula(text);
  return formula ? std::optional(InputSpec::Axis{.name = *std::move(formula)}) : std::nullopt;
}

std::optional<InputSpec::Axis> ParseOutputAxis(std::string_view text) {
  if (auto axis = ParseNamedAxis(text)) return axis;
  if (std::ranges::none_of(text, absl::ascii_isalpha)) return std::nullopt;
  return InputSpec::Axis{.name = std::string(text)};
}

std::string AxisText(const InputSpec::Axis& axis) {
  if (axis.size) return fmt::to_string(*axis.size);
  std::string name = axis.name.empty() ? "_" : axis.name;
  if (!axis.bound) return name;
  const bool stands_alone = axis.name.empty() && axis.bound->ranged() && !axis.bound->fixed();
  return (stands_alone ? "" : name + "=") + ToString(*axis.bound);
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

// The position of the word `in` that follows the type and the shape.
std::size_t FindPromisedElements(std::string_view text) {
  const std::size_t close = text.rfind(']');
  if (close == std::string_view::npos && absl::StrContains(text, '[')) return close;
  const std::size_t start = close == std::string_view::npos ? 0 : close + 1;
  for (std::size_t at = text.find("in", start); at != std::string_view::npos;
       at = text.find("in", at + 1)) {
    if ((at == start || absl::ascii_isspace(text[at - 1])) &&
        (at + 2 == text.size() || absl::ascii_isspace(text[at + 2]))) {
      return at;
    }
  }
  return std::string_view::npos;
}

Parsed<InputSpec::Elements> ParseElementRange(std::string_view text, std::size_t offset) {
  text = absl::StripAsciiWhitespace(text);
  const std::size_t dots = text.find("..");
  InputSpec::Elements range;
  if (dots == std::string_view::npos || !absl::SimpleAtoi(text.substr(0, dots), &range.min) ||
      !absl::SimpleAtoi(text.substr(dots + 2), &range.max)) {
    return NotationError{.offset = offset,
                         .message = "`in` is not followed by a range of whole numbers",
                         .help = "write both ends, as in `i64[batch, seq] in 0..30521`"};
  }
  if (range.min > range.max) {
    return NotationError{.offset = offset,
                         .message = fmt::format("the range {}..{} is empty", range.min, range.max),
                         .help = fmt::format("write {}..{}", range.max, range.min)};
  }
  return range;
}

}  // namespace

Parsed<DimSpec> ParseDimSizes(std::string_view text) {
  constexpr std::string_view kIn = " in ";
  const std::size_t in = text.find(kIn);
  std::optional<std::string> formula = ParseSizeFormula(text.substr(0, in));
  if (!formula) return ParseSizeRange(text, text);
  Parsed<DimSpec> parsed = in == std::string_view::npos
                               ? DimSpec{.max = SizeRange::kEndless}
                               : ParseSizeRange(text, text.substr(in + kIn.size()));
  if (auto* dim = std::get_if<DimSpec>(&parsed)) dim->formula = *std::move(formula);
  return parsed;
}

std::string ToString(const DimSpec& dim) {
  if (!dim.ranged()) return dim.formula;
  const bool endless = dim.max == SizeRange::kEndless && dim.min != dim.max && dim.step == 1;
  const std::string range =
      endless ? fmt::format("{}..{}", dim.min, dim.max) : ToString(dim.range());
  return dim.formula.empty() ? range : fmt::format("{} in {}", dim.formula, range);
}

bool IsPlainDimName(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) && !absl::StrContains("-.", text[0]) &&
         text.find_first_of("+*/%()[]=") == std::string_view::npos &&
         !absl::StrContains(text, " - ");
}

Parsed<InputSpec> ParseInputType(std::string_view text) {
  const std::size_t promise = FindPromisedElements(text);
  const bool promises = promise != std::string_view::npos;
  const std::string_view typed = text.substr(0, promise);
  Parsed<InputSpec> parsed = InputSpec();
  if (!promises || !absl::StripAsciiWhitespace(typed).empty()) {
    parsed = ParseTypeAndShape(typed, ParseInputAxis,
                               "write a size, a name, a range such as 1..512, a formula of other "
                               "dims, or `_` to keep the model's own dim");
  }
  InputSpec* input = std::get_if<InputSpec>(&parsed);
  if (input == nullptr || !promises) return parsed;
  const auto elements = ParseElementRange(text.substr(promise + 2), promise);
  if (const auto* mistake = std::get_if<NotationError>(&elements)) return *mistake;
  input->elements = std::get<InputSpec::Elements>(elements);
  return parsed;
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
  if (input.elements) {
    const std::string typed = ToString(InputSpec{.type = input.type, .shape = input.shape});
    return fmt::format("{}{}in {}..{}", typed, typed.empty() ? "" : " ", input.elements->min,
                       input.elements->max);
  }
  if (!input.shape) return input.type;
  std::vector<std::string> dims;
  dims.reserve(input.shape->size());
  for (const InputSpec::Axis& axis : *input.shape) dims.push_back(AxisText(axis));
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
