#include "onnx/emitter/staged_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>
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

}  // namespace

// Not mkstemp, whose files only their owner may read. The name is not hidden, since a kill leaves
// the file behind.
StagedFile::StagedFile(std::filesystem::path target)
    : target_(std::move(target)),
      temporary_(target_.parent_path() / fmt::format("bbc-{:08x}.partial", std::random_device()())),
      file_(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (!file_) ThrowErrno();
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void StagedFile::Write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > kBufferBytes) Flush();
  if (bytes.size() > kBufferBytes) return WriteAll(file_, bytes);
  pending_ += bytes;
}

void StagedFile::Copy(const InputFile& source, std::uint64_t offset, std::uint64_t length,
                      absl::FunctionRef<void(std::uint64_t)> advance) {
  Flush();
  auto position = static_cast<off_t>(offset);
  while (length > 0) {
    const ssize_t count = TEMP_FAILURE_RETRY(::sendfile(
        file_.number(), source.descriptor(), &position, std::min(length, kCopyStepBytes)));
    if (count < 0) ThrowErrno();
    if (count == 0) throw std::system_error(ENODATA, std::generic_category());
    // Only a hint: the disk works while the next step is copied, and leaves less for the sync.
    if (std::cmp_equal(count, kCopyStepBytes))
      ::sync_file_range(file_.number(), 0, 0, SYNC_FILE_RANGE_WRITE);
    length -= count;
    advance(count);
  }
}

void StagedFile::Finish() {
  Flush();
  if (::fsync(file_.number()) != 0) ThrowErrno();
  file_ = FileDescriptor();
}

void StagedFile::Commit() {
  std::filesystem::rename(temporary_, target_);
  temporary_.clear();
}

void StagedFile::Flush() {
  WriteAll(file_, pending_);
  pending_.clear();
}

}  // namespace bbc::core
