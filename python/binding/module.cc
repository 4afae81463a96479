// The native half of the package. What it finds reaches Python as text or as JSON, from which
// python/bbc builds the objects that users see. python/bbc/_core.pyi declares the same names.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bbc/bbc.h"
#include "gil.h"
#include "planning.h"
#include "values.h"

namespace bbc::python {
namespace {

namespace nb = nanobind;
using nb::literals::operator""_a;
using Path = std::filesystem::path;

Settings MakeSettings(const std::string& spec, const std::optional<Path>& bindings,
                      const std::map<std::string, std::string>& feeds, bool permissive,
                      bool simplify, bool force_exclude) {
  const auto adjust = [spec, feeds](Bindings& given) {
    given.AddJson(spec, "");
    for (const auto& [name, type] : feeds) given.AddFeed(name, type);
  };
  Settings settings{.adjust = adjust, .force_exclude = force_exclude};
  // A report outlives the next export to the same path, which a mapping would not.
  settings.builder.SetCopyFiles(true).SetPermissive(permissive).SetSimplify(simplify);
  if (bindings) settings.spec = Bindings::FromFile(*bindings);
  return settings;
}

Result CompileView(const Compiler& compiler, const nb::bytes& bytes, const Path& name) {
  const std::string_view view(bytes.c_str(), bytes.size());
  const ReleasedGil released;
  return compiler.CompileView(view, name);
}

std::optional<nb::bytes> ArtifactBytes(Result& result) {
  const std::optional<std::string> bytes = [&] {
    const ReleasedGil released;
    return result.ArtifactBytes();
  }();
  if (!bytes) return std::nullopt;
  return nb::bytes(bytes->data(), bytes->size());
}

Outcome WithSignature(Outcome outcome, const Result& result) {
  if (result.value_count() > 0) outcome.signature = result.signature();
  return outcome;
}

Outcome Judge(const Result& result, const Path& name, bool deny_warnings,
              const std::optional<Path>& artifact) {
  Outcome outcome = WithSignature(OutcomeOf(result, name, deny_warnings), result);
  if (artifact) {
    outcome.artifact = *artifact;
    outcome.notes = result.notes();
  }
  return outcome;
}

// A link of a chain is a value with its place.
std::string ValuesAsJson(std::vector<Value> values) {
  std::vector<ChainLink> links;
  links.reserve(values.size());
  for (Value& value : values) links.push_back({.value = std::move(value)});
  return Render(links, Format::kJson);
}

// What `bbc check` does with its paths, one model at a time, so that Python can be interrupted.
class Run {
 public:
  Run(const std::vector<Path>& paths, const Settings& settings, bool deny_warnings,
      const std::optional<Path>& baseline, bool renew)
      : deny_warnings_(deny_warnings), renew_(renew) {
    if (baseline) baseline_ = renew ? Baseline::Renew(*baseline) : Baseline::Read(*baseline);
    if (baseline_ && !baseline_->diagnostics().empty()) {
      AddGeneral(baseline_->diagnostics(), Status::kCouldNotRun);
    } else {
      batch_ = Batch::Find(paths, settings);
    }
  }

  std::optional<Outcome> Next() {
    if (!batch_) return std::nullopt;
    const std::optional<Result> result = batch_->Next();
    if (!result) {
      Finish();
      return std::nullopt;
    }
    Baseline* baseline = baseline_ ? &*baseline_ : nullptr;
    Outcome outcome = batch_->OutcomeOf(outcomes_.size(), *result, deny_warnings_, baseline);
    status_ = std::max(status_, outcome.status);
    return outcomes_.emplace_back(WithSignature(std::move(outcome), *result));
  }

  bool ok() const { return status_ == Status::kOk; }

  std::string Rendered(Format format) const {
    const std::string tally = format == Format::kText ? RenderTally(general_, outcomes_) : "";
    return Render(general_, outcomes_, format) + tally;
  }

 private:
  void AddGeneral(const std::vector<Diagnostic>& diagnostics, Status status) {
    general_.insert(general_.end(), diagnostics.begin(), diagnostics.end());
    status_ = std::max(status_, status);
  }

  void Finish() {
    if (const std::optional<Batch> done = std::exchange(batch_, std::nullopt)) {
      AddGeneral(done->diagnostics(), StatusOf(done->diagnostics(), deny_warnings_));
    }
    if (!baseline_) return;
    AddGeneral(baseline_->Gone(), Status::kOk);
    if (renew_ && !baseline_->Write()) AddGeneral(baseline_->diagnostics(), Status::kCouldNotRun);
  }

