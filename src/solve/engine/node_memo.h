#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "solve/rule.h"

namespace bbc::core {

// Solves a node by repeating what an identical one gave, which in a model of repeated layers is
// most nodes. Only a result that left no other trace is kept: no new symbol, and no condition.
class NodeMemo {
 public:
  // `rule` must look at nothing but the op, the attributes and the operands.
  // True if it did repeat one, in which no shape was lost.
  bool Run(const Rule& rule, RuleContext& context);

 private:
  struct Output {
    const Fact* fact = nullptr;
    TypeId type;
    int typed_like_input = -1;
    bool is_known = false;
  };
  using Outputs = absl::InlinedVector<Output, 1>;
  struct Result {
    Outputs outputs;
    std::vector<IndexUse> index_uses;
  };

  // False if the node's result may depend on more than a key can say.
  bool MakeKey(const RuleContext& context);
  void Remember(const RuleContext& context);
  static void Repeat(const Result& result, RuleContext& context);

  std::string key_;
  absl::flat_hash_map<std::string, Result> results_;
};

}  // namespace bbc::core
