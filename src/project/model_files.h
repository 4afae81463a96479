#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "diag/findings.h"
#include "project/project.h"

namespace bbc::core {

// As given, each folder's sorted, without repeats. A folder stands for the .onnx and .onnxtxt files
// below it, but for artifacts, what is hidden and what a bbc.json excludes.
std::vector<std::filesystem::path> FindModels(std::span<const std::filesystem::path> paths,
                                              bool force_exclude, ProjectFinder& projects,
                                              Findings& findings);

}  // namespace bbc::core
