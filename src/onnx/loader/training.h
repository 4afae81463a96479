#pragma once

#include <span>
#include <string_view>

#include "ir/model.h"

namespace bbc::core {

// Notes which values and functions the TrainingInfoProtos use. Their own graphs are not solved.
void ReadTraining(std::span<const std::string_view> encoded, Model& model);

}  // namespace bbc::core
