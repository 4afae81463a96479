#include <string>
#include <utility>

#include "bbc/compiler.h"
#include "driver/pipeline/guard.h"
#include "driver/pipeline/levels.h"
#include "driver/pipeline/options.h"
#include "driver/pipeline/rule_bridge.h"
#include "driver/pipeline/setup.h"

namespace bbc {
namespace {

using core::CompilerOptions;

void AddRulePatch(CompilerOptions& options, std::string_view domain, std::string_view op,
                  core::RulePatch patch) {
  options.rule_changes.emplace_back(
      [domain = std::string(domain), op = std::string(op),
       patch = std::move(patch)](core::RuleRegistry& rules) { rules.Patch(domain, op, patch); });
}

}  // namespace

template <typename Change>
CompilerBuilder& CompilerBuilder::Edit(const Change& change) {
  out_of_memory_ |= !core::TryChange(state_, change);
  return *this;
}

CompilerBuilder& CompilerBuilder::SetBindings(const Bindings& bindings) {
  return Edit(
      [&](CompilerOptions& options) { options.bindings = core::BindingsState::CopyOf(bindings); });
}

CompilerBuilder& CompilerBuilder::SetPermissive(bool permissive) {
  return Edit([&](CompilerOptions& options) { options.permissive = permissive; });
}

CompilerBuilder& CompilerBuilder::SetSimplify(bool simplify) {
  return Edit([&](CompilerOptions& options) { options.simplify = simplify; });
}

CompilerBuilder& CompilerBuilder::AddRule(std::string_view domain, std::string_view op, Rule rule) {
  return Edit([&](CompilerOptions& options) {
    AddRulePatch(options, domain, op, core::WideningPatch(std::move(rule)));
  });
}

CompilerBuilder& CompilerBuilder::SetCopyFiles(bool copy) {
  return Edit([&](CompilerOptions& options) { options.copy_files = copy; });
}

CompilerBuilder& CompilerBuilder::ReplaceRule(std::string_view domain, std::string_view op,
                                              Rule rule) {
  return Edit([&](CompilerOptions& options) {
    RuleWrapper replace = [rule = std::move(rule)](NodeContext& node, const Rule&) { rule(node); };
    AddRulePatch(options, domain, op, core::WrappingPatch(std::move(replace)));
  });
}

CompilerBuilder& CompilerBuilder::WrapRule(std::string_view domain, std::string_view op,
                                           RuleWrapper wrapper) {
  return Edit([&](CompilerOptions& options) {
    AddRulePatch(options, domain, op, core::WrappingPatch(std::move(wrapper)));
  });
}

CompilerBuilder& CompilerBuilder::MarkValuePreserving(std::string_view domain,
                                                      std::string_view op) {
  return Edit([&](CompilerOptions& options) {
    options.rule_changes.emplace_back(
        [domain = std::string(domain), op = std::string(op)](core::RuleRegistry& rules) {
          rules.MarkValuePreserving(domain, op);
        });
  });
}

CompilerBuilder& CompilerBuilder::AddObserver(std::shared_ptr<Observer> observer) {
  return Edit([&](CompilerOptions& options) { options.observers.push_back(std::move(observer)); });
}

CompilerBuilder& CompilerBuilder::AddStage(std::string_view name, ExtraStage stage) {
  return Edit([&](CompilerOptions& options) {
    options.stages.push_back({std::string(name), std::move(stage)});
  });
}

Compiler CompilerBuilder::Build() const {
  auto compiler = core::TryMakeShared<core::CompilerState>();
  if (!compiler || out_of_memory_) return Compiler(nullptr);
  compiler->log.Run([&](core::Findings&) {
    if (state_) compiler->options = *state_;
    core::Findings findings = compiler->options.bindings.findings;
    compiler->setup = core::BuildSetup(compiler->options, findings);
    compiler->log.entries() = std::move(findings).Take();
    core::ApplyLevels(compiler->setup->spec.rules, compiler->log.entries());
  });
  return Compiler(std::move(compiler));
}

}  // namespace bbc
