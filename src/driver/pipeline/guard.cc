#include "driver/pipeline/guard.h"

#include <algorithm>
#include <exception>
#include <iterator>
#include <utility>

#include "diag/checks/driver.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// Not a std::exception, so that code which catches libonnx's errors lets it pass.
struct ProgramFault {
  std::string message;
};

std::string CurrentExceptionText() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

bool RunReportingFaults(absl::FunctionRef<void(Findings&)> work, Findings& findings) {
  try {
    work(findings);
    return true;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const ProgramFault& fault) {
    findings.Report(checks::kCallbackFailed,
                    {.message = fault.message, .help = "fix it in the program that embeds bbc"});
  } catch (...) {
    findings.Report(checks::kInternalError,
                    {.message = fmt::format("bbc failed: {}", CurrentExceptionText()),
                     .help = "please report this, with the model if you can"});
  }
  return false;
}

[[maybe_unused]] const std::vector<Diagnostic>& made_at_start_up = OutOfMemoryDiagnostics();

}  // namespace

bool DiagnosticLog::Run(absl::FunctionRef<void(Findings&)> work) noexcept {
  try {
    Findings findings;
    const bool finished = RunReportingFaults(work, findings);
    std::ranges::move(std::move(findings).Take(), std::back_inserter(entries_));
    return finished;
  } catch (...) {
    out_of_memory_ = true;
    return false;
  }
}

bool DiagnosticLog::ok() const {
  return std::ranges::none_of(all(),
                              [](const Diagnostic& entry) { return entry.level == Level::kError; });
}

const std::vector<Diagnostic>& DiagnosticLog::all() const {
  return out_of_memory_ ? OutOfMemoryDiagnostics() : entries_;
}

const std::vector<Diagnostic>& OutOfMemoryDiagnostics() {
  static const std::vector<Diagnostic> diagnostics = {
      {.name = std::string(checks::kOutOfMemory.name),
       .message = "bbc ran out of memory",
       .help = "give the process more memory, or check fewer models at once"}};
  return diagnostics;
}

void CallProgram(std::string_view kind, std::string_view name, absl::FunctionRef<void()> call) {
  try {
    call();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (...) {
    throw ProgramFault{fmt::format("{} `{}` threw: {}", kind, name, CurrentExceptionText())};
  }
}

}  // namespace bbc::core
