#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "onnx/loader/faults.h"

// Names the files that get mistaken for a model.
namespace bbc::core {

inline constexpr std::size_t kLongestLfsPointer = 1024;
inline constexpr std::string_view kFetchFromLfs =
    "run `git lfs pull`; in GitHub Actions, check out with `lfs: true`";
bool IsLfsPointer(std::string_view bytes);

// What a file is and what to do, if its first bytes show it to be no ONNX in either syntax.
std::optional<FaultText> RecogniseForeignFile(std::string_view bytes);

// The same for any file that does not start as a binary model does.
std::optional<FaultText> ExplainNonModel(std::string_view bytes);

// Whether the fields at the start are those of a ModelProto.
bool StartsAsModel(std::string_view bytes);

}  // namespace bbc::core
