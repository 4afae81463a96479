#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "onnx/format/file.h"

namespace bbc::core {

// A fresh name beside `target`. It is not hidden, since a kill can leave the file behind.
std::filesystem::path TemporaryNameBeside(const std::filesystem::path& target);

// A file that takes its target's name when it is whole. Until then it has no name where the file
// system allows that, so not even a kill leaves it behind. Failures throw std::system_error.
class StagedFile {
 public:
  // Hears the size of each step of the work. It may throw.
  using Advance = absl::FunctionRef<void(std::uint64_t)>;

  StagedFile(std::filesystem::path target, mode_t mode);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  void Write(std::string_view bytes);
  void PadTo(std::uint64_t size);
  // The kernel copies the range, or shares its blocks. False if the source ends first.
  [[nodiscard]] bool Copy(const InputFile& source, std::uint64_t offset, std::uint64_t length,
                          Advance advance);
  // Brings all that was written to the disk, which is where a full one shows.
  void Finish();

  // After Finish.
  bool EqualsTarget(Advance advance) const;
  void Commit();

 private:
  void Flush();

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty while it has no name, and once it has the target's.
  FileDescriptor file_;
  std::string pending_;
  std::uint64_t size_ = 0;
  std::uint64_t sent_to_disk_ = 0;
  bool copies_ranges_ = true;
};

}  // namespace bbc::core
