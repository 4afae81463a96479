#include "bindings/document.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>
#include <variant>

#include "diag/checks/bindings.h"
#include "diag/checks/load.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// By DocumentKind.
constexpr std::array kHelpForMissingFile = {
    "check the path; `bbc init MODEL` prints a spec to start from", "check its permissions",
    "check the path; `bbc check --write-baseline FILE` writes a baseline"};

// Stops once it has more than the parser takes. On failure, errno says why.
std::optional<std::string> ReadTextFile(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose);
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 4096> block{};
  while (std::feof(file.get()) == 0 && text.size() <= kMaxJsonBytes + block.size()) {
    text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return std::nullopt;
  }
  return text;
}

}  // namespace

Diagnostic Document::At(std::size_t offset, std::string message, std::string help) const {
  return DiagnosticAt({.sources = {source}}, source->PlaceAt(offset), std::move(message),
                      std::move(help));
}

Document ReadDocument(std::string_view text, std::string_view file, DocumentKind kind,
                      Findings& findings) {
  const auto source = std::make_shared<SpecSource>(text, file);
  const Spec quoted{.sources = {source}};
  SpecReporter reporter(quoted, findings);
  Parsed<JsonValue> parsed = ParseJson(source->text());
  if (auto* error = std::get_if<NotationError>(&parsed)) {
    reporter.Report(checks::kSpecSyntax, error->offset, std::move(error->message),
                    std::move(error->help));
    return {.source = source};
  }
  auto& root = std::get<JsonValue>(parsed);
  ConformToSchema(root, kind, reporter);
  source->Index(root);
  return {.source = source, .root = std::move(root)};
}

std::optional<Document> ReadDocumentFile(const std::filesystem::path& path, DocumentKind kind,
                                         Findings& findings) {
  if (const std::optional<std::string> text = ReadTextFile(path)) {
    return ReadDocument(*text, path.string(), kind, findings);
  }
  const std::string reason = std::generic_category().message(errno);
  findings.Report(checks::kCannotRead,
                  {.message = fmt::format("cannot open `{}`: {}", path.string(), reason),
                   .place = {.file = path.string()},
                   .help = kHelpForMissingFile.at(static_cast<std::size_t>(kind))});
  return std::nullopt;
}

std::span<const JsonValue> ItemsUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? member->items : std::span<const JsonValue>();
}

std::string TextUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? member->text : "";
}

std::optional<std::uint64_t> NumberUnder(const JsonValue& object, std::string_view key) {
  const JsonValue* member = object.Find(key);
  return member != nullptr ? WholeNumberOf(*member) : std::nullopt;
}

}  // namespace bbc::core
