#include "query/diff/shared_sizes.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "dims/text/names.h"
#include "fmt/format.h"

namespace bbc::core {

SharedSizes::SharedSizes(const Solution& old_solution) {
  for (const InputDim& dim : old_solution.input_dims) env_.NewSymbol({.name = dim.name});
}

void SharedSizes::Bind(const Solution& new_solution, Dim dim, Dim size) {
  const std::vector<SymbolId> symbols = SymbolsOf(dim);
  if (!size.known() || symbols.size() != 1 || new_solution.env->SymbolDim(symbols[0]) != dim)
    return;
  meanings_.emplace(ToString(dim), size);
}

// Expressions belong to one DimEnv, so they cross to another as text.
std::string SharedSizes::Translated(std::string_view formula) const {
  constexpr auto kOperators = std::to_array<std::string_view>(
      {"and", "or", "not", "min", "max", "broadcast", "True", "False"});
  std::string text;
  while (!formula.empty()) {
    const std::size_t length = WordLength(formula);
    const std::string_view word = formula.substr(0, std::max<std::size_t>(length, 1));
    formula.remove_prefix(word.size());
    if (length == 0 || absl::ascii_isdigit(word[0]) || std::ranges::count(kOperators, word) > 0) {
      text += word;
      continue;
    }
    const auto meaning = meanings_.find(word);
    if (meaning == meanings_.end()) return "";
    text += fmt::format("({})", meaning->second);
  }
  return text;
}

}  // namespace bbc::core
