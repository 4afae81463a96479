#include "bbc/bindings.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <new>
#include <system_error>
#include <variant>

#include "bindings/notation.h"
#include "bindings/read_spec.h"
#include "diag/checks/bindings.h"
#include "diag/checks/load.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/options.h"
#include "fmt/format.h"

namespace bbc {
namespace {

using core::BindingsState;

// On failure, errno says why.
std::optional<std::string> ReadSpecFile(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> block{};
  while (std::feof(file.get()) == 0) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return std::nullopt;
  }
  return text;
}

// Reports a mistake in `text`, which belongs to the `kind` of that `name`.
template <typename T>
void SetParsed(std::map<std::string, T>& entries, std::string_view kind, std::string_view name,
               std::string_view text, core::Parsed<T> parsed, core::Findings& findings) {
  if (const auto* error = std::get_if<core::NotationError>(&parsed)) {
    findings.Report(core::checks::kInvalidSpec,
                    {.message = fmt::format("{} `{}`: {}", kind, name, error->message),
                     .excerpt = std::string(text),
                     .caret = static_cast<int>(error->offset),
                     .help = error->help});
  } else {
    entries[std::string(name)] = std::get<T>(std::move(parsed));
  }
}

}  // namespace

BindingsState BindingsState::CopyOf(const Bindings& bindings) {
  if (bindings.out_of_memory_) throw std::bad_alloc();
  return bindings.state_ ? *bindings.state_ : BindingsState();
}

template <typename Change>
Bindings& Bindings::Edit(const Change& change) {
  out_of_memory_ |= !core::TryChange(state_, change);
  return *this;
}

Bindings Bindings::FromFile(const std::filesystem::path& path) {
  return Bindings().Edit([&](BindingsState& state) {
    if (const std::optional<std::string> text = ReadSpecFile(path)) {
      state.spec = core::ReadSpec(*text, path.string(), state.findings);
      return;
    }
    const std::string reason = std::generic_category().message(errno);
    state.findings.Report(core::checks::kCannotRead,
                          {.message = fmt::format("cannot open `{}`: {}", path.string(), reason),
                           .place = {.file = path.string()},
                           .help = "check the path; `bbc init MODEL` prints a spec to start from"});
  });
}

Bindings Bindings::FromJson(std::string_view json, std::string_view name) {
  return Bindings().Edit(
      [&](BindingsState& state) { state.spec = core::ReadSpec(json, name, state.findings); });
}

const std::vector<Diagnostic>& Bindings::diagnostics() const {
  static const std::vector<Diagnostic> none;
  if (out_of_memory_) return core::OutOfMemoryDiagnostics();
  return state_ ? state_->findings.all() : none;
}

Bindings& Bindings::SetDim(std::string_view name, std::int64_t size) {
  return SetDim(name, size, size);
}

Bindings& Bindings::SetDim(std::string_view name, std::int64_t min, std::int64_t max) {
  return Edit([&](BindingsState& state) { state.spec.dims[std::string(name)] = {min, max}; });
}

Bindings& Bindings::SetDim(std::string_view name, std::string_view sizes) {
  return Edit([&](BindingsState& state) {
    SetParsed(state.spec.dims, "dim", name, sizes, core::ParseDimSizes(sizes), state.findings);
  });
}

Bindings& Bindings::SetInput(std::string_view name, std::string_view type) {
  return Edit([&](BindingsState& state) {
    SetParsed(state.spec.inputs, "input", name, type, core::ParseInputType(type), state.findings);
  });
}

Bindings& Bindings::SetTarget(const Target& target) {
  return Edit([&](BindingsState& state) { state.spec.target = target; });
}

Bindings& Bindings::SetRuntime(std::string_view runtime) {
  return Edit([&](BindingsState& state) {
    if (const auto mistake = core::MistakeInRuntime(runtime)) {
      state.findings.Report(core::checks::kInvalidSpec,
                            {.message = mistake->message, .help = mistake->help});
      return;
    }
    state.spec.target = state.spec.target.value_or(Target());
    state.spec.target->runtime = runtime;
  });
}

Bindings& Bindings::SetLevel(std::string_view diagnostic, Level level) {
  return Edit([&](BindingsState& state) { state.spec.rules[std::string(diagnostic)] = level; });
}

Bindings& Bindings::AddType(const Type& type) {
  return Edit([&](BindingsState& state) {
    state.spec.types.push_back({.node = {type.id, type.parent, type.abstract, type.ffi_name,
                                         type.wire_hash, type.denotation}});
  });
}

Bindings& Bindings::AddOp(const OpSignature& op) {
  return Edit([&](BindingsState& state) { state.spec.ops.push_back(op); });
}

Bindings& Bindings::AddSlot(const Slot& slot) {
  return Edit([&](BindingsState& state) { state.spec.slots.push_back(slot); });
}

}  // namespace bbc
