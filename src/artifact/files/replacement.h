#pragma once

#include <filesystem>

#include "artifact/files/destination.h"
#include "artifact/files/interrupts.h"
#include "artifact/files/staged_file.h"
#include "onnx/format/file.h"

// Puts a model and its weights in place, so that no name ever pairs one with another's.
namespace bbc::core {

// Keeps other writers of artifacts out of a folder for as long as it is open. It needs no file of
// its own, and ends with the process. Throws WriteRefusal after a long wait.
FileDescriptor LockFolder(const std::filesystem::path& folder, const HeldInterrupts& interrupts);

// The folder is locked. `data` may be null. If this throws, the occupants are back in place.
void ReplaceOccupants(const Destination& destination, const Occupants& occupants, StagedFile& model,
                      StagedFile* data);

}  // namespace bbc::core
