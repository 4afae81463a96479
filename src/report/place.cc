#include "report/place.h"

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>
#include <system_error>
#include <vector>

#include "fmt/format.h"
#include "fmt/ranges.h"

namespace bbc::core {
namespace {

std::string DescribeNodeOrValue(const Place& place) {
  if (!place.node.empty()) return fmt::format("node `{}`", place.node);
  if (!place.node_index) return place.value.empty() ? "" : fmt::format("value `{}`", place.value);
  const std::string op = place.op.substr(place.op.rfind('.') + 1);  // Without its domain.
  if (place.value.empty()) return fmt::format("node #{} ({})", *place.node_index, op);
  return fmt::format("node #{} (the {} that makes `{}`)", *place.node_index, op, place.value);
}

std::string JoinPlaceParts(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string DescribeWithinFile(const Place& place) {
  return JoinPlaceParts({place.function.empty() ? "" : fmt::format("function `{}`", place.function),
                         DescribeNodeOrValue(place)});
}

}  // namespace

std::string DescribePath(const Place& place) {
  constexpr std::size_t kStepsAtEachEnd = 3;
  const std::span<const std::string> steps = place.path;
  if (steps.size() <= (2 * kStepsAtEachEnd) + 1) return fmt::to_string(fmt::join(steps, " > "));
  return fmt::format("{} > ({} more) > {}", fmt::join(steps.first(kStepsAtEachEnd), " > "),
                     steps.size() - (2 * kStepsAtEachEnd),
                     fmt::join(steps.last(kStepsAtEachEnd), " > "));
}

std::string DescribeInModel(const Place& place) {
  return JoinPlaceParts(
      {DescribeWithinFile(place), place.path.empty() ? "" : "inside " + DescribePath(place)});
}

std::string DescribePlace(const Place& place) {
  std::string file = place.file;
  if (place.line > 0) file += fmt::format(":{}", place.line);
  if (place.line > 0 && place.column > 0) file += fmt::format(":{}", place.column);
  return JoinPlaceParts({file, DescribeWithinFile(place)});
}

std::string DescribeSource(const ExportedFrom& from) {
  // Where a package is installed says nothing about the model.
  constexpr std::string_view kPackages = "-packages/";
  const std::size_t packages = from.file.rfind(kPackages);
  std::string text =
      from.file.substr(packages == std::string::npos ? 0 : packages + kPackages.size());
  if (from.line > 0) text += fmt::format(":{}", from.line);
  if (!from.code.empty()) text += "  " + from.code;
  if (from.module.empty()) return text;
  const std::string module = fmt::format("module `{}`", from.module);
  return text.empty() ? module : fmt::format("{}  ({})", text, module);
}

std::string WorkspacePath(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::error_code ignored;
  const std::filesystem::path relative =
      path.lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

}  // namespace bbc::core
