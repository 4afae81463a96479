#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "onnx/format/file.h"

namespace bbc::core {

// A file that is written under a temporary name, and replaces its target in one step or not at
// all. Failures throw std::system_error.
class StagedFile {
 public:
  explicit StagedFile(std::filesystem::path target);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void Write(std::string_view bytes);
  // The kernel copies the range. `advance` hears the size of each step.
  void Copy(const InputFile& source, std::uint64_t offset, std::uint64_t length,
            absl::FunctionRef<void(std::uint64_t)> advance);
  // Brings all that was written to the disk, which is where a full one shows, and closes the file.
  void Finish();
  void Commit();

 private:
  void Flush();

  std::filesystem::path target_;
  std::filesystem::path temporary_;
  FileDescriptor file_;
  std::string pending_;
};

}  // namespace bbc::core
