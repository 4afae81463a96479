#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/text.h"
#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "rules/network/families.h"
#include "rules/operands.h"

namespace bbc::core {
namespace {

// In a parsed term, one character stands for the ellipsis. It sorts before every letter.
constexpr char kEllipsis = '.';

struct EinsumEquation {
  std::vector<std::string> inputs;
  std::string output;
};

[[noreturn]] void FailEquation(std::string_view problem) {
  RuleContext::Fail(checks::kInvalidAttribute, fmt::format("`equation` {}", problem),
                    "write one term of letters for each input, as in `bij,bjk->bik`");
}

std::string ParseEinsumTerm(std::string_view text) {
  std::string term(text);
  const std::size_t ellipsis = term.find("...");
  if (ellipsis != std::string::npos) term.erase(ellipsis, 3);
  if (!std::ranges::all_of(term, absl::ascii_isalpha)) {
    FailEquation(
        fmt::format("has the term `{}`, which is not letters and at most one `...`", text));
  }
  if (ellipsis != std::string::npos) term.insert(ellipsis, 1, kEllipsis);
  return term;
}

EinsumEquation ParseEinsum(std::string_view written) {
  const std::string text = absl::StrReplaceAll(written, {{" ", ""}});
  const std::size_t arrow = text.find("->");
  EinsumEquation equation;
  std::map<char, int> uses;
  for (const std::string_view term : absl::StrSplit(std::string_view(text).substr(0, arrow), ',')) {
    for (const char label : equation.inputs.emplace_back(ParseEinsumTerm(term))) ++uses[label];
  }
  if (arrow == std::string::npos) {
    for (const auto& [label, count] : uses) {
      if (count == 1 || label == kEllipsis) equation.output += label;
    }
    return equation;
  }
  equation.output = ParseEinsumTerm(std::string_view(text).substr(arrow + 2));
  for (const char label : equation.output) {
    if (label == kEllipsis) continue;
    if (!uses.contains(label)) {
      FailEquation(fmt::format("has `{}` in its output, but in no input", label));
    }
    if (std::ranges::count(equation.output, label) > 1) {
      FailEquation(fmt::format("has `{}` more than once in its output", label));
    }
  }
  return equation;
}

// What the operands say of each label and of the ellipsis.
class EinsumSizes {
 public:
  explicit EinsumSizes(RuleContext& context) : context_(context) {}

  void AddOperand(int input, std::string_view term) {
    const std::size_t ellipsis = term.find(kEllipsis);
    const bool open = ellipsis != std::string_view::npos;
    const int letters = static_cast<int>(term.size()) - (open ? 1 : 0);
    RequireRankBetween(context_, input, letters, open ? kMaxRank : letters);
    const Shape& shape = context_.InputShape(input);
    std::map<char, Dim> own;
    for (std::size_t i = 0; i < term.size(); ++i) {
      if (i == ellipsis) continue;
      const Dim size = shape[static_cast<int>(i) - (i > ellipsis ? std::ssize(term) : 0)];
      Dim& known = own[term[i]];
      known = RequireEqual(context_, known, size, "the axes of a diagonal");
    }
    for (const auto& [label, size] : own) AddLabel(label, size);
    if (open) AddEllipsis(shape, static_cast<int>(ellipsis), shape.rank() - letters);
  }

  Shape Result(std::string_view term) const {
    if (term.find(kEllipsis) == std::string_view::npos && ellipsis_.rank() > 0) {
      FailEquation("has `...` in an input, but not in its output");
    }
    Dims result;
    for (const char label : term) {
      if (label != kEllipsis) {
        result.push_back(labels_.at(label));
      } else if (ellipsis_.ranked()) {
        result.insert(result.end(), ellipsis_.dims().begin(), ellipsis_.dims().end());
      } else {
        return {};
      }
    }
    return result;
  }

 private:
  // Between operands, a label of size 1 broadcasts.
  void AddLabel(char label, Dim size) {
    Dim& known = labels_.try_emplace(label, 1).first->second;
    context_.Require(CanBroadcast(known, size), [&] {
      return Failure{
          .check = &checks::kShapeMismatch,
          .message =
              fmt::format("`{}` is {} in one operand, but {} in another", label, known, size),
          .help = "check the order of the letters in `equation` against the operands' axes"};
    });
    known = BroadcastDims(context_, known, size);
  }

  void AddEllipsis(const Shape& shape, int first, int count) {
    if (!shape.ranked()) {
      ellipsis_ = Shape();
      return;
    }
    if (count > 0 && ellipsis_.rank() > 0 && count != ellipsis_.rank()) {
      RuleContext::Fail(checks::kRankMismatch,
                        fmt::format("`...` stands for {} in one operand, but {} in another",
                                    Counted(ellipsis_.rank(), "dim"), count),
                        "unsqueeze the operand with fewer dims");
    }
    const auto begin = shape.dims().begin() + first;
    ellipsis_ = BroadcastShapes(context_, ellipsis_, Dims(begin, begin + count));
  }

  RuleContext& context_;
  std::map<char, Dim> labels_;
  Shape ellipsis_ = Shape::Scalar();
};

void Einsum(RuleContext& context) {
  const EinsumEquation equation = ParseEinsum(context.String("equation", ""));
  if (std::ssize(equation.inputs) != context.input_count()) {
    FailEquation(fmt::format("has {}, but the node has {}",
                             Counted(std::ssize(equation.inputs), "input term"),
                             Counted(context.input_count(), "input")));
  }
  EinsumSizes sizes(context);
  for (int i = 0; i < context.input_count(); ++i) sizes.AddOperand(i, equation.inputs[i]);
  context.SetShape(0, sizes.Result(equation.output));
}

}  // namespace

void AddEinsumRule(RuleRegistry& registry) { registry.Add("", {"Einsum"}, Einsum); }

}  // namespace bbc::core
