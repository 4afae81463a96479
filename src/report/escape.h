#pragma once

#include <string>
#include <string_view>

// Keeps names from a model text, wherever they are shown.
namespace bbc::core {

// One line that neither a terminal nor a CI log acts on. Control and invisible characters and
// invalid UTF-8 become escapes such as \x1b, and a very long word or line loses its middle.
std::string Printable(std::string_view text);
std::string PrintableInFull(std::string_view text);

// At most `limit` bytes from the start or the end of `text`, without splitting a character.
std::string_view FirstBytes(std::string_view text, std::size_t limit);
std::string_view LastBytes(std::string_view text, std::size_t limit);

// The columns that printable text takes on a terminal.
std::size_t DisplayWidth(std::string_view text);

}  // namespace bbc::core
