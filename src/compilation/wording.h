#pragma once

#include <span>
#include <string>
#include <string_view>

#include "bindings/spec.h"

// Phrases that the diagnostics of several checks share.
namespace bbc::core {

// "`a`, `b` and `c`"; a long list is cut short.
std::string QuotedNames(std::span<const std::string_view> names);

// "slot `model` (spec.json:12)", or without the place for a binding made in code.
std::string NameBinding(const Slot& binding);

}  // namespace bbc::core
