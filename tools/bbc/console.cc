#include "console.h"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "fmt/format.h"

namespace bbc::cli {
namespace {

std::string_view EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool StderrIsTerminal() { return isatty(STDERR_FILENO) == 1 && EnvironmentValue("TERM") != "dumb"; }

class CopyBar {
 public:
  CopyBar() = default;
  CopyBar(const CopyBar&) = delete;
  CopyBar& operator=(const CopyBar&) = delete;
  ~CopyBar() {
    if (drawn_) PrintToStderr("\r\x1b[K");
  }

  void Update(std::uint64_t done, std::uint64_t total) {
    if (total == 0 || Clock::now() < next_draw_) return;
    next_draw_ = Clock::now() + kRedrawInterval;
    drawn_ = true;
    PrintToStderr(fmt::format("\rcopying weights [{:{}}] {} of {} MiB",
                              std::string(kWidth * done / total, '='), kWidth, done / kMiB,
                              total / kMiB));
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kRedrawInterval{100};
  static constexpr std::uint64_t kWidth = 30;
  static constexpr std::uint64_t kMiB = std::uint64_t{1} << 20U;

  Clock::time_point next_draw_ = Clock::now() + std::chrono::seconds(1);
  bool drawn_ = false;
};

}  // namespace

void PrintToStdout(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void PrintToStderr(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

Format StderrFormat() {
  return StderrIsTerminal() && EnvironmentValue("NO_COLOR").empty() ? Format::kColourText
                                                                    : Format::kText;
}

Progress ProgressBar() {
  if (!StderrIsTerminal()) return nullptr;
  return [bar = std::make_shared<CopyBar>()](std::uint64_t done, std::uint64_t total) {
    bar->Update(done, total);
  };
}

}  // namespace bbc::cli
