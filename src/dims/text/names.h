#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// Symbol names are Python identifiers, so that formulas are Python expressions.
namespace bbc::core {

// How many bytes at the start of `text` are letters, digits and underscores.
std::size_t WordLength(std::string_view text);

// `text` if it is an identifier and not reserved, else one that resembles it.
std::string MakeIdentifier(std::string_view text);

// The words of a formula that stand for dims, in order and with repeats.
std::vector<std::string_view> NamesIn(std::string_view formula);

}  // namespace bbc::core
