#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/model.h"
#include "ops/release.h"
#include "solve/rule.h"

namespace bbc::core {

// Makes a rule from the one that was in force, which is empty if the op had none.
using RulePatch = std::function<Rule(Rule previous)>;

// The rules of one Compiler. It is filled once, and then only read.
class RuleRegistry {
 public:
  // Our own rule for some ops, at every opset. It runs after the op's schema, if there is one.
  void Add(std::string_view domain, std::initializer_list<std::string_view> names,
           const Rule& rule);
  // States the newest opset that the rules of these ops were written for. Without names, that goes
  // for every other op of the domain. A version of an op past it gets types only.
  void WrittenFor(std::string_view domain, int opset,
                  std::initializer_list<std::string_view> names = {});
  // The same for ONNX Runtime's ops, which change without a new version: a node with an attribute,
  // an operand or a result that the op lacked in `release` gets types only.
  void WrittenFor(std::string_view domain, Release release,
                  std::initializer_list<std::string_view> names = {});
  // Answers for ops that have a schema and no rule of ours.
  void SetFallback(Rule rule) { fallback_ = std::move(rule); }
  // Output 0 of this op is its input 0. A rule, if the op has one, types its other ports.
  void MarkValuePreserving(std::string_view domain, std::string_view name);
  // Adds, replaces or wraps. The previous rule includes the checks of the schema.
  void Patch(std::string_view domain, std::string_view name, RulePatch patch);

  // Empty if nothing is known of the op. For a local function, `call` is the rule to patch.
  Rule Resolve(const Op& op, Rule call = {}) const;
  bool HasOwnRule(std::string_view domain, std::string_view name) const;
  bool IsPatched(const Op& op) const;
  bool IsValuePreserving(const Op& op) const;
  // Whether equal attributes and operands always give an equal result, which a patch may not.
  bool IsRepeatable(const Op& op) const;
  // The domain and name of each op that has a rule of ours, sorted.
  std::vector<std::pair<std::string, std::string>> OwnOps() const;

 private:
  struct Entry {
    Rule own;
    bool value_preserving = false;
    std::optional<int> opset;
    std::optional<Release> release;
    std::vector<RulePatch> patches;
  };

  Entry& EntryFor(std::string_view domain, std::string_view name);
  Rule BaseRule(const Op& op, const Entry& entry) const;
  Rule ShapeRule(const Op& op, const Entry& entry) const;
  template <typename T>
  void State(std::optional<T> Entry::* field, T value, std::string_view domain,
             std::initializer_list<std::string_view> names);
  const Entry* Find(std::string_view domain, std::string_view name) const;

  std::map<std::pair<std::string, std::string>, Entry> entries_;
  Rule fallback_;
};

}  // namespace bbc::core
