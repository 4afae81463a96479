#pragma once

#include <span>
#include <string>

#include "bbc/inspection.h"

// The chain behind a value. A link that no earlier one has led to starts a tree of its own.
namespace bbc::core {

std::string ChainAsText(std::span<const ChainLink> chain);
std::string ChainAsMermaid(std::span<const ChainLink> chain);
std::string ChainAsJson(std::span<const ChainLink> chain);

}  // namespace bbc::core
