#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "report/json_parts.h"
#include "report/planning.h"

namespace bbc::core {
namespace {

// The number under `key`, which is null if there is none, and its formula beside it.
void SetAmount(Json& json, const std::string& key, const Amount& amount) {
  json[key] = amount.value ? Json(*amount.value) : Json();
  json[key + "_formula"] = amount.formula;
  if (amount.at_most) json[key + "_is_bound"] = true;
}

Json WithShare(Json json, const CostShare& share) {
  SetAmount(json, "macs", share.macs);
  SetAmount(json, "result_bytes", share.result_bytes);
  return json;
}

Json ArenaJson(const ArenaPlan& plan) {
  return {{"bytes", plan.bytes},
          {"alignment", plan.alignment},
          {"live_bytes", plan.live_bytes},
          {"unsized_buffers", plan.unsized_buffers},
          {"covers_ranges", plan.covers_ranges},
          {"sizes", JsonObject(plan.sizes)},
          {"peak", PlaceJson(plan.peak)}};
}

}  // namespace

void AddPlanJson(const ArenaPlan& plan, Json& json) {
  if (plan.ok()) json["arena"] = ArenaJson(plan);
  if (!plan.diagnostics.empty()) json["diagnostics"] = JsonList(plan.diagnostics, DiagnosticJson);
}

Json CostJson(const Cost& cost) {
  Json json;
  SetAmount(json, "macs", cost.macs);
  SetAmount(json, "result_bytes", cost.result_bytes);
  json["unsized_results"] = cost.unsized_results;
  if (cost.peak_bytes) SetAmount(json, "peak_bytes", *cost.peak_bytes);
  if (cost.cache_bytes_per_token) {
    SetAmount(json, "cache_bytes_per_token", *cost.cache_bytes_per_token);
  }
  json["by_op"] = JsonList(cost.by_op, [](const CostShare& share) {
    return WithShare({{"op", share.name}, {"nodes", share.nodes}}, share);
  });
  json["by_type"] = JsonList(cost.by_type, [](const CostShare& share) {
    return WithShare({{"type", share.name}, {"weight_bytes", share.weight_bytes}}, share);
  });
  json["uncounted"] = JsonList(cost.uncounted, [](const UncountedNodes& each) {
    return Json{{"reason", each.reason}, {"nodes", each.nodes}, {"place", PlaceJson(each.place)}};
  });
  return json;
}

Json ListedValueJson(const ListedValue& listed) {
  constexpr std::array<std::string_view, 5> kHomes = {"inner", "arena", "weight", "size-tensor",
                                                      "unsized"};
  Json json = ValueJson(listed.value);
  json["place"] = PlaceJson(listed.value.place);
  if (listed.sized.shape) json["sizes"] = *listed.sized.shape;
  if (listed.sized.bytes) json["bytes"] = *listed.sized.bytes;
  if (listed.sized.contents) json["contents"] = *listed.sized.contents;
  SetIfAny(json, "view_of", listed.view_of);
  if (listed.steps) {
    json["first_step"] = listed.steps->first;
    json["last_step"] = listed.steps->second;
  }
  if (!listed.placement) return json;
  json["home"] = kHomes.at(static_cast<std::size_t>(listed.placement->home));
  if (listed.placement->home == Home::kArena) {
    json["offset"] = listed.placement->offset;
    json["reserved_bytes"] = listed.placement->bytes;
  }
  return json;
}

}  // namespace bbc::core
