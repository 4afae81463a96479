#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/planning.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report/place.h"
#include "report/planning.h"
#include "report/table.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxShownElements = 8;

std::string CountText(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

using NumberText = std::string (*)(std::uint64_t);

std::string AmountText(const Amount& amount, NumberText spell) {
  return amount.value ? (amount.at_most ? "up to " : "") + spell(*amount.value) : "?";
}

// A constant is its own formula.
std::string FormulaText(const Amount& amount) {
  return amount.value && amount.formula == fmt::to_string(*amount.value) ? "" : amount.formula;
}

TableRow TotalRow(std::string title, const Amount& amount, NumberText spell, bool is_whole = true) {
  return {std::move(title), (is_whole ? "" : "what is known: ") + AmountText(amount, spell),
          FormulaText(amount)};
}

// Nothing if no share has any.
std::string ShareSection(std::string_view title, std::span<const CostShare> shares,
                         Amount CostShare::* part, NumberText spell) {
  std::vector<const CostShare*> sorted;
  for (const CostShare& share : shares) {
    if ((share.*part).formula != "0") sorted.push_back(&share);
  }
  std::ranges::stable_sort(sorted, std::greater(),
                           [&](const CostShare* share) { return (share->*part).value; });
  std::vector<TableRow> rows;
  rows.reserve(sorted.size());
  for (const CostShare* share : sorted) rows.push_back(TotalRow(share->name, share->*part, spell));
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, Table(rows, "  "));
}

std::string WeightsSection(std::span<const CostShare> by_type) {
  std::vector<TableRow> rows;
  for (const CostShare& share : by_type) {
    if (share.weight_bytes > 0) rows.push_back({share.name, BytesText(share.weight_bytes)});
  }
  return rows.empty() ? "" : "\nweights by type\n" + Table(rows, "  ");
}

std::string UncountedSection(std::span<const UncountedNodes> uncounted) {
  std::vector<TableRow> rows;
  for (const UncountedNodes& each : uncounted) {
    rows.push_back({each.place.op, Counted(static_cast<std::int64_t>(each.nodes), "node"),
                    fmt::format("{}: {}", DescribeInModel(each.place), each.reason)});
  }
  return rows.empty() ? "" : "\nnot counted\n" + Table(rows, "  ");
}

std::string ContentsText(std::span<const std::int64_t> contents) {
  const bool is_cut = contents.size() > kMaxShownElements;
  return fmt::format("[{}{}]",
                     fmt::join(is_cut ? contents.first(kMaxShownElements) : contents, ", "),
                     is_cut ? ", ..." : "");
}

std::string HomeText(const ListedValue& listed) {
  const Place& place = listed.value.place;
  if (!place.function.empty()) return fmt::format("in function `{}`", place.function);
  if (!place.path.empty()) return "in " + place.path.back();
  std::string text;
  if (listed.placement) {
    const auto [home, offset, bytes] = *listed.placement;
    if (home == Home::kArena) text = fmt::format("at {}", offset);
    if (home == Home::kWeight) text = "weight";
    if (home == Home::kSizeTensor) text = "size tensor";
    if (home == Home::kUnsized) text = "not planned";
  }
  if (listed.sized.contents) text += " " + ContentsText(*listed.sized.contents);
  if (!listed.view_of.empty()) {
    text += fmt::format("{}view of `{}`", text.empty() ? "" : ", ", listed.view_of);
  }
  return text;
}

TableRow ListedRow(const ListedValue& listed) {
  const bool in_arena = listed.placement && listed.placement->home == Home::kArena;
  std::string bytes = in_arena ? "up to " + CountText(listed.placement->bytes) : "?";
  if (listed.sized.bytes) bytes = CountText(*listed.sized.bytes);
  return {listed.value.name, listed.value.text, std::move(bytes),
          listed.steps ? fmt::format("{}..{}", listed.steps->first, listed.steps->second) : "",
          HomeText(listed)};
}

}  // namespace

std::vector<TableRow> ArenaRows(const ArenaPlan& plan) {
  std::vector<TableRow> rows;
  if (plan.ok()) {
    const std::string_view reach =
        plan.covers_ranges ? ", for every size in the ranges" : ", for those sizes only";
    rows.push_back(
        {"arena", fmt::format("{}{}", BytesText(plan.bytes), plan.sizes.empty() ? "" : reach)});
  }
  for (const Diagnostic& each : plan.diagnostics) {
    std::string text = each.message;
    if (each.count > 1) text += fmt::format(" (and {} more)", each.count - 1);
    if (each.name == checks::kUnplannedBuffer.name) text += "; " + each.help;
    rows.push_back({rows.empty() ? "arena" : "", std::move(text)});
  }
  return rows;
}

std::string CostAsText(const Cost& cost) {
  std::vector<TableRow> rows = {
      TotalRow("multiply-adds", cost.macs, CountText, cost.uncounted.empty()),
      TotalRow("results", cost.result_bytes, BytesText, cost.unsized_results == 0)};
  if (cost.peak_bytes) {
    rows.push_back(
        TotalRow("live at the peak", *cost.peak_bytes, BytesText, cost.unsized_results == 0));
  }
  if (cost.cache_bytes_per_token) {
    rows.push_back(TotalRow("cache for a token", *cost.cache_bytes_per_token, BytesText));
  }
  return "cost\n" + Table(rows, "  ") + UncountedSection(cost.uncounted) +
         ShareSection("multiply-adds by op", cost.by_op, &CostShare::macs, CountText) +
         ShareSection("multiply-adds by type", cost.by_type, &CostShare::macs, CountText) +
         ShareSection("results by op", cost.by_op, &CostShare::result_bytes, BytesText) +
         ShareSection("results by type", cost.by_type, &CostShare::result_bytes, BytesText) +
         WeightsSection(cost.by_type);
}

std::string ValueListAsText(std::span<const ListedValue> values) {
  std::vector<TableRow> rows = {{"name", "type", "bytes", "steps", "place"}};
  for (const ListedValue& listed : values) rows.push_back(ListedRow(listed));
  return "\nall values\n" + Table(rows, "  ");
}

}  // namespace bbc::core
