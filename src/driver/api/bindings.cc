#include "bbc/bindings.h"

#include <new>
#include <utility>
#include <variant>

#include "bindings/notation.h"
#include "bindings/read_spec.h"
#include "diag/catalogue.h"
#include "diag/checks/bindings.h"
#include "dims/size_range.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/options.h"
#include "fmt/format.h"

namespace bbc {
namespace {

using core::BindingsState;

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

Bindings BindingsState::Wrap() && {
  Bindings bindings;
  bindings.state_ = std::make_shared<BindingsState>(std::move(*this));
  return bindings;
}

Bindings BindingsState::Failed(const std::vector<Diagnostic>& errors) noexcept {
  return Bindings().Edit([&](BindingsState& state) {
    for (const Diagnostic& error : errors)
      state.findings.Report(*core::FindCheck(error.name), error);
  });
}

template <typename Change>
Bindings& Bindings::Edit(const Change& change) {
  out_of_memory_ |= !core::TryChange(state_, change);
  return *this;
}

Bindings Bindings::FromFile(const std::filesystem::path& path) {
  return Bindings().Edit([&](BindingsState& state) {
    if (const auto file = core::ReadDocumentFile(path, core::DocumentKind::kSpec, state.findings)) {
      core::AddToSpec(*file, file->root, state.spec, state.findings);
    }
  });
}

Bindings Bindings::FromJson(std::string_view json, std::string_view name) {
  return Bindings().AddJson(json, name);
}

Bindings& Bindings::AddJson(std::string_view json, std::string_view name) {
  return Edit(
      [&](BindingsState& state) { core::AddToSpec(json, name, state.spec, state.findings); });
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
  return SetDim(name, min, max, 1);
}

Bindings& Bindings::SetDim(std::string_view name, std::int64_t min, std::int64_t max,
                           std::int64_t step) {
  return Edit([&](BindingsState& state) {
    const SizeRange range = core::Tightened({min, max, step});
    state.spec.dims[std::string(name)] = {.min = range.min, .max = range.max, .step = range.step};
  });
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

Bindings& Bindings::SetOutput(std::string_view name, std::string_view type) {
  return Edit([&](BindingsState& state) {
    SetParsed(state.spec.outputs, "output", name, type, core::ParseOutputType(type),
              state.findings);
  });
}

Bindings& Bindings::AddFeed(std::string_view name, std::string_view type) {
  return Edit([&](BindingsState& state) {
    SetParsed(state.spec.feeds, "feed", name, type, core::ParseFeedType(type), state.findings);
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
