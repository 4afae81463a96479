#include "report/json_writer.h"

#include <utility>

#include "base/json_quoted.h"

namespace bbc::core {

std::string JsonWriter::Document(Layout layout, absl::FunctionRef<void(JsonWriter&)> write) {
  JsonWriter json(layout);
  json.text_ = "{";
  json.Fill([&] { write(json); }, '}');
  return std::move(json.text_) + "\n";
}

void JsonWriter::Object(std::string_view key, Members members) {
  Member(key, "{");
  Fill(members, '}');
}

void JsonWriter::Array(std::string_view key, Members items) {
  Member(key, "[");
  Fill(items, ']');
}

void JsonWriter::String(std::string_view key, std::string_view value) {
  Member(key, JsonQuoted(value));
}

void JsonWriter::Strings(std::string_view key, std::span<const std::string> values) {
  Array(key, [&] {
    for (const std::string& value : values) String("", value);
  });
}

void JsonWriter::Int(std::string_view key, std::int64_t value) {
  Member(key, std::to_string(value));
}

void JsonWriter::Count(std::string_view key, std::uint64_t value) {
  Member(key, std::to_string(value));
}

void JsonWriter::Bool(std::string_view key, bool value) { Member(key, value ? "true" : "false"); }

void JsonWriter::StringIfAny(std::string_view key, std::string_view value) {
  if (!value.empty()) String(key, value);
}

void JsonWriter::Member(std::string_view key, std::string_view json) {
  if (!std::exchange(first_, false)) text_ += layout_ == Layout::kOneLine ? ", " : ",";
  BreakLine();
  if (!in_array_) text_ += JsonQuoted(key) + ": ";
  text_ += json;
}

void JsonWriter::Fill(Members members, char close) {
  first_ = true;
  const bool outer_is_array = std::exchange(in_array_, close == ']');
  ++depth_;
  members();
  --depth_;
  in_array_ = outer_is_array;
  if (!std::exchange(first_, false)) BreakLine();
  text_ += close;
}

void JsonWriter::BreakLine() {
  if (layout_ == Layout::kIndented) text_.append("\n").append(2 * depth_, ' ');
}

}  // namespace bbc::core
