#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bbc::core {

using TableRow = std::vector<std::string>;

// Escapes the cells and lines them up in columns, one row a line.
std::string Table(std::span<const TableRow> rows, std::string_view indent);

// "86.2 MiB"
std::string BytesText(std::uint64_t bytes);
// "batch=1 and sequence=128"
std::string SizesText(const std::map<std::string, std::int64_t>& sizes);

}  // namespace bbc::core
