#pragma once

#include <exception>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "bbc/rule.h"
#include "dims/dim.h"
#include "solve/registry.h"
#include "solve/rule.h"

namespace bbc::core {

// Gives `rule` the nodes that the op's previous rule refuses, or all if it had none.
RulePatch WideningPatch(bbc::Rule rule);
RulePatch WrappingPatch(RuleWrapper wrapper);

// Stands between the solver and one call of a program's rule. The solver's failures are exceptions,
// which must not pass through the program's code: they are held here until it has returned.
class RuleBridge {
 public:
  static void Run(RuleContext& context, absl::FunctionRef<void(NodeContext&)> rule);
  static RuleBridge& Of(NodeContext& node) { return node.bridge_; }

  static Dim ToDim(Size size);
  static Size ToSize(Dim dim);

  // Gives an empty answer if `action` fails the node, or if that happened earlier.
  template <typename Action>
  auto Try(const Action& action) noexcept {
    try {
      if (!failure_) return action(context_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    return std::invoke_result_t<Action, RuleContext&>();
  }

  const RuleContext& context() const { return context_; }
  bool failed() const { return static_cast<bool>(failure_); }

 private:
  explicit RuleBridge(RuleContext& context) : context_(context) {}

  RuleContext& context_;
  std::exception_ptr failure_;
};

}  // namespace bbc::core
