#include "check/calls/feeds.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "bindings/notation.h"
#include "check/calls/input_sizes.h"
#include "compilation/bind_inputs.h"
#include "diag/checks/interface.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

void RefuseFeed(const Compilation& compilation, ValueId input, std::string_view fault,
                std::string help, Findings& findings) {
  findings.Report(checks::kFeedMismatch,
                  {.message = fmt::format(
                       "input `{}` is {}, but {}", compilation.model.values[input].name,
                       DescribeValue(compilation.lattice, compilation.solution, input), fault),
                   .place = PlaceOf(compilation.model, input),
                   .help = std::move(help)});
}

// The notation describes a tensor, which an optional input takes too.
bool TakesTensor(Form form) {
  return form.plain() || (form.outermost() == Container::kOptional && form.Inner().plain());
}

void CheckFeedType(const Compilation& compilation, ValueId input, const InputSpec& feed,
                   Findings& findings) {
  const Lattice& lattice = compilation.lattice;
  const TypeId given = TypeOf(feed, lattice);
  const TypeId taken = compilation.solution.values[input].type;
  if (!given || lattice.Meet(given, taken)) return;
  RefuseFeed(compilation, input, fmt::format("was given {}", lattice.ShortName(given)),
             fmt::format("convert it to {}: a runtime does not", lattice.ShortName(taken)),
             findings);
}

}  // namespace

void CheckFeeds(const Compilation& compilation, Findings& findings) {
  const auto& feeds = compilation.spec.feeds;
  if (feeds.empty()) return;
  const auto inputs = InputsByName(compilation.model);
  InputSizes::Shapes shapes;
  std::vector<std::string_view> unfed;
  std::vector<std::string_view> strangers;  // A misspelt name is one error, not two.
  for (const auto& [name, feed] : feeds) {
    if (!inputs.contains(name)) strangers.emplace_back(name);
  }
  for (const auto& [name, input] : inputs) {
    const Form form = compilation.solution.values[input].fact->form;
    const auto feed = feeds.find(std::string(name));
    if (feed == feeds.end()) {
      unfed.push_back(name);
      if (compilation.model.values[input].tensor || form.outermost() == Container::kOptional ||
          NearestName(name, strangers)) {
        continue;
      }
      RefuseFeed(compilation, input, "is not fed", "pass it too: it has no default", findings);
      continue;
    }
    CheckFeedType(compilation, input, feed->second, findings);
    if (!feed->second.shape || !TakesTensor(form)) continue;
    std::vector<std::int64_t>& sizes = shapes[feed->first];
    for (const InputSpec::Axis& axis : *feed->second.shape) sizes.push_back(*axis.size);
  }
  for (const std::string_view name : strangers) {
    findings.Report(
        checks::kFeedMismatch,
        {.message = fmt::format("the model has no input `{}`", name),
         .place = {.file = compilation.model.file},
         .help = unfed.empty() ? "leave it out: a runtime refuses a name that it does not know"
                               : HelpWithName(name, unfed, findings)});
  }
  Findings of_sizes;
  InputSizes::CheckCall(compilation, shapes, of_sizes);
  findings.Append(std::move(of_sizes));
}

}  // namespace bbc::core
