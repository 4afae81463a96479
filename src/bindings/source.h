#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bbc/diagnostic.h"
#include "bindings/json.h"
#include "bindings/spec.h"
#include "diag/findings.h"

namespace bbc::core {

// The text of a spec, and where its values stand in it. Columns count code points. Text that
// has no file stands for settings made in code, whose places are empty.
class SpecSource {
 public:
  SpecSource(std::string_view text, std::string_view file);

  // Without the byte-order mark.
  std::string_view text() const { return text_; }
  Place PlaceAt(std::size_t offset) const;
  // An object stands where its name or id does, which says more than a line with a brace.
  Place PlaceOf(const JsonValue& value) const;

  // Lets Inside find the values of this tree.
  void Index(const JsonValue& parent);
  bool Holds(const Place& place) const;

  enum class Part : std::uint8_t { kKey, kValue };
  // Follows keys, or the strings in a list, from the place of a value, for as far as they exist.
  Place Inside(const Place& start, std::initializer_list<std::string_view> path, Part part) const;

  // Sets the excerpt and caret of a diagnostic whose place this holds.
  void Quote(Diagnostic& diagnostic) const { QuoteAt(OffsetOf(diagnostic.place), diagnostic); }
  void QuoteAt(std::size_t caret, Diagnostic& diagnostic) const;

 private:
  struct Offsets {
    std::size_t key = 0;
    std::size_t value = 0;
  };

  std::size_t CharactersBefore(std::size_t offset) const;
  std::size_t OffsetOf(const Place& place) const;

  std::string file_;
  std::string text_;
  std::vector<std::size_t> line_starts_;
  std::vector<std::size_t> continuations_;  // The bytes of UTF-8 that start no character.
  std::map<std::pair<std::size_t, std::string>, Offsets> items_;  // By parent's offset and key.
};

// A diagnostic at the place of one of the spec's entries. If the spec was read from text, it has
// that line as its excerpt, with a caret.
Diagnostic DiagnosticAt(const Spec& spec, const Place& place, std::string message,
                        std::string help);

// Where a part of an entry stands, such as {"storage", "vector"} in a slot; else the entry itself.
Place PlaceOfValue(const Spec& spec, const Place& entry,
                   std::initializer_list<std::string_view> path);
Place PlaceOfKey(const Spec& spec, const Place& entry,
                 std::initializer_list<std::string_view> path);

// Reports the mistakes of one spec. Past the first hundred it only counts them.
class SpecReporter {
 public:
  SpecReporter(const Spec& spec, Findings& findings) : spec_(spec), findings_(findings) {}

  void Report(const Check& check, const Place& place, std::string message, std::string help);
  // At an offset in the spec's latest source.
  void Report(const Check& check, std::size_t offset, std::string message, std::string help);
  int LineAt(std::size_t offset) const { return spec_.sources.back()->PlaceAt(offset).line; }

 private:
  void Add(const Check& check, Diagnostic diagnostic);

  const Spec& spec_;
  Findings& findings_;
  int reported_ = 0;
};

}  // namespace bbc::core
