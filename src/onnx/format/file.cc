#include "onnx/format/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/ascii.h"

namespace bbc::core {

void ThrowErrno() { throw std::system_error(errno, std::generic_category()); }

std::string ReasonOf(std::error_code error) {
  if (error == std::errc::invalid_seek) return "it is not a regular file";
  std::string reason = error.message();
  reason[0] = absl::ascii_tolower(reason[0]);
  return reason;
}

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) ::close(number_);
}

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (!file_ || ::fstat(file_.number(), &status_) != 0) ThrowErrno();
  if (!S_ISREG(status_.st_mode)) {
    throw std::system_error(S_ISDIR(status_.st_mode) ? EISDIR : ESPIPE, std::generic_category());
  }
}

bool InputFile::HasChanged() const {
  FileStatus now{};
  return ::fstat(descriptor(), &now) != 0 || !now.IsSameVersion(status_);
}

std::string InputFile::Read(std::uint64_t offset, std::size_t length) const {
  std::string bytes(length, '\0');
  std::size_t done = 0;
  while (done < length) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::pread(descriptor(), &bytes[done], length - done, static_cast<off_t>(offset + done)));
    if (count < 0) ThrowErrno();
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

MappedFile::MappedFile(const std::filesystem::path& path) : file_(path) {
  if (file_.size() == 0) return;
  address_ = ::mmap(nullptr, file_.size(), PROT_READ, MAP_PRIVATE, file_.descriptor(), 0);
  if (address_ == MAP_FAILED) ThrowErrno();
}

MappedFile::~MappedFile() {
  if (address_ != nullptr) ::munmap(address_, file_.size());
}

std::optional<std::uint64_t> MappedFile::OffsetOf(std::string_view range) const {
  const std::uint64_t offset =
      reinterpret_cast<std::uintptr_t>(range.data()) - reinterpret_cast<std::uintptr_t>(address_);
  if (offset >= file_.size() || range.size() > file_.size() - offset) return std::nullopt;
  return offset;
}

}  // namespace bbc::core
