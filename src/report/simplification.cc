#include "report/simplification.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/text.h"
#include "fmt/format.h"
#include "report/table.h"

namespace bbc::core {
namespace {

constexpr std::size_t kMaxListedOps = 10;

Json BeforeAndAfter(std::uint64_t before, std::uint64_t after) {
  return {{"before", before}, {"after", after}};
}

}  // namespace

std::string SimplificationAsText(const Simplification& done) {
  std::string text = fmt::format("  simplified: {} -> {}, {} -> {}\n", done.nodes_before,
                                 Counted(static_cast<std::int64_t>(done.nodes_after), "node"),
                                 BytesText(done.bytes_before), BytesText(done.bytes_after));
  std::vector<TableRow> rows;
  for (const OpCount& each : std::span(done.ops).first(std::min(done.ops.size(), kMaxListedOps))) {
    rows.push_back({each.op, fmt::to_string(each.before), fmt::format("-> {}", each.after)});
  }
  text += Table(rows, "    ");
  if (const std::int64_t rest = std::ssize(done.ops) - std::ssize(rows); rest > 0) {
    text += fmt::format("    and {}, which `--format json` lists\n", Counted(rest, "more op"));
  }
  return text;
}

Json SimplificationJson(const Simplification& done) {
  Json::object_t ops;
  for (const OpCount& each : done.ops)
    ops.emplace_back(each.op, BeforeAndAfter(each.before, each.after));
  return {{"nodes", BeforeAndAfter(done.nodes_before, done.nodes_after)},
          {"bytes", BeforeAndAfter(done.bytes_before, done.bytes_after)},
          {"ops", ops}};
}

}  // namespace bbc::core
