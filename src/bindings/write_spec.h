#pragma once

#include <span>
#include <string>

#include "bindings/spec.h"

namespace bbc::core {

// JSON on one line, which ReadSpec reads back. Equal specs give equal text, whatever their places.
std::string WriteSpec(const Spec& spec);

// The same, indented for a person to edit, and with a final newline. Each of `open_dims` is listed
// under `dims` as null.
std::string WriteIndentedSpec(const Spec& spec, std::span<const std::string> open_dims = {});

}  // namespace bbc::core
