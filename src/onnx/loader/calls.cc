#include "onnx/loader/calls.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "diag/checks/load.h"
#include "fmt/format.h"

namespace bbc::core {
namespace {

// A depth-first search over bodies, with its own stack.
class CallChecker {
 public:
  explicit CallChecker(Loading& loading)
      : loading_(loading),
        model_(loading.model),
        bodies_(model_.bodies.size()),
        nesting_(model_.graphs.size()) {}

  void Run() {
    for (const GraphId id : model_.graphs.ids()) {
      const Graph& graph = model_.graphs[id];
      if (graph.owner) nesting_[id] = nesting_[model_.nodes[graph.owner].graph] + 1;
      bodies_[graph.body].depth = std::max(bodies_[graph.body].depth, nesting_[id]);
    }
    for (const BodyId root : model_.bodies.ids()) {
      if (bodies_[root].state == State::kWaiting) Enter(root);
      while (!stack_.empty()) Step();
    }
  }

 private:
  enum class State : std::uint8_t { kWaiting, kOnStack, kDone };
  struct Progress {
    State state = State::kWaiting;
    int depth = 0;  // The most calls and subgraphs on a path down from here.
  };
  struct Visit {
    BodyId body;
    IdRange<NodeId>::Iterator next;
  };

  void Enter(BodyId body) {
    bodies_[body].state = State::kOnStack;
    stack_.push_back({.body = body, .next = model_.bodies[body].nodes.begin()});
  }

  void Step() {
    Visit& visit = stack_.back();
    for (; visit.next != model_.bodies[visit.body].nodes.end(); ++visit.next) {
      const BodyId callee = model_.OpOf(*visit.next).callee;
      if (!callee) continue;
      if (bodies_[callee].state == State::kWaiting) {
        Enter(callee);
        return;
      }
      CheckCall(*visit.next, visit.body, callee);
    }
    bodies_[visit.body].state = State::kDone;
    stack_.pop_back();
  }

  void CheckCall(NodeId call, BodyId caller, BodyId callee) {
    const int depth = nesting_[model_.nodes[call].graph] + 1 + bodies_[callee].depth;
    const bool recursive = bodies_[callee].state == State::kOnStack;
    if (!recursive && depth <= kMaxCallDepth) {
      bodies_[caller].depth = std::max(bodies_[caller].depth, depth);
      return;
    }
    model_.nodes[call].broken = true;
    const std::string_view name = model_.bodies[callee].name;
    if (recursive) {
      loading_.faults.Add(checks::kRecursiveFunction, call, name, [&] {
        return FaultText{
            fmt::format("the function `{}` is recursive: {}", name,
                        caller == callee ? "it calls itself"
                                         : fmt::format("its calls form a cycle through `{}`",
                                                       model_.bodies[caller].name)),
            "write the repetition as a Loop"};
      });
    } else {
      loading_.faults.Add(checks::kLimitExceeded, call, "call depth", [&] {
        return FaultText{fmt::format("from this call of `{}`, calls and subgraphs are nested more "
                                     "than {} deep",
                                     name, kMaxCallDepth),
                         "inline some of the functions, for example with onnx.inliner"};
      });
    }
  }

  Loading& loading_;
  Model& model_;
  IdVector<BodyId, Progress> bodies_;
  IdVector<GraphId, int> nesting_;
  std::vector<Visit> stack_;
};

}  // namespace

void CheckCalls(Loading& loading) {
  const Model& model = loading.model;
  if (model.bodies.size() > 1 || !model.main) CallChecker(loading).Run();
}

}  // namespace bbc::core
