#include "compilation/wording.h"

#include <vector>

#include "base/text.h"
#include "fmt/format.h"

namespace bbc::core {

std::string QuotedNames(std::span<const std::string_view> names) {
  std::vector<std::string> quoted;
  quoted.reserve(names.size());
  for (const std::string_view name : names) quoted.push_back(fmt::format("`{}`", name));
  return JoinWords(quoted, "and");
}

std::string NameBinding(const Slot& binding) {
  if (binding.place.line == 0) return fmt::format("slot `{}`", binding.name);
  return fmt::format("slot `{}` ({}:{})", binding.name, binding.place.file, binding.place.line);
}

}  // namespace bbc::core
