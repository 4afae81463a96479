#pragma once

#include <string>

#include "bindings/spec.h"

namespace bbc::core {

// JSON on one line, which ReadSpec reads back. Equal specs give equal text, whatever their places.
std::string WriteSpec(const Spec& spec);

// The same, indented for a person to edit, and with a final newline.
std::string WriteIndentedSpec(const Spec& spec);

}  // namespace bbc::core
