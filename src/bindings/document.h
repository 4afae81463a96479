#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bindings/conform.h"
#include "bindings/json.h"
#include "bindings/source.h"
#include "diag/findings.h"

// A JSON file that people edit: spec.json, bbc.json or a baseline.
namespace bbc::core {

// What was at fault has been reported, and is left out.
struct Document {
  std::shared_ptr<const SpecSource> source;
  JsonValue root;

  // A diagnostic that quotes the line at `offset`.
  Diagnostic At(std::size_t offset, std::string message, std::string help) const;
};

Document ReadDocument(std::string_view text, std::string_view file, DocumentKind kind,
                      Findings& findings);
// Nothing if the file cannot be read.
std::optional<Document> ReadDocumentFile(const std::filesystem::path& path, DocumentKind kind,
                                         Findings& findings);

// Each is empty if the object has no such member.
std::span<const JsonValue> ItemsUnder(const JsonValue& object, std::string_view key);
std::string TextUnder(const JsonValue& object, std::string_view key);
std::optional<std::uint64_t> NumberUnder(const JsonValue& object, std::string_view key);

}  // namespace bbc::core
