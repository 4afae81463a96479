#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "diag/findings.h"
#include "ir/model.h"
#include "onnx/format/file.h"
#include "ops/release.h"

namespace bbc::core {

// Both report what is wrong with the structure and still give a model, with the nodes and values
// at fault marked. They give nothing if the input is no model at all. ONNX Runtime's own ops are
// read as `release` defines them.

// Maps the file. One named *.onnxtxt is read as ONNX text.
std::unique_ptr<Model> LoadModelFile(const std::filesystem::path& path, Findings& findings,
                                     Release release = NewestRelease(),
                                     const Dialect& dialect = {});

// The same, but the model does not depend on its file afterwards.
std::unique_ptr<Model> LoadModelCopy(const std::filesystem::path& path, Findings& findings,
                                     Release release, const Dialect& dialect);

// `name` stands in for the path: its extension picks the syntax, and external data is looked for
// beside it.
std::unique_ptr<Model> LoadModelBytes(std::string bytes, const std::filesystem::path& name,
                                      Findings& findings, Release release = NewestRelease(),
                                      const Dialect& dialect = {});

// The same for bytes that outlive the model.
std::unique_ptr<Model> LoadModelView(std::string_view bytes, const std::filesystem::path& name,
                                     Findings& findings, Release release, const Dialect& dialect);

// Of a source that bbc encoded itself.
struct ModelSource;
std::unique_ptr<Model> LoadEncodedModel(std::unique_ptr<ModelSource> source, Findings& findings);

// Whatever was read from a file that changed meanwhile may be wrong. True if one did.
bool ReportIfChanged(const Model& model, Findings& findings);
void ReportChange(const FileChanged& changed, Findings& findings);

}  // namespace bbc::core
