#include "query/diff/diff.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "check/data/element_ranges.h"
#include "compilation/bind_inputs.h"
#include "compilation/size_search.h"
#include "fmt/format.h"
#include "query/describe.h"
#include "query/diff/shared_sizes.h"
#include "query/diff/versions.h"

namespace bbc::core {
namespace {

// An input or an output of one of the two models.
struct InterfacePort {
  std::string name;
  std::string text;
  std::string type;  // With its containers.
  Shape shape;
  Shape certain_shape;  // It rests on no assumption.
  bool may_be_left_out = false;
  ValueId value;
};

class InterfacePorts {
 public:
  InterfacePorts(const Compilation& compilation, std::vector<ValueId> Graph::* side) {
    const Graph* graph = EntryGraph(compilation.model);
    if (graph == nullptr) return;
    for (const ValueId id : graph->*side) {
      if (!id) continue;
      const Value& value = compilation.model.values[id];
      const SolvedValue& solved = compilation.solution.values[id];
      if (!positions_.emplace(value.name, all_.size()).second) continue;
      all_.push_back(
          {.name = std::string(value.name),
           .text = DescribeValue(compilation.lattice, compilation.solution, id),
           .type = solved.fact->form.Around(compilation.lattice[solved.type].id),
           .shape = solved.fact->shape,
           .certain_shape = compilation.certain().values[id].fact->shape,
           .may_be_left_out = value.tensor || solved.fact->form.outermost() == Container::kOptional,
           .value = id});
    }
  }

  const std::vector<InterfacePort>& all() const { return all_; }
  const InterfacePort* Find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &all_[found->second];
  }

 private:
  std::vector<InterfacePort> all_;
  std::map<std::string_view, std::size_t> positions_;
};

class InterfaceComparison {
 public:
  InterfaceComparison(const Compilation& before, const Compilation& after)
      : before_(before), after_(after), sizes_(before.solution) {
    for (const Cond bound : BoundRanges(before.spec, before.solution)) Admit(sizes_.OfOld(bound));
    for (const SizeCondition& each : before.solution.requirements) {
      Admit(sizes_.OfOld(each.condition));
    }
  }

  std::vector<Change> Run() && {
    CompareInputs();
    CompareBounds();
    CompareRequirements();
    CompareOutputs();
    return std::move(changes_);
  }

 private:
  void Admit(Cond condition) {
    if (condition.known()) old_calls_.push_back(condition);
  }

  void CompareInputs() {
    const InterfacePorts old_inputs(before_, &Graph::inputs);
    const InterfacePorts new_inputs(after_, &Graph::inputs);
    for (const InterfacePort& input : new_inputs.all()) {
      const InterfacePort* old = old_inputs.Find(input.name);
      for (int axis = 0;
           old != nullptr && old->shape.rank() == input.shape.rank() && axis < input.shape.rank();
           ++axis) {
        sizes_.Bind(after_.solution, input.shape[axis], sizes_.OfOld(old->shape[axis]));
      }
    }
    for (const InterfacePort& old : old_inputs.all()) {
      if (const InterfacePort* input = new_inputs.Find(old.name)) {
        CompareInput(old, *input);
      } else {
        Add("input", &old, nullptr, "is gone, and a runtime refuses a name that it does not know",
            true);
      }
    }
    for (const InterfacePort& input : new_inputs.all()) {
      if (old_inputs.Find(input.name) != nullptr) continue;
      Add("input", nullptr, &input,
          input.may_be_left_out ? "is new, and may be left out" : "is new", !input.may_be_left_out);
    }
  }

