#include "onnx/emitter/destination.h"

#include <sys/stat.h>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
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
    const std::string extension = absl::AsciiStrToLower(other.extension().native());
    if ((extension != ".onnx" && extension != ".onnxtxt") || IsSameFile(other, artifact)) continue;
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

// The model and its weights, by what no link disguises.
class SourceFiles {
 public:
  explicit SourceFiles(const ModelSource& source) {
    identities_.insert(IdentityOf(source.path));
    for (const fs::path& weights : source.weight_files) {
      identities_.insert(IdentityOf(source.path.parent_path() / weights));
    }
    identities_.erase(std::nullopt);
  }

  bool Include(const fs::path& path) const { return identities_.contains(IdentityOf(path)); }

 private:
  using Identity = std::optional<std::pair<dev_t, ino_t>>;

  static Identity IdentityOf(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    return std::pair(status.st_dev, status.st_ino);
  }

  std::set<Identity> identities_;
};

Destination Refused(std::string_view why, std::string help) {
  return {.refusal = FaultText{std::string(why), std::move(help)}};
}

}  // namespace

Destination PlanDestination(const ModelSource& source, const fs::path& path) {
  const SourceFiles sources(source);
  if (sources.Include(path)) {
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
      if (!replaceable->contains(location) || sources.Include(copy.to)) {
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
