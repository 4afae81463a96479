#include "onnx/emitter/destination.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <set>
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

std::set<fs::path> WeightsOf(const fs::path& model_file) {
  Findings ignored;
  const std::unique_ptr<Model> model = LoadModelFile(model_file, ignored);
  return model ? SourceOf(*model).weight_files : std::set<fs::path>();
}

// The files that go with the model now at `artifact`, and with no other model in its folder.
// Exporters give all models' weights the same names, so a name proves nothing.
std::set<fs::path> WeightsOnlyOf(const fs::path& artifact) {
  std::set<fs::path> own = WeightsOf(artifact);
  if (own.empty()) return own;
  for (const fs::path& other : fs::directory_iterator(artifact.parent_path())) {
    if (other.extension() != ".onnx" || IsSameFile(other, artifact)) continue;
    for (const fs::path& weights : WeightsOf(other)) own.erase(weights);
  }
  return own;
}

// ONNX Runtime refuses weights behind a link that leaves the folder of the model's real file. That
// is so for an artifact beside a model in the Hugging Face cache, which therefore gets copies.
std::string WeightsPrefix(const ModelSource& source, const fs::path& artifact) {
  const fs::path folder = fs::weakly_canonical(artifact.parent_path());
  const bool leaves = std::ranges::any_of(source.weight_files, [&](const fs::path& weights) {
    return *fs::weakly_canonical(folder / weights).lexically_relative(folder).begin() == "..";
  });
  return leaves ? artifact.filename().string() + ".weights/" : "";
}

// Whether the weights at `copy.to` must be written.
bool Differs(const Destination::Copy& copy) {
  return !fs::exists(copy.to) ||
         (!IsSameFile(copy.from, copy.to) && !HaveSameBytes(copy.from, copy.to));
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
  Destination destination{.artifact = fs::weakly_canonical(named),
                          .weights_prefix = WeightsPrefix(source, named)};
  std::optional<std::set<fs::path>> replaceable;
  for (const fs::path& weights : source.weight_files) {
    const fs::path location = destination.weights_prefix / weights;
    const Destination::Copy copy{.from = source.path.parent_path() / weights,
                                 .to = named.parent_path() / location};
    if (fs::weakly_canonical(copy.to) == destination.artifact) {
      return Refused("the model's weights need that name", "give the artifact a name of its own");
    }
    if (!Differs(copy)) continue;
    if (fs::exists(copy.to)) {
      if (!replaceable) replaceable = WeightsOnlyOf(named);
      if (!replaceable->contains(location) || IsInputFile(source, copy.to)) {
        return Refused(
            fmt::format("its weights would replace another `{}` in that folder", location.string()),
            "write the artifact to a folder of its own");
      }
    }
    destination.weights.push_back(copy);
  }
  return destination;
}

}  // namespace bbc::core
