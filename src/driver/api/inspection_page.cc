#include "driver/api/inspection_page.h"

#include <cstddef>
#include <vector>

#include "driver/api/planning.h"

namespace bbc::core {
namespace {

std::vector<ListedValue> ListValues(const Result& result, const SizedModel& sized,
                                    const ArenaPlan& plan) {
  std::vector<ListedValue> values;
  values.reserve(result.value_count());
  for (std::size_t index = 0; index < result.value_count(); ++index) {
    values.push_back({.value = result.value(index).value_or(bbc::Value()),
                      .sized = sized.value(index).value_or(SizedValue())});
    if (plan.ok()) values.back().placement = plan.values[index];
  }
  for (const Buffer& buffer : result.buffers()) {
    ListedValue& root = values[buffer.root];
    if (!buffer.weight && !buffer.size_tensor) root.steps = {buffer.first_step, buffer.last_step};
    for (const std::size_t view : buffer.views) {
      values[view].view_of = root.value.name;
      values[view].steps = root.steps;
    }
  }
  return values;
}

}  // namespace

void MeasureForPage(const Result& result, const InspectOptions& options, InspectionPage& page) {
  const SizedModel sized = result.AtSizes(page.inspection.sample_sizes);
  page.peak = sized.peak_memory();
  // A recording has no cost, and nothing to plan.
  if (page.peak || result.cost()) page.arena = WidestPlan(result, sized);
  if (options.cost) page.cost = sized.ok() ? sized.cost() : result.cost();
  if (options.values) page.values = ListValues(result, sized, page.arena);
}

}  // namespace bbc::core
