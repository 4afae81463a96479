#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "onnx/format/file.h"
#include "onnx/format/model_source.h"

// Where an artifact goes, and what is there now. All here throw WriteRefusal or std::system_error,
// and change nothing.
namespace bbc::core {

// The two names of an artifact. Their folder is resolved, so what is guarded is what is written.
struct Destination {
  explicit Destination(const std::filesystem::path& path);

  std::filesystem::path folder;
  std::filesystem::path model;
  std::filesystem::path data;
};

struct Occupants {
  std::optional<FileStatus> model;
  std::optional<FileStatus> data;  // Left out if writing does not touch it.
  bool data_is_foreign = false;    // The model there does not name it, so some other may.
};

// Refuses names that are the source's, or no regular files. An artifact without weights of its own
// touches only those that the artifact before it owned.
Occupants InspectOccupants(const Destination& destination, const ModelSource& source,
                           bool writes_data);

// Lets nobody read the new files who cannot read the model, its weights, or what they replace.
mode_t ModeFor(const Destination& destination, const ModelSource& source,
               const Occupants& occupants);

}  // namespace bbc::core
