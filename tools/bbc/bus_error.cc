#include "bus_error.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "bbc/diagnostic.h"

// All here runs in a signal handler, and so allocates nothing.
namespace bbc::cli {
namespace {

// A line of /proc/self/maps starts with "FIRST-END" and ends with the file's path.
std::string_view FileIfMappedAt(std::string_view line, std::uintptr_t address) {
  const char* const line_end = line.data() + line.size();
  std::uintptr_t first = 0;
  std::uintptr_t end = 0;
  const char* const dash = std::from_chars(line.data(), line_end, first, 16).ptr;
  if (dash != line_end) std::from_chars(dash + 1, line_end, end, 16);
  if (address < first || address >= end) return {};
  return line.substr(std::min(line.find('/'), line.size()));
}

std::string_view FileMappedAt(std::uintptr_t address, std::span<char> line) {
  const int maps = ::open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  std::size_t size = 0;
  for (char letter = 0; ::read(maps, &letter, 1) == 1;) {
    if (letter != '\n') {
      // A name must not steer the terminal.
      const bool is_plain = letter >= ' ' && letter <= '~';
      if (size < line.size()) line[size++] = is_plain ? letter : '?';
      continue;
    }
    const std::string_view file = FileIfMappedAt({line.data(), size}, address);
    if (!file.empty()) return file;
    size = 0;
  }
  return "a model";
}

void OnBusError(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code != BUS_ADRERR) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  std::array<char, 8192> line{};
  const std::array<std::string_view, 3> message = {
      "error[cannot-read]: `", FileMappedAt(reinterpret_cast<std::uintptr_t>(info->si_addr), line),
      "` was cut short while bbc read it; run bbc again once the file is complete\n"};
  for (const std::string_view part : message) {
    if (::write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  ::_exit(static_cast<int>(Status::kCouldNotRun));
}

}  // namespace

void ReportBusErrors() {
  struct sigaction action{};
  action.sa_sigaction = OnBusError;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGBUS, &action, nullptr);
}

}  // namespace bbc::cli