  void CompareInput(const InterfacePort& old, const InterfacePort& input) {
    if (old.may_be_left_out != input.may_be_left_out) {
      Add("input", &old, &input,
          old.may_be_left_out ? "may no longer be left out" : "may now be left out",
          old.may_be_left_out);
    }
    if (old.type != input.type) return Add("input", &old, &input, "has another type", true);
    if (old.shape.ranked() && !input.shape.ranked())
      return Add("input", &old, &input, "takes any shape", false);
    if (old.shape.ranked() != input.shape.ranked() || old.shape.rank() != input.shape.rank()) {
      return Add("input", &old, &input, "has another rank", true);
    }
    CompareElements(old, input);
    bool is_opened = false;
    for (int axis = 0; axis < old.shape.rank(); ++axis) {
      const Cond fits = Eq(sizes_.OfOld(old.shape[axis]), sizes_.OfNew(input.shape[axis]));
      if (!HoldsForOldCalls(fits)) {
        Add("input", &old, &input, fmt::format("takes other sizes on axis {}", axis), true);
        return AddWitness(fits, "refuses", old_calls_);
      }
      is_opened |= old.shape[axis].constant() && !input.shape[axis].constant();
    }
    if (is_opened) Add("input", &old, &input, "takes more sizes", false);
  }

  // A runtime that goes by the artifact refuses sizes outside its bounds.
  void CompareBounds() {
    for (const Cond bound : BoundRanges(after_.spec, after_.solution)) {
      const Cond shared = sizes_.OfNew(bound);
      if (!shared.known() || HoldsForOldCalls(shared)) continue;
      changes_.push_back({.subject = "bound",
                          .after = ToString(bound),
                          .message = fmt::format("the model is now bound to `{}`", bound),
                          .breaking = true});
      AddWitness(shared, "excludes", old_calls_);
    }
  }

  // Without a range of the old model's, or a promise, nothing says which elements suited it.
  void CompareElements(const InterfacePort& old, const InterfacePort& input) {
    const ElementRange* was = FindElementRange(before_.solution, old.value);
    const ElementRange* now = FindElementRange(after_.solution, input.value);
    const InputSpec* promise = FindElementPromise(before_, old.value);
    if (now == nullptr) return;
    Dim min;
    Dim max;
    if (promise != nullptr && promise->elements) {
      std::tie(min, max) = std::pair(promise->elements->min, promise->elements->max);
    } else if (was != nullptr) {
      std::tie(min, max) = std::pair(sizes_.OfOld(was->min), sizes_.OfOld(was->max));
    }
    const Cond fits = And(Ge(min, sizes_.OfNew(now->min)), Le(max, sizes_.OfNew(now->max)));
    if (!SizeSearch(sizes_.env(), old_calls_).Breaking(fits)) return;
    Add("input", &old, &input,
        fmt::format("takes elements in {}..{}, and no longer all of {}..{}", now->min, now->max,
                    min, max),
        true);
  }

  void CompareRequirements() {
    std::vector<Cond> new_calls;
    for (const SizeCondition& requirement : after_.solution.requirements) {
      const Cond shared = sizes_.OfNew(requirement.condition);
      if (shared.known()) new_calls.push_back(shared);
      if (HoldsForOldCalls(shared)) continue;
      // One on the dims of a new input adds nothing to the news of that input.
      changes_.push_back({.subject = "requirement",
                          .after = ToString(requirement.condition),
                          .message = fmt::format("the model now needs `{}`", requirement.condition),
                          .breaking = shared.known()});
      AddWitness(shared, "fails with", old_calls_);
    }
    const SizeSearch among_new_calls(sizes_.env(), new_calls);
    for (const SizeCondition& requirement : before_.solution.requirements) {
      const Cond shared = sizes_.OfOld(requirement.condition);
      if (among_new_calls.Holds(shared) || !among_new_calls.Breaking(shared)) continue;
      changes_.push_back({.subject = "requirement",
                          .before = ToString(requirement.condition),
                          .message = fmt::format("bbc no longer finds that the model needs `{}`",
                                                 requirement.condition)});
    }
    // Outputs are compared where both models run.
    old_calls_.insert(old_calls_.end(), new_calls.begin(), new_calls.end());
    unassumed_calls_ = old_calls_;
    for (const Cond served : ServedSizes(before_.spec, before_.solution))
      Admit(sizes_.OfOld(served));
  }

