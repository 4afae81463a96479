#include "check/misnamed_ops.h"

#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "bindings/notation.h"
#include "bindings/source.h"
#include "diag/checks/slots.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

constexpr int kMaxUnknownOpsCompared = 64;

// By a slip in the name, by another domain, or by the domain written into the name.
bool ResemblesOp(const OpSignature& entry, const Op& op) {
  return entry.name == QualifiedName(op) || NearestName(entry.name, {&op.name, 1});
}

}  // namespace

void CheckOpEntries(const Compilation& compilation, Findings& findings) {
  const Spec& spec = compilation.spec;
  if (spec.ops.empty() || compilation.solution.unknown_ops.empty()) return;
  std::set<std::pair<std::string_view, std::string_view>> used;
  for (const Op& op : compilation.model.ops) used.emplace(op.domain, op.name);
  for (const OpSignature& entry : spec.ops) {
    if (!used.emplace(DomainOf(entry), entry.name).second) continue;
    for (const OpId id :
         compilation.solution.unknown_ops | std::views::take(kMaxUnknownOpsCompared)) {
      const Op& op = compilation.model.ops[id];
      if (!ResemblesOp(entry, op)) continue;
      findings.Report(
          checks::kUnusedBinding,
          DiagnosticAt(
              spec, entry.place,
              fmt::format("no node has this entry's op, and `{}` has no rule", QualifiedName(op)),
              fmt::format(R"(if that op is meant, write "domain": "{}", "name": "{}")", op.domain,
                          op.name)));
      break;
    }
  }
}

}  // namespace bbc::core
