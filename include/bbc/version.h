#pragma once

#include <string_view>

#include "bbc/export.h"

namespace bbc {

struct Versions {
  std::string_view bbc;
  std::string_view onnx;
  int newest_opset = 0;     // Of the default domain.
  int artifact_format = 0;  // What this release writes; it reads every earlier one too.
};

BBC_API Versions GetVersions();

}  // namespace bbc
