#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "onnx/format/model_source.h"
#include "onnx/loader/faults.h"

namespace bbc::core {

// Where an artifact and its weights go. Planning it touches nothing.
struct Destination {
  struct Copy {
    std::filesystem::path from;
    std::filesystem::path to;
  };

  std::filesystem::path artifact;
  std::string weights_prefix;        // A folder to put before each location, if they must change.
  std::vector<Copy> weights;         // Those that are not there yet.
  std::optional<FaultText> refusal;  // Writing would destroy something.
};

// Throws std::system_error.
Destination PlanDestination(const ModelSource& source, const std::filesystem::path& path);

}  // namespace bbc::core
