#include "fuzz/targets.h"

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>

#include "bbc/bbc.h"
#include "bbc/report.h"
#include "bindings/read_spec.h"
#include "bindings/write_spec.h"
#include "dims/env.h"
#include "onnx/load.h"
#include "rules/signature/signature.h"
#include "slots/dialect.h"

namespace bbc::fuzz {
namespace {

// In a folder that does not exist, so that no input reaches a real file as external data.
constexpr std::string_view kModelPath = "no-such-folder/model.onnx";
constexpr std::string_view kTextPath = "no-such-folder/model.onnxtxt";

void Require(bool promise, const std::string& otherwise) {
  if (!promise) throw std::logic_error(otherwise);
}

// Throws if bbc itself failed, as opposed to the model.
void RequireNoFailure(const TypedModel& model) {
  if (StatusOf(model.diagnostics()) != Status::kCouldNotRun) return;
  throw std::logic_error(Render(model.diagnostics()));
}

void Load(std::string_view bytes, std::string_view path) {
  core::Findings findings;
  const auto model = core::LoadModelBytes(std::string(bytes), path, findings, core::NewestRelease(),
                                          core::dialect::kDialect);
  Require(model || findings.has_errors(), "no model and no error");
  if (findings.has_errors()) return;
  for (const core::TensorId id : model->tensors.ids()) {
    model->storage->Read(model->tensors[id]);
    model->storage->FirstMisfit(model->tensors[id], core::ElementType::kF16);
  }
}

void RequireStableArtifact(Result& result, const Compiler& compiler) {
  const std::optional<std::string> artifact = result.ArtifactBytes();
  RequireNoFailure(result);
  if (!artifact) return;
  Result again = compiler.CompileBytes(*artifact, kModelPath);
  Require(again.ok(), "the artifact does not compile:\n" + Render(again.diagnostics()));
  Require(again.ArtifactBytes() == artifact, "compiling the artifact changes it");
  const Artifact loaded = Artifact::LoadBytes(*artifact, kModelPath);
  Require(loaded.ok(), "the artifact does not load:\n" + Render(loaded.diagnostics()));
  std::map<std::string, std::int64_t> sizes;
  for (const InputDim& dim : loaded.signature().dims) sizes[dim.name] = 4;
  loaded.AtSizes(sizes).peak_memory();
}

// Printing and reading back may simplify a formula, but never changes its value.
template <typename Formula, typename Parse>
void RequireSameValueWhenReread(std::string_view text, const Parse& parse) {
  const std::optional<Formula> formula = parse(text);
  if (!formula) return;
  const std::string printed = core::ToString(*formula);
  const std::optional<Formula> reread = parse(printed);
  Require(reread.has_value(), "cannot read back " + printed);
  for (const std::int64_t step : {0, 1, 7}) {
    const auto size = [&](core::SymbolId id) {
      return std::optional<std::int64_t>(step * (id.index() + 1));
    };
    const auto before = core::Evaluate(*formula, size);
    const auto after = core::Evaluate(reread.value_or(*formula), size);
    Require(!before || !after || before == after, "reading back changes " + printed);
  }
}

}  // namespace

void FuzzLoader(std::string_view bytes) { Load(bytes, kModelPath); }

void FuzzText(std::string_view text) { Load(text, kTextPath); }

void FuzzPipeline(std::string_view bytes) {
  static const Compiler compiler = CompilerBuilder().SetPermissive(true).Build();
  Result result = compiler.CompileBytes(std::string(bytes), kModelPath);
  Render(result.diagnostics());
  RenderInspection(result, Format::kJson);
  if (result.value_count() > 0) Render(result.Explain(result.value_count() - 1));
  result.StartingSpec();
  RequireStableArtifact(result, compiler);
  RequireNoFailure(Artifact::LoadBytes(std::string(bytes), kModelPath));
}

void FuzzFormula(std::string_view text) {
  core::DimEnv env;
  for (const char* name : {"B", "N", "P", "S", "H", "W"}) env.NewSymbol({.name = name});
  RequireSameValueWhenReread<core::Dim>(
      text, [&](std::string_view source) { return env.ParseDim(source); });
  RequireSameValueWhenReread<core::Cond>(
      text, [&](std::string_view source) { return env.ParseCond(source); });
}

void FuzzSignature(std::string_view text) {
  static const core::Lattice lattice;
  const auto parsed = core::ParseSignature(text, {}, lattice);
  if (const auto* mistake = std::get_if<core::SignatureMistake>(&parsed)) {
    return Require(mistake->offset <= text.size(), "the caret is past the text");
  }
  const std::string printed = ToString(std::get<core::Signature>(parsed), lattice);
  if (printed.size() > core::kMaxSignatureBytes) return;
  const auto reread = core::ParseSignature(printed, {}, lattice);
  const auto* signature = std::get_if<core::Signature>(&reread);
  Require(signature != nullptr && ToString(*signature, lattice) == printed,
          "cannot read back " + printed);

  const Compiler compiler(
      Bindings().AddOp({.domain = "acme", .name = "Op", .signature = std::string(text)}));
  RequireNoFailure(compiler.CompileBytes(R"(
      <ir_version: 10, opset_import: ["" : 21, "acme" : 1]>
      g (float[B, 4] x, float[4, N] w) => (a, b, c) <int64[2] sizes = {3, 0}> {
        a = acme.Op<heads = 2>(x)
        b = acme.Op<heads = 0>(x, w)
        c = acme.Op(x, sizes)
      })",
                                         kTextPath));
}

void FuzzSpec(std::string_view text) {
  const Compiler compiler(Bindings::FromJson(text));
  Render(compiler.diagnostics());
  Result result = compiler.CompileBytes(R"(
      <ir_version: 10, opset_import: ["" : 21, "acme" : 1]>
      g (float[B, S] x) => (y) {
        a = Add(x, x)
        y = acme.Op(a)
      })",
                                        kTextPath);
  RequireStableArtifact(result, compiler);
  if (!compiler.ok()) return;

  core::Findings findings;
  const std::string written = WriteSpec(ReadSpec(text, "spec.json", findings));
  Require(WriteSpec(ReadSpec(written, "spec.json", findings)) == written && !findings.has_errors(),
          "cannot read back " + written);
}

}  // namespace bbc::fuzz
