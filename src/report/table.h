#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bbc::core {

using TableRow = std::vector<std::string>;

// Escapes the cells and lines them up in columns, one row a line.
std::string Table(std::span<const TableRow> rows, std::string_view indent);

}  // namespace bbc::core
