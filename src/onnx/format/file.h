#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

// Thin owners of what the operating system hands out. Failures throw std::system_error.
namespace bbc::core {

[[noreturn]] void ThrowErrno();
// "no such file or directory"
std::string ReasonOf(std::error_code error);

// Thrown when a file is no longer what it was when bbc first read it.
struct FileChanged {
  std::filesystem::path path;
};

struct FileStatus : stat {
  bool IsSameFile(const FileStatus& other) const {
    return st_dev == other.st_dev && st_ino == other.st_ino;
  }
  bool IsSameVersion(const FileStatus& other) const {
    return IsSameFile(other) && st_size == other.st_size &&
           st_mtim.tv_sec == other.st_mtim.tv_sec && st_mtim.tv_nsec == other.st_mtim.tv_nsec;
  }
};

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// A regular file, open for reading.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  int descriptor() const { return file_.number(); }
  // As they were when it was opened.
  const FileStatus& status() const { return status_; }
  std::uint64_t size() const { return status_.st_size; }
  bool HasChanged() const;
  // Shorter where the file ends first.
  std::string Read(std::uint64_t offset, std::size_t length) const;

 private:
  FileDescriptor file_;
  FileStatus status_{};
};

class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const InputFile& file() const { return file_; }
  std::string_view bytes() const { return {static_cast<const char*>(address_), file_.size()}; }
  // Where `range` starts in the file, if it is a part of bytes().
  std::optional<std::uint64_t> OffsetOf(std::string_view range) const;

 private:
  InputFile file_;
  void* address_ = nullptr;
};

}  // namespace bbc::core
