#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "bbc/diagnostic.h"
#include "diag/findings.h"

// The boundary of the public API, which no exception crosses.
namespace bbc::core {

// The diagnostics of one public object.
class DiagnosticLog {
 public:
  // Keeps what `work` reports, and turns what it throws into a diagnostic. False if it threw.
  bool Run(absl::FunctionRef<void(Findings&)> work) noexcept;

  bool ok() const;
  const std::vector<Diagnostic>& all() const;
  // What may throw belongs inside Run.
  std::vector<Diagnostic>& entries() { return entries_; }

 private:
  std::vector<Diagnostic> entries_;
  std::atomic<bool> out_of_memory_ = false;
};

// Made before it is needed, when there may be no memory left to make it.
const std::vector<Diagnostic>& OutOfMemoryDiagnostics();

// Calls the embedding program. What it throws ends the enclosing Run, with `kind` and `name` as
// the culprit: "the stage", "quantise".
void CallProgram(std::string_view kind, std::string_view name, absl::FunctionRef<void()> call);

// A public object whose state is null ran out of memory.
template <typename State>
std::shared_ptr<State> TryMakeShared() noexcept {
  try {
    return std::make_shared<State>();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

// Changes a state that copies of a public object may share. False if memory ran out.
template <typename State, typename Change>
bool TryChange(std::shared_ptr<State>& state, const Change& change) noexcept {
  try {
    if (!state) state = std::make_shared<State>();
    if (state.use_count() > 1) state = std::make_shared<State>(*state);
    change(*state);
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace bbc::core
