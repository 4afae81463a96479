#pragma once

#include <csignal>

namespace bbc::core {

// Delays, on this thread, the requests to stop that would end the process at once, so that what is
// half done can be finished or undone first. They take effect when this is destroyed. Signals that
// the program handles, ignores or blocks are left to it.
class HeldInterrupts {
 public:
  HeldInterrupts();
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts();

  // Throws std::system_error if one has come.
  void StopIfAsked() const;

 private:
  sigset_t held_{};
};

}  // namespace bbc::core
