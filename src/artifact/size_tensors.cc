#include "artifact/size_tensors.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/crc/crc32c.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "solve/size_elements.h"

namespace bbc::core {
namespace {

std::vector<ValueId> MainResults(const Model& model) {
  std::vector<ValueId> results;
  if (!model.main) return results;
  for (const NodeId node : model.GraphOf(model.main).nodes) {
    for (const ValueId output : model.nodes[node].outputs) {
      if (output) results.push_back(output);
    }
  }
  return results;
}

std::uint32_t CrcOfNames(const Model& model, std::span<const ValueId> values) {
  std::string names;
  for (const ValueId value : values) names.append(model.values[value].name).push_back('\0');
  return static_cast<std::uint32_t>(absl::ComputeCrc32c(names));
}

std::string SizeListText(std::span<const Element> elements) {
  return absl::StrJoin(elements, ";", [](std::string* text, const Element& element) {
    const Cond* flag = std::get_if<Cond>(&element);
    *text += flag != nullptr ? ToString(*flag) : ToString(std::get<Dim>(element));
  });
}

const Fact* WithSizeList(const SolvedValue& value, std::string_view list, Solution& solution) {
  Fact fact = *value.fact;
  for (const std::string_view text : absl::StrSplit(list, ';')) {
    if (ElementOf(value.type) == ElementType::kBool) {
      fact.contents.elements.emplace_back(solution.env->ParseCond(text).value_or(Cond()));
    } else {
      fact.contents.elements.emplace_back(solution.env->ParseDim(text).value_or(Dim()));
    }
  }
  return SizeElementsOf({.type = value.type, .fact = &fact})
             ? solution.facts->Intern(std::move(fact))
             : value.fact;
}

}  // namespace

ArtifactRecord::SizeTensors RecordSizeTensors(const Model& model, const Solution& solution) {
  ArtifactRecord::SizeTensors recorded;
  absl::flat_hash_map<std::pair<TypeId, const Fact*>, std::uint32_t> by_fact;
  absl::flat_hash_map<std::string, std::uint32_t> by_text;
  const std::vector<ValueId> results = MainResults(model);
  for (std::size_t position = 0; position < results.size(); ++position) {
    const SolvedValue& value = solution.values[results[position]];
    if (value.fact->contents.elements.empty()) continue;
    const auto [number, is_new] = by_fact.try_emplace({value.type, value.fact});
    if (const auto elements = is_new ? SizeElementsOf(value) : std::nullopt) {
      const auto [list, is_new_list] =
          by_text.try_emplace(SizeListText(*elements), by_text.size() + 1);
      if (is_new_list) recorded.lists.push_back(list->first);
      number->second = list->second;
    }
    if (number->second == 0) continue;
    recorded.list_of_result.resize(position + 1);
    recorded.list_of_result.back() = number->second;
  }
  if (!recorded.lists.empty()) recorded.names_crc = CrcOfNames(model, results);
  return recorded;
}

void RestoreSizeTensors(const ArtifactRecord::SizeTensors& recorded, const Model& model,
                        Solution& solution) {
  if (recorded.lists.empty()) return;
  const std::vector<ValueId> results = MainResults(model);
  if (CrcOfNames(model, results) != recorded.names_crc) return;
  absl::flat_hash_map<std::tuple<TypeId, const Fact*, std::uint32_t>, const Fact*> restored;
  for (std::size_t i = 0; i < std::min(results.size(), recorded.list_of_result.size()); ++i) {
    const std::uint32_t number = recorded.list_of_result[i];
    if (number == 0 || number > recorded.lists.size()) continue;
    SolvedValue& value = solution.values[results[i]];
    const Fact*& fact = restored[{value.type, value.fact, number}];
    if (fact == nullptr) fact = WithSizeList(value, recorded.lists[number - 1], solution);
    value.fact = fact;
  }
}

}  // namespace bbc::core
