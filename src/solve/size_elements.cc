#include "solve/size_elements.h"

#include <algorithm>
#include <cstdint>
#include <variant>

#include "base/checked.h"
#include "base/limits.h"

namespace bbc::core {

std::optional<std::vector<Element>> SizeElementsOf(const SolvedValue& value) {
  // Enough for the pads of the highest rank.
  constexpr std::int64_t kMostElements = std::int64_t{2} * kMaxRank;
  const bool is_bool = ElementOf(value.type) == ElementType::kBool;
  if (!is_bool && !IsInteger(ElementOf(value.type))) return std::nullopt;
  const Contents& contents = value.fact->contents;
  if (contents.elements.empty() || !value.fact->form.plain()) return std::nullopt;
  const std::optional<Ints> dims = value.fact->shape.Static();
  const std::optional<std::int64_t> count = dims ? CheckedProduct(*dims) : std::nullopt;
  if (!count || *count < 1 || *count > kMostElements) return std::nullopt;

  const auto follows_from_sizes = [&](const Element& element) {
    if (const Cond* flag = std::get_if<Cond>(&element)) {
      return is_bool && StageOf(*flag) <= DimStage::kInput;
    }
    const Dim* size = std::get_if<Dim>(&element);
    return size != nullptr && !is_bool && StageOf(*size) <= DimStage::kInput;
  };
  if (!std::ranges::all_of(contents.elements, follows_from_sizes)) return std::nullopt;
  if (contents.uniform) return std::vector(*count, contents.elements.front());
  return std::ssize(contents.elements) == *count ? std::optional(contents.elements) : std::nullopt;
}

}  // namespace bbc::core
