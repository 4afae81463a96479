#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bbc/diff.h"
#include "bbc/report.h"
#include "bbc/version.h"
#include "commands.h"
#include "console.h"
#include "fmt/format.h"
#include "model_input.h"
#include "settings.h"

namespace bbc::cli {
namespace {

// Branches may each use a name; more values than this of one name are left out.
constexpr std::size_t kMaxNamesakes = 4;

const Result& CompileForQuery(const Arguments& arguments, KeptResult& kept) {
  return kept.emplace(CompileNamed(arguments.paths.front(), SettingsFor(arguments)));
}

Status PrintDiagnosticsOf(const Result& result) {
  PrintToStderr(Render(result.diagnostics(), StderrFormat()));
  return StatusOf(result.diagnostics());
}

Status PrintDifference(const Difference& difference, Format format) {
  if (format == Format::kText) PrintToStderr(Render(difference.diagnostics, StderrFormat()));
  if (format != Format::kText || difference.status != Status::kCouldNotRun) {
    PrintToStdout(Render(difference, format));
  }
  return difference.status;
}

[[noreturn]] void FailToFindValue(const Result& result, const Arguments& arguments) {
  std::vector<std::string> names;
  std::vector<std::string> functions;
  for (std::size_t index = 0; auto value = result.value(index); ++index) {
    if (!arguments.name.empty() && value->place.node == arguments.name &&
        value->name != arguments.name) {
      throw UsageError(fmt::format("`{}` is a node, not a value", arguments.name),
                       fmt::format("explain its result `{}`", value->name));
    }
    const std::string& function = value->place.function;
    if (arguments.function.empty() || function == arguments.function) {
      names.push_back(std::move(value->name));
    } else if (!function.empty() && (functions.empty() || functions.back() != function)) {
      functions.push_back(function);
    }
  }
  const bool no_function = names.empty();
  for (DataDim& dim : result.signature().data_dims) names.push_back(std::move(dim.name));
  const std::string& wanted = no_function ? arguments.function : arguments.name;
  const std::vector<std::string>& known = no_function ? functions : names;
  throw UsageError(
      fmt::format("there is no {} `{}`", no_function ? "function" : "value", wanted),
      known.empty() ? "leave out --function"
                    : Suggest(wanted, std::vector<std::string_view>(known.begin(), known.end())));
}

// The value and, if it is in a subgraph, those of its name in the function's other subgraphs.
std::vector<std::size_t> Namesakes(const Result& result, const Value& first) {
  std::vector<std::size_t> indices = {first.index};
  if (first.place.path.empty()) return indices;
  for (std::size_t index = first.index + 1; const auto value = result.value(index); ++index) {
    if (value->place.function != first.place.function || indices.size() == kMaxNamesakes) break;
    if (value->name == first.name) indices.push_back(index);
  }
  return indices;
}

Status PrintTrtexecFlags(const Result& result) {
  const Status status = PrintDiagnosticsOf(result);
  if (!result.ok()) return status;
  const ShapeProfile profile = result.Inspect().profile;
  if (!profile.obstacle.empty()) {
    throw UsageError(fmt::format("there are no shapes for trtexec: {}", profile.obstacle),
                     "`bbc inspect` lists the inputs and the requirements");
  }
  for (const std::string& dim : profile.open_dims) {
    PrintToStderr(fmt::format(
        "note: `{0}` has no range, so it keeps its least size; give one as in --dim {0}=1..8\n",
        dim));
  }
  if (profile.inputs.empty()) PrintToStderr("note: the inputs are static, and need no shapes\n");
  PrintToStdout(RenderForTrtexec(profile));
  return status;
}

}  // namespace

Status Inspect(const Arguments& arguments, KeptResult& kept) {
  if (arguments.format == "trtexec" && (arguments.values || arguments.cost || arguments.plot)) {
    throw UsageError("the format `trtexec` prints only shapes",
                     "ask for --values, --cost and --plot in another run");
  }
  const Result& result = CompileForQuery(arguments, kept);
  if (arguments.format == "trtexec") return PrintTrtexecFlags(result);
  const Format format = FormatFor(arguments);
  if (format == Format::kText) PrintDiagnosticsOf(result);
  if (format != Format::kText || result.ok() || result.value_count() > 0) {
    PrintToStdout(
        RenderInspection(result, format, {.values = arguments.values, .cost = arguments.cost}));
  }
  if (!arguments.plot || !result.ok()) return StatusOf(result.diagnostics());
  const std::vector<Diagnostic> faults = WritePlot(result, result.InspectArena(), *arguments.plot);
  PrintToStderr(Render(faults, StderrFormat()));
  return StatusOf(faults);
}

Status Explain(const Arguments& arguments, KeptResult& kept) {
  const Result& result = CompileForQuery(arguments, kept);
  const Status status = result.ok() ? Status::kOk : PrintDiagnosticsOf(result);
  if (!result.ok() && result.value_count() == 0) return status;
  std::optional<Value> value = result.FindValue(arguments.name, arguments.function);
  if (!value) value = result.FindSourceOfDim(arguments.name);
  if (!value) FailToFindValue(result, arguments);

  std::vector<ChainLink> chain;
  for (const std::size_t index : Namesakes(result, *value)) {
    const std::size_t offset = chain.size();
    for (ChainLink& link : result.Explain(index)) {
      for (std::size_t& cause : link.causes) cause += offset;
      chain.push_back(std::move(link));
    }
  }
  PrintToStdout(Render(chain, FormatFor(arguments)));
  return status;
}

Status CompareModels(const Arguments& arguments, KeptResult& kept) {
  const std::string& old_path = arguments.paths.front();
  const std::string& new_path = arguments.paths.back();
  if (old_path == kStandardInput && new_path == kStandardInput) {
    throw UsageError("standard input holds only one model", "name the other by its path");
  }
  // The old model is often a copy from history, which no bbc.json knows.
  const Compiler compiler = CompilerForNamed(new_path, SettingsFor(arguments));
  if (!compiler.ok()) {
    const Difference refused{.diagnostics = compiler.diagnostics(),
                             .status = StatusOf(compiler.diagnostics())};
    return PrintDifference(refused, FormatFor(arguments));
  }
  const Result old_model = CompileNamed(old_path, compiler);
  return PrintDifference(Diff(old_model, kept.emplace(CompileNamed(new_path, compiler))),
                         FormatFor(arguments));
}

Status PrintStartingSpec(const Arguments& arguments, KeptResult& kept) {
  // A model that still lacks its spec has errors, such as unbound slots: they are no news here.
  const Result& result = CompileForQuery(arguments, kept);
  const std::optional<std::string> spec = result.StartingSpec();
  const auto is_about_spec = [](const Diagnostic& each) {
    return each.level == Level::kError &&
           (each.name == "unknown-dim" || each.name == "unknown-input" ||
            each.name == "input-conflict");
  };
  if (!spec || std::ranges::any_of(result.diagnostics(), is_about_spec))
    return PrintDiagnosticsOf(result);
  PrintToStdout(*spec);
  return Status::kOk;
}

Status PrintRules(const Arguments& arguments) {
  const std::vector<CatalogueEntry> entries =
      arguments.name.empty() ? Catalogue() : std::vector{FindRule(arguments.name)};
  PrintToStdout(Render(entries, FormatFor(arguments)));
  return Status::kOk;
}

Status PrintVersions() {
  const Versions versions = GetVersions();
  PrintToStdout(fmt::format("bbc {} (ONNX {}, opsets up to {})\n", versions.bbc, versions.onnx,
                            versions.newest_opset));
  return Status::kOk;
}

}  // namespace bbc::cli
