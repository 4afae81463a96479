#include "artifact/files/replacement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "artifact/files/refusal.h"

namespace bbc::core {
namespace {

constexpr std::chrono::seconds kLongestWait{60};
constexpr std::chrono::milliseconds kWaitStep{2};

std::filesystem::path SetAside(const std::filesystem::path& path) {
  std::filesystem::path aside = TemporaryNameBeside(path);
  std::filesystem::rename(path, aside);
  return aside;
}

bool PutBack(const std::filesystem::path& aside, const std::filesystem::path& path) {
  return aside.empty() || std::rename(aside.c_str(), path.c_str()) == 0;
}

}  // namespace

FileDescriptor LockFolder(const std::filesystem::path& folder, const HeldInterrupts& interrupts) {
  FileDescriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto deadline = std::chrono::steady_clock::now() + kLongestWait;
  // A folder that cannot be locked at all, such as one that may not be listed, is still written to.
  while (::flock(lock.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    interrupts.StopIfAsked();
    if (std::chrono::steady_clock::now() > deadline) {
      throw WriteRefusal{"another process keeps its folder locked",
                         "wait for that process; do not run bbc under `flock` on that folder"};
    }
    std::this_thread::sleep_for(kWaitStep);
  }
  return lock;
}

// Two names cannot change in one step. So the old model leaves first and the new one comes last:
// a crash in between leaves no model, never one with the wrong weights.
void ReplaceOccupants(const Destination& destination, const Occupants& occupants, StagedFile& model,
                      StagedFile* data) {
  if (data == nullptr) {
    model.Commit();
    if (occupants.data) ::unlink(destination.data.c_str());
    return;
  }
  std::filesystem::path old_model;
  std::filesystem::path old_data;
  bool data_is_new = false;
  absl::Cleanup undo = [&] {
    if (data_is_new && ::unlink(destination.data.c_str()) != 0) return;
    if (PutBack(old_data, destination.data)) PutBack(old_model, destination.model);
  };
  if (occupants.model) old_model = SetAside(destination.model);
  if (occupants.data) old_data = SetAside(destination.data);
  data->Commit();
  data_is_new = true;
  model.Commit();
  std::move(undo).Cancel();
  if (occupants.model) ::unlink(old_model.c_str());
  if (occupants.data) ::unlink(old_data.c_str());
}

}  // namespace bbc::core
