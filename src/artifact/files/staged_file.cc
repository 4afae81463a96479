#include "artifact/files/staged_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <random>
#include <utility>

#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr std::size_t kBufferBytes = std::size_t{1} << 16;
constexpr std::uint64_t kCopyStepBytes = std::uint64_t{1} << 23;

void WriteAll(const FileDescriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file.number(), bytes.data(), bytes.size()));
    if (count < 0) ThrowErrno();
    bytes.remove_prefix(count);
  }
}

// The only path to a file that has no name.
std::string PathInProc(const FileDescriptor& file) {
  return fmt::format("/proc/self/fd/{}", file.number());
}

bool GiveName(const FileDescriptor& file, const std::filesystem::path& name) {
  return ::linkat(AT_FDCWD, PathInProc(file).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) ==
         0;
}

}  // namespace

std::filesystem::path TemporaryNameBeside(const std::filesystem::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format("bbc-{:08x}{:08x}.partial", random(), random());
}

StagedFile::StagedFile(std::filesystem::path target, mode_t mode)
    : target_(std::move(target)),
      file_(::open(target_.parent_path().c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode)) {
  if (file_ && ::access(PathInProc(file_).c_str(), F_OK) == 0) return;
  // NFS and FAT have no files without a name.
  temporary_ = TemporaryNameBeside(target_);
  file_ = FileDescriptor(::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file_) ThrowErrno();
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void StagedFile::Write(std::string_view bytes) {
  size_ += bytes.size();
  if (pending_.size() + bytes.size() > kBufferBytes) Flush();
  if (bytes.size() > kBufferBytes) return WriteAll(file_, bytes);
  pending_ += bytes;
}

void StagedFile::PadTo(std::uint64_t size) { Write(std::string(size - size_, '\0')); }

bool StagedFile::Copy(const InputFile& source, std::uint64_t offset, std::uint64_t length,
                      Advance advance) {
  Flush();
  auto position = static_cast<off_t>(offset);
  while (length > 0) {
    const std::size_t step = std::min(length, kCopyStepBytes);
    const ssize_t count = TEMP_FAILURE_RETRY(
        copies_ranges_
            ? ::copy_file_range(source.descriptor(), &position, file_.number(), nullptr, step, 0)
            : ::sendfile(file_.number(), source.descriptor(), &position, step));
    // Only copy_file_range makes reflinks, but it does not cross file systems. A true failure
    // comes again from sendfile.
    if (count <= 0 && std::exchange(copies_ranges_, false)) continue;
    if (count < 0) ThrowErrno();
    if (count == 0) return false;
    size_ += count;
    length -= count;
    // Only a hint: the disk works while the next step is copied, and leaves less for the sync.
    if (size_ - sent_to_disk_ >= kCopyStepBytes) {
      const auto start = static_cast<off_t>(std::exchange(sent_to_disk_, size_));
      ::sync_file_range(file_.number(), start, 0, SYNC_FILE_RANGE_WRITE);
    }
    advance(count);
  }
  return true;
}

void StagedFile::Finish() {
  Flush();
  if (::fsync(file_.number()) != 0) ThrowErrno();
}

bool StagedFile::EqualsTarget(Advance advance) const {
  const InputFile staged(temporary_.empty() ? PathInProc(file_) : temporary_.native());
  const InputFile target(target_);
  if (staged.size() != target.size()) return false;
  for (std::uint64_t offset = 0; offset < size_; offset += kCopyStepBytes) {
    const std::size_t step = std::min(size_ - offset, kCopyStepBytes);
    if (staged.Read(offset, step) != target.Read(offset, step)) return false;
    advance(0);
  }
  return true;
}

void StagedFile::Commit() {
  if (temporary_.empty()) {
    if (GiveName(file_, target_)) return;
    // A link cannot replace a file.
    if (errno != EEXIST) ThrowErrno();
    std::filesystem::path name = TemporaryNameBeside(target_);
    if (!GiveName(file_, name)) ThrowErrno();
    temporary_ = std::move(name);
  }
  std::filesystem::rename(temporary_, target_);
  temporary_.clear();
}

void StagedFile::Flush() {
  WriteAll(file_, pending_);
  pending_.clear();
}

}  // namespace bbc::core
