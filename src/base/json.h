#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "nlohmann/json.hpp"

// JSON output. The library is slow to compile, so few headers include this one.
namespace bbc::core {

using Json = nlohmann::ordered_json;

inline constexpr int kOneLine = -1;
inline constexpr int kIndented = 2;

// ASCII that neither a terminal nor a CI log acts on. A byte that is not UTF-8 becomes U+FFFD.
inline std::string JsonText(const Json& json, int indent) {
  // Log runners obey "##[" and "##vso[" anywhere in a line.
  return absl::StrReplaceAll(
      json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace),
      {{"##[", R"(#\u0023[)"}, {"##vso[", R"(#\u0023vso[)"}});
}

inline std::string JsonDocument(const Json& json) { return JsonText(json, kIndented) + "\n"; }

inline void SetIfAny(Json& object, std::string_view key, std::string_view text) {
  if (!text.empty()) object[key] = text;
}

template <typename Items, typename Convert>
Json JsonList(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

// The keys must be distinct: looking each one up, as `[]` does, would take quadratic time.
template <typename Pairs, typename Convert = std::identity>
Json JsonObject(const Pairs& pairs, const Convert& convert = {}) {
  Json::object_t object;
  object.reserve(std::size(pairs));
  for (const auto& [key, value] : pairs) object.emplace_back(key, convert(value));
  return object;
}

}  // namespace bbc::core
