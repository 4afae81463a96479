#include "onnx/emitter/destination.h"

#include <algorithm>
#include <cstdint>
#include <system_error>

#include "diag/findings.h"
#include "fmt/format.h"
#include "onnx/load.h"

namespace bbc::core {
namespace {

namespace fs = std::filesystem;

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

bool HaveSameBytes(const fs::path& a, const fs::path& b) {
  constexpr std::size_t kStep = std::size_t{1} << 20;
  const InputFile first(a);
  const InputFile second(b);
  if (first.size() != second.size()) return false;
  for (std::uint64_t offset = 0; offset < first.size(); offset += kStep) {
    if (first.Read(offset, kStep) != second.Read(offset, kStep)) return false;
  }
  return true;
}

bool UsesWeights(const fs::path& model_file, const fs::path& weights) {
  Findings ignored;
  const std::unique_ptr<Model> model = LoadModelFile(model_file, ignored);
  return model && SourceOf(*model).weight_files.contains(weights);
}

// Exporters give all models' weights the same names, so a name proves nothing.
bool BelongsOnlyTo(const fs::path& artifact, const fs::path& weights) {
  if (!UsesWeights(artifact, weights)) return false;
  return std::ranges::none_of(fs::directory_iterator(artifact.parent_path()),
                              [&](const fs::path& other) {
                                return other.extension() == ".onnx" &&
                                       !IsSameFile(other, artifact) && UsesWeights(other, weights);
                              });
}

bool IsInputFile(const ModelSource& source, const fs::path& path) {
  return IsSameFile(path, source.path) ||
         std::ranges::any_of(source.weight_files, [&](const fs::path& weights) {
           return IsSameFile(path, source.path.parent_path() / weights);
         });
}

Destination Refused(std::string_view why, std::string help) {
  return {.refusal = FaultText{std::string(why), std::move(help)}};
}

}  // namespace

Destination PlanDestination(const ModelSource& source, const fs::path& path) {
  if (IsInputFile(source, path)) {
    return Refused("it is the model that is being compiled, or its weights",
                   "give the artifact a name of its own");
  }
  if (fs::is_directory(path) || !path.has_filename()) {
    return Refused("it is a folder", "give the name of a file in it");
  }
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    return Refused("it is not a regular file", "to write nothing, use `bbc check`");
  }
  const fs::path named = fs::absolute(path);
  Destination destination{.artifact = fs::weakly_canonical(named)};
  for (const fs::path& weights : source.weight_files) {
    const Destination::Copy copy{.from = source.path.parent_path() / weights,
                                 .to = named.parent_path() / weights};
    if (fs::weakly_canonical(copy.to) == destination.artifact) {
      return Refused("the model's weights need that name", "give the artifact a name of its own");
    }
    if (fs::exists(copy.to)) {
      if (IsSameFile(copy.from, copy.to) || HaveSameBytes(copy.from, copy.to)) continue;
      if (IsInputFile(source, copy.to) || !BelongsOnlyTo(named, weights)) {
        return Refused(
            fmt::format("its weights would replace another `{}` in that folder", weights.string()),
            "write the artifact to a folder of its own");
      }
    }
    destination.weights.push_back(copy);
  }
  return destination;
}

}  // namespace bbc::core
