#include "artifact/files/interrupts.h"

#include <array>
#include <cerrno>
#include <system_error>

namespace bbc::core {
namespace {

constexpr std::array kStopSignals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

}  // namespace

HeldInterrupts::HeldInterrupts() {
  sigset_t blocked{};
  ::pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  ::sigemptyset(&held_);
  for (const int signal : kStopSignals) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_DFL && ::sigismember(&blocked, signal) == 0) {
      ::sigaddset(&held_, signal);
    }
  }
  ::pthread_sigmask(SIG_BLOCK, &held_, nullptr);
}

HeldInterrupts::~HeldInterrupts() { ::pthread_sigmask(SIG_UNBLOCK, &held_, nullptr); }

void HeldInterrupts::StopIfAsked() const {
  sigset_t pending{};
  ::sigpending(&pending);
  ::sigandset(&pending, &pending, &held_);
  if (::sigisemptyset(&pending) == 0) throw std::system_error(EINTR, std::generic_category());
}

}  // namespace bbc::core
