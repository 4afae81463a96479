#pragma once

#include <string>
#include <string_view>

namespace bbc::core {

// A JSON string, with its quotes. A byte that is not UTF-8 is read as Latin-1.
std::string JsonQuoted(std::string_view text);

}  // namespace bbc::core