  void CompareOutputs() {
    const InterfacePorts old_outputs(before_, &Graph::outputs);
    const InterfacePorts new_outputs(after_, &Graph::outputs);
    constexpr std::string_view kByPosition =
        "which matters to a caller that takes outputs by position";
    const InterfacePort* previous = nullptr;
    const InterfacePort* last = nullptr;
    for (const InterfacePort& old : old_outputs.all()) {
      const InterfacePort* output = new_outputs.Find(old.name);
      if (output == nullptr) {
        Add("output", &old, nullptr, "is gone", true);
        continue;
      }
      CompareOutput(old, *output);
      if (previous != nullptr && output < previous) {
        Add("output", &old, output,
            fmt::format("now comes before `{}`, {}", previous->name, kByPosition), true);
      }
      previous = output;
      if (last == nullptr || output > last) last = output;
    }
    for (const InterfacePort& output : new_outputs.all()) {
      if (old_outputs.Find(output.name) != nullptr) continue;
      const bool displaces = last != nullptr && &output < last;
      Add("output", nullptr, &output,
          displaces ? fmt::format("is new, and comes before `{}`, {}", last->name, kByPosition)
                    : "is new",
          displaces);
    }
  }

  void CompareOutput(const InterfacePort& old, const InterfacePort& output) {
    if (old.type != output.type) return Add("output", &old, &output, "has another type", true);
    if (!old.shape.ranked()) return;
    if (!output.shape.ranked())
      return Add("output", &old, &output, "may have another shape: bbc cannot derive it", true);
    if (old.shape.rank() != output.shape.rank())
      return Add("output", &old, &output, "has another rank", true);
    for (int axis = 0; axis < old.shape.rank(); ++axis) {
      // A caller could not count on a size that data decided.
      if (StageOf(old.shape[axis]) > DimStage::kInput) continue;
      const Cond same = Eq(sizes_.OfOld(old.shape[axis]), sizes_.OfNew(output.shape[axis]));
      if (HoldsForOldCalls(same)) continue;
      const bool is_shown = SizeSearch(sizes_.env(), old_calls_).Breaking(same).has_value();
      Add("output", &old, &output,
          fmt::format("{} another size on axis {}", is_shown ? "has" : "may have", axis), true);
      return AddWitness(same, "differs with", old_calls_);
    }
    if (before_.solution.narrowed || after_.solution.narrowed)
      CompareOutsideAssumptions(old, output);
  }

  void CompareOutsideAssumptions(const InterfacePort& old, const InterfacePort& output) {
    for (int axis = 0; axis < old.certain_shape.rank(); ++axis) {
      const Cond same =
          Eq(sizes_.OfOld(old.certain_shape[axis]), sizes_.OfNew(output.certain_shape[axis]));
      if (!SizeSearch(sizes_.env(), unassumed_calls_).Breaking(same)) continue;
      Add("output", &old, &output, fmt::format("has another size on axis {}", axis), true);
      return AddWitness(same, "differs with", unassumed_calls_);
    }
  }

  bool HoldsForOldCalls(Cond condition) {
    return SizeSearch(sizes_.env(), old_calls_).Holds(condition);
  }

  void Add(std::string_view subject, const InterfacePort* old, const InterfacePort* now,
           std::string_view what, bool breaking) {
    const std::string& name = (old != nullptr ? old : now)->name;
    changes_.push_back({.subject = std::string(subject),
                        .name = name,
                        .before = old != nullptr ? old->text : "",
                        .after = now != nullptr ? now->text : "",
                        .message = fmt::format("{} `{}` {}", subject, name, what),
                        .breaking = breaking});
  }

  // To the latest change: a call that suited the old model, and for which `condition` fails.
  void AddWitness(Cond condition, std::string_view verb, const std::vector<Cond>& calls) {
    Change& change = changes_.back();
    change.sizes = SizeSearch(sizes_.env(), calls).Breaking(condition).value_or(NamedSizes());
    if (change.sizes.empty()) return;
    change.message +=
        fmt::format(": it {} {}, which suited the old model", verb, ToString(change.sizes));
  }

  const Compilation& before_;
  const Compilation& after_;
  SharedSizes sizes_;
  std::vector<Cond> old_calls_;
  // For the outputs, `old_calls_` gains the old assumptions. This is without them.
  std::vector<Cond> unassumed_calls_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> ChangesBetween(const Compilation& before, const Compilation& after) {
  std::vector<Change> changes = InterfaceComparison(before, after).Run();
  for (Change& change : VersionChanges(before, after)) changes.push_back(std::move(change));
  return changes;
}

}  // namespace bbc::core
