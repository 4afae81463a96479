#include "gil.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

namespace bbc::python {
namespace {

std::atomic<int>& RunningCalls() {
  static std::atomic<int> count = 0;
  return count;
}

}  // namespace

ReleasedGil::ReleasedGil() {
  ++RunningCalls();
  thread_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  --RunningCalls();
  RunningCalls().notify_all();
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Before 3.14, Python ends a late thread by unwinding it, which would abort the process.
    while (true) ::pause();
  }
}

void ReleasedGil::AwaitAtExit() {
  Py_AtExit([] {
    while (const int count = RunningCalls()) RunningCalls().wait(count);
  });
  ::pthread_atfork(nullptr, nullptr, [] { RunningCalls() = 0; });
}

}  // namespace bbc::python
