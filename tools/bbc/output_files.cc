#include "output_files.h"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>

#include "fmt/format.h"
#include "model_input.h"

namespace bbc::cli {
namespace {

bool NamesSameFile(const std::filesystem::path& path, const std::optional<std::string>& other) {
  if (!other) return false;
  std::error_code missing;
  return std::filesystem::equivalent(path, *other, missing) ||
         std::filesystem::absolute(path, missing).lexically_normal() ==
             std::filesystem::absolute(*other, missing).lexically_normal();
}

bool HoldsOtherThanRemarks(const std::filesystem::path& path) {
  constexpr std::string_view kStart = R"({"pass": )";
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing) || std::filesystem::is_empty(path)) {
    return false;
  }
  std::string start(kStart.size(), ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  return start != kStart;
}

// In any case; `ending` is in lower case.
bool NameEndsWith(const std::filesystem::path& path, std::string_view ending) {
  std::string name = path.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name.ends_with(ending);
}

bool HasModelExtension(const std::filesystem::path& path) {
  return NameEndsWith(path, ".onnx") || NameEndsWith(path, ".onnxtxt");
}

std::filesystem::path DefaultArtifactPath(std::filesystem::path model) {
  return HasModelExtension(model) ? model.replace_extension(".typed.onnx") : model += ".typed.onnx";
}

// A binary model starts with its IR version, and a recording with a function.
bool MayBeModel(const std::filesystem::path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return false;
  if (HasModelExtension(path)) return true;
  const int first = std::ifstream(path).get();
  return first == 0x08 || first == 0xca;
}

// As `m.onnx`, `m.onnxtxt` and `m` do.
bool SharesDefaultArtifact(const std::filesystem::path& model) {
  const std::filesystem::path artifact = DefaultArtifactPath(model.filename());
  std::error_code unlisted;
  const std::filesystem::path folder = std::filesystem::absolute(model, unlisted).parent_path();
  for (const std::filesystem::path& other : std::filesystem::directory_iterator(folder, unlisted)) {
    if (DefaultArtifactPath(other.filename()) == artifact && !NamesSameFile(other, model) &&
        MayBeModel(other)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::filesystem::path ArtifactPath(const Arguments& arguments) {
  std::filesystem::path path = arguments.paths.front();
  if (arguments.output) {
    path = *arguments.output;
    if (NameEndsWith(path, ".onnxtxt") && !NamesSameFile(path, arguments.paths.front())) {
      throw UsageError(
          fmt::format("the artifact is binary, and `{}` names a text file", path.string()),
          "give it the extension .onnx");
    }
  } else if (path == kStandardInput) {
    throw UsageError("a model from standard input has no name for its artifact",
                     "give one with -o");
  } else {
    path = DefaultArtifactPath(path);
  }
  const bool is_spec = NamesSameFile(path, arguments.bindings);
  if (is_spec || NamesSameFile(path, arguments.remarks_file)) {
    throw UsageError(fmt::format("the artifact would replace `{}`, which is the {}", path.string(),
                                 is_spec ? "spec" : "remarks file"),
                     "name another file with -o");
  }
  return path;
}

WriteOptions WriteOptionsFor(const Arguments& arguments) {
  return {.share_weights = arguments.share_weights,
          .replace = arguments.output || !SharesDefaultArtifact(arguments.paths.front())};
}

RemarksFile::RemarksFile(const std::filesystem::path& path)
    : path_(path), file_(nullptr, std::fclose) {
  if (HoldsOtherThanRemarks(path)) {
    throw UsageError(fmt::format("`{}` exists and does not hold remarks", path.string()),
                     "give --remarks-file another name, or delete that file");
  }
  file_.reset(std::fopen(path.c_str(), "w"));
  if (!file_) FailToWrite();
}

void RemarksFile::Append(std::string_view lines) {
  if (std::fwrite(lines.data(), 1, lines.size(), file_.get()) < lines.size() ||
      std::fflush(file_.get()) != 0) {
    FailToWrite();
  }
}

void RemarksFile::FailToWrite() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot write `{}`", path_.string()));
}

}  // namespace bbc::cli
