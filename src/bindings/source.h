#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/diagnostic.h"
#include "bindings/spec.h"

namespace bbc::core {

// A diagnostic at the place of one of the spec's entries. If the spec was read from text, it has
// that line as its excerpt, with a caret.
Diagnostic DiagnosticAt(const Spec& spec, const Place& place, std::string message,
                        std::string help);

}  // namespace bbc::core
