#include "onnx/load.h"

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "base/text.h"
#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/field_reader.h"
#include "onnx/format/model_source.h"
#include "onnx/format/wire_scan.h"
#include "onnx/loader/body_reader.h"
#include "onnx/loader/calls.h"
#include "onnx/loader/file_kind.h"
#include "onnx/loader/node_names.h"
#include "onnx/loader/text_syntax.h"
#include "onnx/loader/training.h"
#include "ops/catalogue.h"

namespace bbc::core {
namespace {

void RefuseFile(const Check& check, const std::filesystem::path& path, FaultText text,
                Findings& findings) {
  findings.Report(check, {.message = std::move(text.message),
                          .place = {.file = path.string()},
                          .help = std::move(text.help)});
}

// A file of another kind is named for what it is, however it failed to load.
void RefuseBinary(const Check& check, const ModelSource& source, FaultText text,
                  Findings& findings) {
  if (std::optional<FaultText> other = ExplainNonModel(source.encoded)) {
    RefuseFile(checks::kNotAModel, source.path, *std::move(other), findings);
  } else {
    RefuseFile(check, source.path, std::move(text), findings);
  }
}

FaultText DescribeDepth() {
  return {fmt::format("the model's messages are nested more than {} deep", kMaxMessageDepth),
          "runtimes cannot parse this either: move inner subgraphs into functions"};
}

FaultText DescribeSize() {
  return {"this file is over 2 GiB, which no protobuf reader accepts",
          "save the model with `save_as_external_data=True`"};
}

void CheckIrVersion(Loading& loading) {
  const std::int64_t version = loading.model.ir_version;
  if (version <= 0 && loading.model.conventions.has_opsets) {
    loading.faults.Add(checks::kCorruptModel, {}, "", [] {
      return FaultText{"the model states no IR version",
                       "set `ir_version`; onnx.helper.make_model does so"};
    });
  } else if (version > NewestIrVersion()) {
    loading.faults.Add(checks::kVersionTooNew, {}, "", [&] {
      return FaultText{fmt::format("IR version {} is newer than {}, the newest that bbc knows",
                                   version, NewestIrVersion()),
                       "update bbc, or save the model with an older `ir_version`"};
    });
  }
}

std::vector<GraphOutline> OutlineBodies(ModelOutline& outline) {
  std::vector<GraphOutline> bodies;
  bodies.reserve(outline.functions.size() + 1);
  if (outline.graph) {
    bodies.push_back(OutlineGraph(*outline.graph));
    bodies.back().imports = std::move(outline.imports);
  }
  for (const std::string_view function : outline.functions) {
    bodies.push_back(OutlineFunction(function));
  }
  return bodies;
}

// Leaves room for subgraphs and further outputs: memory that is never touched costs nothing.
void ReserveFor(const std::vector<GraphOutline>& bodies, Model& model) {
  std::size_t nodes = 0;
  std::size_t values = 0;
  for (const GraphOutline& body : bodies) {
    nodes += body.nodes.size();
    values += body.ExpectedValues();
  }
  model.nodes.Reserve(nodes + (nodes / 4));
  model.values.Reserve(values + (values / 4));
}

void ReadModel(ModelOutline outline, Loading& loading) {
  Model& model = loading.model;
  model.ir_version = outline.ir_version;
  CheckIrVersion(loading);
  model.metadata = ReadMetadata(loading, outline.metadata, {});

  const std::vector<GraphOutline> bodies = OutlineBodies(outline);
  ReserveFor(bodies, model);
  OpTable ops(loading);
  for (const GraphOutline& body : bodies) {
    if (body.is_function) {
      ops.DeclareFunction(body.name, model.bodies.Add({.name = body.name.name,
                                                       .domain = body.name.domain,
                                                       .overload = body.name.overload}));
    } else {
      model.main = model.bodies.Add({});
    }
  }
  TensorReader tensors(loading);
  BodyReader reader(loading, ops, tensors);
  for (const BodyId body : model.bodies.ids()) reader.Read(body, bodies[body.index()]);
  ReadTraining(outline.training, model);
  tensors.CheckUnread(loading.scan.external_tensors);
  CheckNodeNames(loading);
  CheckCalls(loading);
  // After subgraphs that are too deep, this collapses into their more precise fault.
  if (loading.scan.too_deep)
    loading.faults.Add(checks::kLimitExceeded, {}, "nesting", DescribeDepth);
}

FaultText DescribeDamage(const MalformedField& fault, bool outermost, std::string_view encoded) {
  if (outermost && fault.missing_bytes > 0 && fault.missing_bytes <= kMaxMessageBytes) {
    return {fmt::format("this model is truncated: it ends after {}, at least {} too soon",
                        Counted(std::ssize(encoded), "byte"), fault.missing_bytes),
            "the download or copy was interrupted: fetch the file again"};
  }
  // Download managers reserve the whole file first.
  if (*fault.start == '\0' && encoded.back() == '\0') {
    return {"this model is truncated: it ends in zeros where its data should be",
            "the download or copy did not finish: fetch the file again"};
  }
  return {"this model is damaged: some of its bytes are not valid protobuf",
          "fetch or export it again; a transfer in text mode, such as Git's `autocrlf`, does this"};
}

std::unique_ptr<Model> LoadBinary(std::unique_ptr<ModelSource> source, Findings& findings);

std::unique_ptr<Model> LoadMerged(std::unique_ptr<ModelSource> source, const WireScan& scan,
                                  Findings& findings) {
  std::optional<std::string> merged = MergeParts(source->encoded);
  if (!merged) {
    RefuseBinary(checks::kLimitExceeded, *source, scan.too_deep ? DescribeDepth() : DescribeSize(),
                 findings);
    return nullptr;
  }
  source->encoded_graphs = {};
  source->weight_files.clear();
  source->buffer = *std::move(merged);
  source->encoded = source->buffer;
  return LoadBinary(std::move(source), findings);
}

std::unique_ptr<Model> LoadBinary(std::unique_ptr<ModelSource> source, Findings& findings) {
  if (source->encoded.size() > kMaxMessageBytes) {
    RefuseBinary(checks::kLimitExceeded, *source, DescribeSize(), findings);
    return nullptr;
  }
  auto model = std::make_unique<Model>();
  model->file = source->path.string();
  Loading loading{.model = *model, .source = *source};
  bool outermost = true;
  try {
    ModelOutline outline = OutlineModel(source->encoded);
    outermost = false;
    const Dialect& dialect = source->dialect;
    if (!outline.graph && (outline.functions.empty() || !dialect.functions_only)) {
      RefuseBinary(checks::kCorruptModel, *source,
                   {"this model has no graph and no functions: it is empty or truncated",
                    "fetch or export it again"},
                   findings);
      return nullptr;
    }
    model->conventions = outline.graph ? dialect.with_graph : *dialect.functions_only;
    loading.scan = ScanAroundNodes(source->encoded);
    if (!loading.scan.has_parts) ReadModel(std::move(outline), loading);
    if (loading.scan.has_parts) {
      const WireScan scan = ScanWire(source->encoded);
      return LoadMerged(std::move(source), scan, findings);
    }
  } catch (const MalformedField& fault) {
    RefuseBinary(checks::kCorruptModel, *source, DescribeDamage(fault, outermost, source->encoded),
                 findings);
    return nullptr;
  }
  model->storage = std::move(source);
  std::move(loading.faults).Deliver(*model, findings);
  return model;
}

// Replaces the text by its binary form.
bool EncodeText(ModelSource& source, Findings& findings) {
  std::optional<FaultText> foreign = RecogniseForeignFile(source.encoded);
  if (!foreign && StartsAsModel(source.encoded)) {
    foreign = {"this model is binary, but its name says that it is text",
               "give it the extension .onnx"};
  }
  if (foreign) {
    RefuseFile(checks::kNotAModel, source.path, *std::move(foreign), findings);
    return false;
  }
  std::optional<std::string> binary =
      EncodeModelText(source.encoded, source.path.string(), findings);
  if (!binary) return false;
  source.buffer = *std::move(binary);
  source.encoded = source.buffer;
  return true;
}

std::unique_ptr<Model> LoadSource(std::unique_ptr<ModelSource> source, Findings& findings) {
  const bool is_text = absl::EndsWithIgnoreCase(source->path.native(), ".onnxtxt");
  if (is_text && !EncodeText(*source, findings)) return nullptr;
  return LoadBinary(std::move(source), findings);
}

std::unique_ptr<ModelSource> NewSource(const std::filesystem::path& path, Release release,
                                       const Dialect& dialect) {
  auto source = std::make_unique<ModelSource>();
  source->path = path;
  source->release = release;
  source->dialect = dialect;
  return source;
}

std::unique_ptr<Model> LoadFile(std::unique_ptr<ModelSource> source, bool copy,
                                Findings& findings) {
  const std::filesystem::path path = source->path;
  FileStatus opened{};
  bool changed = false;
  try {
    source->mapping = std::make_shared<const MappedFile>(path);
    const MappedFile& mapping = *source->mapping;
    opened = mapping.file().status();
    source->encoded = mapping.bytes();
    // A larger file is refused unread.
    if (copy && source->encoded.size() <= kMaxMessageBytes) {
      source->buffer = mapping.file().Read(0, source->encoded.size());
      source->encoded = source->buffer;
      changed = mapping.file().HasChanged();
      source->mapping.reset();
    }
  } catch (const std::system_error& error) {
    RefuseFile(checks::kCannotRead, path,
               {fmt::format("cannot open `{}`: {}", path.string(), ReasonOf(error.code())),
                error.code() == std::errc::is_a_directory
                    ? "name one model; `bbc check` takes folders"
                    : "give the path of a model file that you may read"},
               findings);
    return nullptr;
  }
  std::unique_ptr<Model> model = changed ? nullptr : LoadSource(std::move(source), findings);
  // If the name has gone to another model meanwhile, so may the names of the weights.
  const bool stands_alone = model && SourceOf(*model).weight_files.empty();
  FileStatus now{};
  if (changed ||
      (!stands_alone && (::stat(path.c_str(), &now) != 0 || !now.IsSameVersion(opened)))) {
    ReportChange({path}, findings);
    return nullptr;
  }
  return model;
}

}  // namespace

std::unique_ptr<Model> LoadModelFile(const std::filesystem::path& path, Findings& findings,
                                     Release release, const Dialect& dialect) {
  return LoadFile(NewSource(path, release, dialect), /*copy=*/false, findings);
}

std::unique_ptr<Model> LoadModelCopy(const std::filesystem::path& path, Findings& findings,
                                     Release release, const Dialect& dialect) {
  return LoadFile(NewSource(path, release, dialect), /*copy=*/true, findings);
}

std::unique_ptr<Model> LoadModelBytes(std::string bytes, const std::filesystem::path& name,
                                      Findings& findings, Release release, const Dialect& dialect) {
  std::unique_ptr<ModelSource> source = NewSource(name, release, dialect);
  source->buffer = std::move(bytes);
  source->encoded = source->buffer;
  return LoadSource(std::move(source), findings);
}

std::unique_ptr<Model> LoadEncodedModel(std::unique_ptr<ModelSource> source, Findings& findings) {
  return LoadBinary(std::move(source), findings);
}

std::unique_ptr<Model> LoadModelView(std::string_view bytes, const std::filesystem::path& name,
                                     Findings& findings, Release release, const Dialect& dialect) {
  std::unique_ptr<ModelSource> source = NewSource(name, release, dialect);
  source->encoded = bytes;
  return LoadSource(std::move(source), findings);
}

bool ReportIfChanged(const Model& model, Findings& findings) {
  try {
    SourceOf(model).ThrowIfChanged();
    return false;
  } catch (const FileChanged& changed) {
    ReportChange(changed, findings);
    return true;
  }
}

void ReportChange(const FileChanged& changed, Findings& findings) {
  RefuseFile(checks::kCannotRead, changed.path,
             {fmt::format("`{}` changed while bbc read it", changed.path.string()),
              "run bbc again once the file is complete"},
             findings);
}

}  // namespace bbc::core
