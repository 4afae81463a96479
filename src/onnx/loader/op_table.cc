#include "onnx/loader/op_table.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "diag/checks/load.h"
#include "fmt/format.h"
#include "onnx/format/tags.h"
#include "ops/catalogue.h"

namespace bbc::core {
namespace {

constexpr int kHighestOpset = std::numeric_limits<int>::max();

std::string_view CanonicalDomain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

std::string_view ShownDomain(std::string_view domain) {
  return domain.empty() ? "ai.onnx" : domain;
}

// What ONNX Runtime takes for a domain that the model does not import.
std::optional<int> ImpliedOpset(std::string_view domain) {
  const std::optional<int> standard = NewestOpset(domain);
  return standard ? standard : NewestOpset(NewestRelease(), domain);
}

}  // namespace

OpTable::Key OpTable::FunctionKey(OpName name) const {
  const std::string_view call_domain = loading_.model.conventions.call_domain;
  if (!call_domain.empty()) return {call_domain, name.name, "", 0};
  return {CanonicalDomain(name.domain), name.name, name.overload, 0};
}

void OpTable::DeclareFunction(OpName name, BodyId body) {
  if (functions_.insert_or_assign(FunctionKey(name), body).second) return;
  loading_.faults.Add(checks::kDuplicateFunction, body, name.name, [&] {
    return FaultText{
        fmt::format("the function `{}` is defined more than once, and only the last is used",
                    name.name),
        "remove one definition, or give it another name or overload"};
  });
}

void OpTable::EnterBody(BodyId body, std::span<const std::string_view> imports) {
  body_ = body;
  imports_.clear();
  default_opset_ = 0;
  default_ops_.clear();
  if (!loading_.model.conventions.has_opsets) return;
  for (const std::string_view import : imports) {
    const std::string_view domain = CanonicalDomain(FindField(import, tags::kOpsetDomain));
    std::int64_t version = 0;
    for (FieldReader field(import); field.Next();) {
      if (field.tag() == tags::kOpsetVersion) version = field.integer();
    }
    const int opset = static_cast<int>(std::clamp<std::int64_t>(version, 0, kHighestOpset));
    imports_[domain] = opset;  // As in ONNX Runtime, the last import of a domain counts.
    loading_.model.bodies[body].imports.push_back({domain, opset});
    if (domain.empty()) default_opset_ = opset;
    const int newest = NewestOpset(domain).value_or(kHighestOpset);
    if (opset <= newest) continue;
    loading_.faults.Add(checks::kVersionTooNew, body, ShownDomain(domain), [&] {
      return FaultText{fmt::format("opset {} of `{}` is newer than {}, the newest that bbc knows, "
                                   "so its ops get types only",
                                   version, ShownDomain(domain), newest),
                       fmt::format("update bbc, or export at opset {} or below", newest)};
    });
  }
}

void OpTable::Resolve(OpName name, NodeId node) {
  name.domain = CanonicalDomain(name.domain);
  Model& model = loading_.model;
  const bool is_default =
      name.domain.empty() && name.overload.empty() && !name.name.empty() && default_opset_ > 0;
  if (const auto known = default_ops_.find(name.name); is_default && known != default_ops_.end()) {
    model.nodes[node].op = known->second;
    return;
  }
  const int opset = OpsetOf(name.domain, node);
  const auto [entry, is_new] = ops_.try_emplace(Key(name.domain, name.name, name.overload, opset));
  if (is_new) entry->second = model.ops.Add(MakeOp(name, opset));
  model.nodes[node].op = entry->second;
  if (is_default) default_ops_.emplace(name.name, entry->second);

  if (name.name.empty()) {
    model.nodes[node].broken = true;
    loading_.faults.Add(checks::kMalformedNode, node, "no op", [] {
      return FaultText{"this node has no op", "set its `op_type`, or remove it"};
    });
  } else if (!name.domain.empty() && name.domain == model.conventions.call_domain &&
             !model.OpOf(node).callee) {
    model.nodes[node].broken = true;
    loading_.faults.Add(checks::kMissingFunction, node, name.name, [&] {
      return FaultText{
          fmt::format("this node calls `{}`, which is no function of the recording", name.name),
          "record the program again, with all of its modules"};
    });
  }
}

int OpTable::OpsetOf(std::string_view domain, NodeId node) {
  if (!loading_.model.conventions.has_opsets) return 0;
  if (domain.empty() && default_opset_ > 0) return default_opset_;
  const auto import = imports_.find(domain);
  return import != imports_.end() && import->second > 0 ? import->second
                                                        : OpsetWithoutImport(domain, node);
}

int OpTable::OpsetWithoutImport(std::string_view domain, NodeId node) {
  const bool in_main = body_ == loading_.model.main;
  const bool invalid = imports_.contains(domain);
  const int implied =
      in_main && !imports_.empty() && !invalid ? ImpliedOpset(domain).value_or(0) : 0;
  loading_.model.nodes[node].broken |= implied == 0;
  const Check& check = implied == 0 ? checks::kMissingOpset : checks::kImpliedOpset;
  loading_.faults.Add(check, node, ShownDomain(domain), [&] {
    const std::string importer =
        in_main ? "the model" : fmt::format("the function `{}`", loading_.model.bodies[body_].name);
    return FaultText{fmt::format("{} imports no {}opset for the domain `{}`", importer,
                                 invalid ? "valid " : "", ShownDomain(domain)),
                     fmt::format("add the domain and a version of 1 or more to {}`opset_import`",
                                 in_main ? "" : "the function's own ")};
  });
  return implied;
}

Op OpTable::MakeOp(OpName name, int opset) const {
  const Conventions& conventions = loading_.model.conventions;
  Op op{.domain = name.domain, .name = name.name, .opset = opset};
  const auto define = [&](std::optional<Schema> schema) {
    if (!schema) return false;
    op.schema = std::make_shared<const Schema>(*std::move(schema));
    op.properties = PropertiesOf(name.domain, name.name);
    return true;
  };
  if (const auto newest = NewestOpset(name.domain)) {
    op.opset_too_new = opset > *newest;
    if (define(FindSchema(name.domain, name.name, conventions.has_opsets ? opset : *newest)))
      return op;
  }
  if (!conventions.call_domain.empty() && name.domain != conventions.call_domain) return op;
  if (const auto callee = functions_.find(FunctionKey(name)); callee != functions_.end()) {
    op.callee = callee->second;
  } else if (!define(FindSchema(loading_.source.release, name.domain, name.name, opset)) &&
             !define(FindSchema(NewestRelease(), name.domain, name.name, opset))) {
    op.arrives_in_opset = FirstOpsetOf(name.domain, name.name);
  }
  return op;
}

}  // namespace bbc::core
