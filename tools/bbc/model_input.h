#pragma once

#include <string>
#include <string_view>

#include "bbc/batch.h"

// A model as the command line names it: by its path, or as standard input.
namespace bbc::cli {

inline constexpr std::string_view kStandardInput = "-";

std::string ShownName(std::string_view path);

// Both throw std::system_error if standard input cannot be read.
Result CompileNamed(std::string_view path, const Compiler& compiler,
                    const Observers& observers = {});
// With the bindings that its bbc.json gives it.
Result CompileNamed(std::string_view path, const Settings& settings,
                    const Observers& observers = {});
Compiler CompilerForNamed(std::string_view path, const Settings& settings);

}  // namespace bbc::cli
