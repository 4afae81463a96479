#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace bbc::core {

// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string_view> NearestName(std::string_view name,
                                            std::span<const std::string_view> candidates);

// "did you mean `x`?" if a candidate is close, else a list of them; empty if there are none.
std::string SuggestName(std::string_view name, std::span<const std::string_view> candidates);

// "a, b or c" for the conjunction "or". A long list is cut short, with a count of the rest.
std::string JoinWords(std::span<const std::string> words, std::string_view conjunction);

// "1 input", "3 inputs".
std::string Counted(std::int64_t count, std::string_view noun);

}  // namespace bbc::core
