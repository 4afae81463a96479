#pragma once

#include <nanobind/nanobind.h>

namespace bbc::python {

// Lets other threads run. Unlike nanobind's guard, it survives in a daemon thread that is still at
// work when the interpreter ends.
class ReleasedGil {
 public:
  ReleasedGil();
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil();

  // Has the process wait for such threads before it destroys the library's tables.
  static void AwaitAtExit();

 private:
  PyThreadState* thread_;
};

inline constexpr nanobind::call_guard<ReleasedGil> kWithoutGil;

}  // namespace bbc::python
