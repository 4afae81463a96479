#include "bindings/source.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

constexpr int kMaxSpecReports = 100;
// How much of a long line an excerpt shows on each side of its caret.
constexpr std::size_t kExcerptReach = 80;

std::size_t AnchorOfJson(const JsonValue& value) {
  if (value.kind != JsonValue::Kind::kObject) return value.offset;
  const JsonValue* name = value.Find("name");
  if (name == nullptr) name = value.Find("id");
  return name != nullptr && name->kind == JsonValue::Kind::kString ? name->offset : value.offset;
}

bool ContinuesUtf8(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }

const SpecSource* SourceHolding(const Spec& spec, const Place& place) {
  for (const auto& source : spec.sources) {
    if (source->Holds(place)) return source.get();
  }
  return nullptr;
}

}  // namespace

SpecSource::SpecSource(std::string_view text, std::string_view file)
    : file_(file),
      // One byte past the limit is enough for the parser to refuse it.
      text_(absl::StripPrefix(text, "\ufeff").substr(0, kMaxJsonBytes + 1)),
      line_starts_{0} {
  for (std::size_t i = 0; i < text_.size(); ++i) {
    if (ContinuesUtf8(text_[i])) continuations_.push_back(i);
    if (text_[i] == '\n' || (text_[i] == '\r' && text_[i + 1] != '\n')) {
      line_starts_.push_back(i + 1);
    }
  }
}

std::size_t SpecSource::CharactersBefore(std::size_t offset) const {
  return offset - (std::ranges::lower_bound(continuations_, offset) - continuations_.begin());
}

Place SpecSource::PlaceAt(std::size_t offset) const {
  if (file_.empty()) return {};
  const auto next_line = std::ranges::upper_bound(line_starts_, offset);
  return {
      .file = file_,
      .line = static_cast<int>(next_line - line_starts_.begin()),
      .column = static_cast<int>(CharactersBefore(offset) - CharactersBefore(next_line[-1])) + 1};
}

Place SpecSource::PlaceOf(const JsonValue& value) const { return PlaceAt(AnchorOfJson(value)); }

void SpecSource::Index(const JsonValue& parent) {
  const std::size_t anchor = AnchorOfJson(parent);
  const bool object = parent.kind == JsonValue::Kind::kObject;
  for (const JsonValue& item : parent.items) {
    items_.try_emplace(
        {anchor, object ? item.key : item.text},
        Offsets{.key = object ? item.key_offset : item.offset, .value = AnchorOfJson(item)});
    Index(item);
  }
}

bool SpecSource::Holds(const Place& place) const {
  return place.file == file_ && place.line >= 1 && place.column >= 1 &&
         std::cmp_less_equal(place.line, line_starts_.size()) && OffsetOf(place) <= text_.size();
}

std::size_t SpecSource::OffsetOf(const Place& place) const {
  const std::size_t wanted = CharactersBefore(line_starts_[place.line - 1]) + place.column - 1;
  const auto offsets = std::views::iota(std::size_t{0}, text_.size() + 1);
  const auto starts_earlier = [&](std::size_t at) { return CharactersBefore(at + 1) <= wanted; };
  return static_cast<std::size_t>(std::ranges::partition_point(offsets, starts_earlier) -
                                  offsets.begin());
}

Place SpecSource::Inside(const Place& start, std::initializer_list<std::string_view> path,
                         Part part) const {
  Offsets at{.key = OffsetOf(start), .value = OffsetOf(start)};
  for (const std::string_view key : path) {
    const auto found = items_.find({at.value, std::string(key)});
    if (found == items_.end()) break;
    at = found->second;
  }
  return PlaceAt(part == Part::kKey ? at.key : at.value);
}

void SpecSource::QuoteAt(std::size_t caret, Diagnostic& diagnostic) const {
  caret = std::min(caret, text_.size());
  const std::size_t line_start = std::ranges::upper_bound(line_starts_, caret)[-1];
  std::size_t start = caret - std::min(caret - line_start, kExcerptReach);
  while (start < caret && (absl::ascii_isspace(text_[start]) || ContinuesUtf8(text_[start]))) {
    ++start;
  }
  std::size_t end = std::min(caret + kExcerptReach, text_.size());
  while (end > caret && ContinuesUtf8(text_[end])) --end;
  const std::string_view window = text().substr(start, end - start);
  diagnostic.excerpt = window.substr(0, window.find_first_of("\r\n"));
  if (!diagnostic.excerpt.empty()) diagnostic.caret = static_cast<int>(caret - start);
}

Diagnostic DiagnosticAt(const Spec& spec, const Place& place, std::string message,
                        std::string help) {
  Diagnostic diagnostic{.message = std::move(message), .place = place, .help = std::move(help)};
  if (const SpecSource* source = SourceHolding(spec, place)) source->Quote(diagnostic);
  return diagnostic;
}

Place PlaceOfValue(const Spec& spec, const Place& entry,
                   std::initializer_list<std::string_view> path) {
  const SpecSource* source = SourceHolding(spec, entry);
  return source != nullptr ? source->Inside(entry, path, SpecSource::Part::kValue) : entry;
}

Place PlaceOfKey(const Spec& spec, const Place& entry,
                 std::initializer_list<std::string_view> path) {
  const SpecSource* source = SourceHolding(spec, entry);
  return source != nullptr ? source->Inside(entry, path, SpecSource::Part::kKey) : entry;
}

void SpecReporter::Add(const Check& check, Diagnostic diagnostic) {
  if (++reported_ <= kMaxSpecReports) {
    findings_.Report(check, std::move(diagnostic));
    return;
  }
  findings_.ReportOnce(check, "many", [&] {
    diagnostic.message =
        fmt::format("the spec has more mistakes than the {} shown", kMaxSpecReports);
    diagnostic.help = "correct those first";
    return diagnostic;
  });
}

void SpecReporter::Report(const Check& check, const Place& place, std::string message,
                          std::string help) {
  Add(check, DiagnosticAt(spec_, place, std::move(message), std::move(help)));
}

void SpecReporter::Report(const Check& check, std::size_t offset, std::string message,
                          std::string help) {
  const SpecSource& source = *spec_.sources.back();
  Diagnostic diagnostic{
      .message = std::move(message), .place = source.PlaceAt(offset), .help = std::move(help)};
  source.QuoteAt(offset, diagnostic);
  Add(check, std::move(diagnostic));
}

}  // namespace bbc::core
