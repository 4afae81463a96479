#include "output_files.h"

#include <cerrno>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>

#include "fmt/format.h"
#include "model_files.h"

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
  } else if (NameEndsWith(path, ".onnx") || NameEndsWith(path, ".onnxtxt")) {
    path.replace_extension(".typed.onnx");
  } else {
    path += ".typed.onnx";
  }
  const bool is_spec = NamesSameFile(path, arguments.bindings);
  if (is_spec || NamesSameFile(path, arguments.remarks_file)) {
    throw UsageError(fmt::format("the artifact would replace `{}`, which is the {}", path.string(),
                                 is_spec ? "spec" : "remarks file"),
                     "name another file with -o");
  }
  return path;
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
