#include "solve/engine/scopes.h"

#include <algorithm>

namespace bbc::core {

Scopes::Scopes(DimEnv& env, FactTable& facts) : env_(env), facts_(facts), stack_(1) { env_.Push(); }

Scope& Scopes::Enter(Cond guard) {
  Scope inner{.id = ++scope_count_,
              .dead = current().dead || guard.is_false(),
              .quiet = current().quiet,
              .scratch = current().scratch};
  env_.Push();
  if (guard.node() != nullptr) {
    const std::vector<Cond> parts = PlainestForm(guard);
    inner.dead |= std::ranges::any_of(parts, &Cond::is_false);
    if (!inner.dead) {
      for (const Cond part : parts) env_.Learn(part);
    }
    ++epoch_;
  }
  return stack_.emplace_back(std::move(inner));
}

Scope Scopes::Leave() {
  Scope left = std::move(stack_.back());
  stack_.pop_back();
  env_.Pop();
  if (epoch_ > 0) ++epoch_;
  return left;
}

bool Scopes::Require(Cond condition, NodeId node) {
  return Record(condition, node, current().requirements);
}

bool Scopes::Assume(Cond condition, NodeId node) {
  Scope& scope = current();
  const bool made =
      StageOf(condition) <= DimStage::kInput && Record(condition, node, scope.assumptions);
  scope.required_before.resize(scope.assumptions.size(), scope.requirements.size());
  return made;
}

void Scopes::Inherit(Cond assumption, NodeId node) {
  if (Assume(assumption, node)) return;
  current().assumptions.push_back({assumption, node});
  current().required_before.push_back(current().requirements.size());
}

bool Scopes::Record(Cond condition, NodeId node, std::vector<SizeCondition>& list) {
  if (condition.node() == nullptr) return !condition.is_false();
  if (const Truth truth = Prove(condition); truth != Truth::kUnknown) return truth == Truth::kYes;
  for (const Cond part : PlainestForm(condition)) {
    const Truth truth = Prove(part);
    if (truth == Truth::kNo) return false;
    if (truth == Truth::kYes || !part.known()) continue;
    list.push_back({part, node});
    env_.Learn(part);
    ++epoch_;
  }
  return true;
}

const Fact* Scopes::Current(const Fact* fact) {
  if (epoch_ == 0) return fact;
  Simplified& cached = simplified_[fact];
  if (cached.epoch != epoch_) {
    cached = {facts_.MapDims(fact, {.dim = [](Dim dim) { return Simplify(dim); },
                                    .cond = [](Cond cond) { return Simplify(cond); }}),
              epoch_};
  }
  return cached.fact;
}

}  // namespace bbc::core
