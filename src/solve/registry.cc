#include "solve/registry.h"

#include "diag/checks/solve.h"
#include "fmt/format.h"
#include "ops/catalogue.h"
#include "solve/schema_check.h"
#include "solve/unknown_op.h"

namespace bbc::core {
namespace {

void RefuseEarlyOp(RuleContext& context) {
  const Op& op = context.op();
  RuleContext::Fail(checks::kNoSuchOp,
                    fmt::format("`{}` arrives in opset {}, and this model imports opset {}",
                                op.name, op.arrives_in_opset, op.opset),
                    fmt::format("export at opset {} or later", op.arrives_in_opset));
}

void PreserveValue(RuleContext& context) {
  context.Forward(0, 0);
  const Schema* schema = context.op().schema.get();
  if (schema == nullptr || context.op().opset_too_new) return;
  CheckStructure(context, *schema);
  // A type that ONNX does not have passes through as well.
  if (context.ElementTypeOf(In(0)) != ElementType::kUndefined) ConstrainTypes(context, *schema);
}

}  // namespace

void RuleRegistry::Add(std::string_view domain, std::initializer_list<std::string_view> names,
                       const Rule& rule) {
  for (const std::string_view name : names) EntryFor(domain, name).own = rule;
}

void RuleRegistry::MarkValuePreserving(std::string_view domain, std::string_view name) {
  EntryFor(domain, name).value_preserving = true;
}

// What goes for a whole domain is kept under the empty name.
template <typename T>
void RuleRegistry::State(std::optional<T> Entry::* field, T value, std::string_view domain,
                         std::initializer_list<std::string_view> names) {
  if (names.size() == 0) EntryFor(domain, "").*field = value;
  for (const std::string_view name : names) EntryFor(domain, name).*field = value;
}

void RuleRegistry::WrittenFor(std::string_view domain, int opset,
                              std::initializer_list<std::string_view> names) {
  State(&Entry::opset, opset, domain, names);
}

void RuleRegistry::WrittenFor(std::string_view domain, Release release,
                              std::initializer_list<std::string_view> names) {
  State(&Entry::release, release, domain, names);
}

void RuleRegistry::Patch(std::string_view domain, std::string_view name, RulePatch patch) {
  EntryFor(domain, name).patches.push_back(std::move(patch));
}

Rule RuleRegistry::Resolve(const Op& op, Rule call) const {
  const Entry none;
  const Entry* found = Find(op.domain, op.name);
  const Entry& entry = found != nullptr ? *found : none;
  Rule rule = call ? std::move(call) : BaseRule(op, entry);
  for (const RulePatch& patch : entry.patches) rule = patch(std::move(rule));
  return rule;
}

Rule RuleRegistry::BaseRule(const Op& op, const Entry& entry) const {
  if (entry.value_preserving) {
    return [own = entry.own](RuleContext& context) {
      PreserveValue(context);
      if (own) own(context);
    };
  }
  if (op.schema == nullptr) return op.arrives_in_opset > 0 ? RefuseEarlyOp : entry.own;
  // The user may mean an op of their own that ONNX Runtime happens to have too.
  if (!op.standard() && !entry.own && !entry.patches.empty()) return nullptr;
  if (op.opset_too_new) return PastCatalogue(entry.own);
  return [&schema = *op.schema, shapes = ShapeRule(op, entry)](RuleContext& context) {
    CheckStructure(context, schema);
    ConstrainTypes(context, schema);
    shapes(context);
  };
}

Rule RuleRegistry::ShapeRule(const Op& op, const Entry& entry) const {
  if (!entry.own) return fallback_ ? fallback_ : SolveUnknownOp;
  const Entry* found = Find(op.domain, "");
  const Entry& domain = found != nullptr ? *found : entry;
  if (op.standard()) {
    const std::optional<int> opset = entry.opset ? entry.opset : domain.opset;
    if (!opset || op.schema->since_version <= *opset) return entry.own;
    return NewerThanRule(FindSchema(op.domain, op.name, *opset), entry.own);
  }
  const std::optional<Release> release = entry.release ? entry.release : domain.release;
  if (!release || *release >= NewestRelease()) return entry.own;
  return WithinSchema(FindSchema(*release, op.domain, op.name, op.opset), entry.own);
}

bool RuleRegistry::HasOwnRule(std::string_view domain, std::string_view name) const {
  const Entry* entry = Find(domain, name);
  return entry != nullptr && (entry->own || entry->value_preserving);
}

bool RuleRegistry::IsPatched(const Op& op) const {
  const Entry* entry = Find(op.domain, op.name);
  return entry != nullptr && !entry->patches.empty();
}

bool RuleRegistry::IsValuePreserving(const Op& op) const {
  const Entry* entry = Find(op.domain, op.name);
  return entry != nullptr && entry->value_preserving && entry->patches.empty() && !op.callee;
}

bool RuleRegistry::IsRepeatable(const Op& op) const {
  const Entry* entry = Find(op.domain, op.name);
  return entry != nullptr && entry->own && !entry->value_preserving && entry->patches.empty() &&
         !op.callee;
}

std::vector<std::pair<std::string, std::string>> RuleRegistry::OwnOps() const {
  std::vector<std::pair<std::string, std::string>> ops;
  for (const auto& [key, entry] : entries_) {
    if (HasOwnRule(key.first, key.second)) ops.push_back(key);
  }
  return ops;
}

RuleRegistry::Entry& RuleRegistry::EntryFor(std::string_view domain, std::string_view name) {
  return entries_[{std::string(domain == "ai.onnx" ? "" : domain), std::string(name)}];
}

const RuleRegistry::Entry* RuleRegistry::Find(std::string_view domain,
                                              std::string_view name) const {
  const auto found = entries_.find({std::string(domain), std::string(name)});
  return found == entries_.end() ? nullptr : &found->second;
}

}  // namespace bbc::core