  bool deny_warnings_;
  bool renew_;
  std::optional<Baseline> baseline_;
  std::optional<Batch> batch_;
  std::vector<Diagnostic> general_;
  std::vector<Outcome> outcomes_;
  Status status_ = Status::kOk;
};

void DefineCompiler(nb::module_& module) {
  nb::class_<Settings>(module, "Settings")
      .def(nb::new_(&MakeSettings), "spec"_a, "bindings"_a.none(), "feeds"_a, "permissive"_a,
           "simplify"_a, "force_exclude"_a);
  module.def("compiler_for", &CompilerFor, kWithoutGil);
  nb::class_<Compiler>(module, "Compiler")
      .def(
          "compile_file",
          [](const Compiler& compiler, const Path& path) { return compiler.Compile(path); },
          kWithoutGil)
      .def("compile_bytes", &CompileView, nb::keep_alive<0, 2>());
}

void DefineResult(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def("judge", &Judge, "name"_a, "deny_warnings"_a, "artifact"_a = nb::none(), kWithoutGil)
      .def(
          "write_artifact",
          [](Result& result, const Path& path, bool share_weights) {
            return result.WriteArtifact(path, nullptr, {.share_weights = share_weights});
          },
          kWithoutGil)
      .def("artifact_bytes", &ArtifactBytes)
      .def("value_count", [](const Result& result) { return result.value_count(); })
      .def(
          "value",
          [](const Result& result, std::string_view name, std::string_view function) {
            return ValuesAsJson({ValueNamed(result, name, function)});
          },
          kWithoutGil)
      .def(
          "values", [](const Result& result) { return ValuesAsJson(AllValues(result)); },
          kWithoutGil)
      .def(
          "explain",
          [](const Result& result, std::string_view name, std::string_view function,
             Format format) {
            return Render(result.Explain(ValueNamed(result, name, function).index), format);
          },
          kWithoutGil)
      .def(
          "inspect",
          [](const Result& result, Format format, bool values, bool cost) {
            return RenderInspection(result, format, {.values = values, .cost = cost});
          },
          kWithoutGil)
      .def("nodes", &NodesOf)
      .def(
          "cost", [](const Result& result) { return result.cost(); }, kWithoutGil)
      .def("plan_arena", &Result::PlanArena, kWithoutGil)
      .def("at_sizes", &Result::AtSizes, nb::keep_alive<0, 1>(), kWithoutGil)
      .def("at_shapes", &Result::AtShapes, nb::keep_alive<0, 1>(), kWithoutGil)
      .def(
          "diff", [](const Result& old_model, const Result& now) { return Diff(old_model, now); },
          kWithoutGil);
}

// Each has `ok` and `render`.
void DefineFindings(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def("ok", [](const Outcome& outcome) { return outcome.status == Status::kOk; })
      .def("render",
           [](const Outcome& outcome, Format format) { return Render({}, {&outcome, 1}, format); });
  nb::class_<Run>(module, "Run")
      .def(nb::init<const std::vector<Path>&, const Settings&, bool, const std::optional<Path>&,
                    bool>(),
           "paths"_a, "settings"_a, "deny_warnings"_a, "baseline"_a.none(), "renew"_a, kWithoutGil)
      .def("next", &Run::Next, kWithoutGil)
      .def("ok", &Run::ok)
      .def("render", &Run::Rendered, kWithoutGil);
  nb::class_<Difference>(module, "Difference")
      .def("ok", [](const Difference& difference) { return difference.status == Status::kOk; })
      .def("render", [](const Difference& difference, Format format) {
        if (format == Format::kJson) return Render(difference, format);
        const bool has_changes =
            format == Format::kText && difference.status != Status::kCouldNotRun;
        return Render(difference.diagnostics, format) + (has_changes ? Render(difference) : "");
      });
}

}  // namespace
}  // namespace bbc::python

NB_MODULE(_core, module) {
  // A daemon thread's objects are never freed, which is no leak to report.
  nanobind::set_leak_warnings(false);
  bbc::python::ReleasedGil::AwaitAtExit();
  module.attr("version") = bbc::GetVersions().bbc;
  module.def("escape", &bbc::Escape);
  nanobind::enum_<bbc::Format>(module, "Format")
      .value("text", bbc::Format::kText)
      .value("json", bbc::Format::kJson)
      .value("sarif", bbc::Format::kSarif)
      .value("github", bbc::Format::kGithub)
      .value("mermaid", bbc::Format::kMermaid);
  bbc::python::DefineCompiler(module);
  bbc::python::DefineFindings(module);
  bbc::python::DefinePlanning(module);
  bbc::python::DefineResult(module);
}
