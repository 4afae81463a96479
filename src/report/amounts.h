#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace bbc::core {

// "12 bytes", "2.1 MiB"
std::string BytesText(std::uint64_t bytes);
// "batch=1 and sequence=128"
std::string SizesText(const std::map<std::string, std::int64_t>& sizes);

}  // namespace bbc::core
