#include "values.h"

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <utility>

namespace bbc::python {

std::vector<Value> AllValues(const Result& result) {
  std::vector<Value> values;
  while (std::optional<Value> value = result.value(values.size())) {
    values.push_back(*std::move(value));
  }
  return values;
}

Value ValueNamed(const Result& result, std::string_view name, std::string_view function) {
  if (std::optional<Value> value = result.FindValue(name, function)) return *std::move(value);
  const std::vector<Value> values = AllValues(result);
  std::vector<std::string_view> names;
  for (const Value& value : values) {
    if (function.empty() || value.place.function == function) names.emplace_back(value.name);
  }
  std::string message = "there is no value `" + std::string(name) + "`";
  if (!function.empty()) message += " in the function `" + std::string(function) + "`";
  if (!names.empty()) message += ": " + Suggest(name, names);
  throw nanobind::key_error(Escape(message).c_str());
}

}  // namespace bbc::python
