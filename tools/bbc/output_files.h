#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "arguments.h"
#include "bbc/write_options.h"

namespace bbc::cli {

// Where `compile` writes. Throws UsageError if that is the spec or the remarks file.
std::filesystem::path ArtifactPath(const Arguments& arguments);

WriteOptions WriteOptionsFor(const Arguments& arguments);

class RemarksFile {
 public:
  // Replaces only a file of remarks, and so never a model, its weights or a spec. Throws
  // UsageError or std::system_error.
  explicit RemarksFile(const std::filesystem::path& path);

  // Throws std::system_error.
  void Append(std::string_view lines);

 private:
  [[noreturn]] void FailToWrite() const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace bbc::cli
