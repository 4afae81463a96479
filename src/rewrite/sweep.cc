#include "rewrite/sweep.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "dims/effort.h"
#include "ir/draft_layout.h"
#include "rewrite/evaluate/evaluator.h"
#include "rewrite/patterns.h"
#include "rewrite/repeats.h"
#include "rewrite/site.h"
#include "rewrite/sizes/size_index.h"

namespace bbc::core::rewrite {
namespace {

// Patches of the nodes of patches. What is left waits for the next sweep.
constexpr int kMaxPatchDepth = 8;
constexpr std::int64_t kProofStepsPerNode = 2000;
constexpr std::string_view kPinned =
    "an annotation, a binding or a runtime's own inference relies on it";
// Before this, a Constant node holds floats only.
constexpr int kFirstOpsetWithAnyConstant = 9;

// An output of a graph keeps its name, so a value that cannot take that goes through an Identity.
// False if the node is no more than that already.
bool ServePorts(const Site& site, Patch& patch) {
  const Draft& draft = site.draft();
  absl::flat_hash_set<ValueId> renamed;
  for (std::size_t i = 0; i < patch.results.size(); ++i) {
    const ValueId output = site.node().outputs[i];
    ValueId& result = patch.results[i];
    if (!result || patch.IsNew(result) || !draft.values[output].port) continue;
    if (draft.CanTakePlaceOf(result, output) && renamed.insert(result).second) continue;
    if (site.kind() == "Identity" || site.Is(OpProperty::kConstant)) return false;
    result = patch.AddNode({.op = "Identity", .inputs = {result}}, site.FactOf(output).form.plain()
                                                                       ? site.TypeOf(output)
                                                                       : ElementType::kUndefined);
  }
  return true;
}

bool CanWrite(const Site& site, const NewValue& constant, bool is_port) {
  if (site.draft().TakesWeights(site.node().graph) && !is_port) return true;
  const Op* op = site.draft().FindOp("Constant", site.node().graph);
  return op != nullptr && (op->opset >= kFirstOpsetWithAnyConstant || IsFloat(constant.element));
}

// Why the patch cannot be applied; empty if it can.
std::string_view FindObstacle(const Site& site, const Patch& patch) {
  absl::flat_hash_set<ValueId> ports;
  for (std::size_t i = 0; i < patch.results.size(); ++i) {
    const ValueId output = site.node().outputs[i];
    if (output && site.draft().values[output].port) ports.insert(patch.results[i]);
  }
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < patch.values().size(); ++i) {
    const NewValue& value = patch.values()[i];
    if (value.data) {
      bytes += std::ssize(value.data->bytes());
      if (!CanWrite(site, value, ports.contains(patch.IdOf(i)))) {
        return "this opset cannot hold the constant";
      }
      continue;
    }
    const NewNode& node = value.node;
    const bool keeps_op = node.like && site.draft().nodes[node.like].op->name == node.op;
    if (!keeps_op && !patch.inlined && !site.CanAdd(node.op, value.element)) {
      return "the target does not run an op that it needs";
    }
  }
  return site.Is(OpProperty::kConstant) || site.Affords(bytes, patch) ? "" : kWouldGrow;
}

class Sweeper {
 public:
  Sweeper(Rewritten& rewritten, const Solution& solution, const RewriteHost& host)
      : rewritten_(rewritten),
        draft_(rewritten.draft),
        repeats_(draft_, host),
        sizes_(draft_),
        scene_{draft_, host, solution, repeats_, sizes_, evaluator_} {}

  void SweepGraph(GraphId id) {
    if (draft_.graphs[id].frozen) return;
    for (const ValueId input : draft_.model().graphs[id].inputs) sizes_.AddAxes(input);
    for (const ValueId weight : draft_.graphs[id].weights) VisitConstant(weight);
    for (const NodeId node : std::exchange(draft_.graphs[id].nodes, {})) Visit(node, 0);
  }

 private:
  void VisitConstant(ValueId constant) {
    const DraftValue& value = draft_.values[constant];
    if (!draft_.IsAlive(constant) || value.port) return;
    const ValueId first = repeats_.FindOrAdd(constant);
    if (!first) return;
    if (value.stored || value.producer) {
      rewritten_.made.push_back({.pattern = "repeated-constant", .value = constant});
    }
    draft_.Replace(constant, first);
    if (value.producer) draft_.Remove(value.producer);
  }

  void Visit(NodeId id, int depth) {
    if (draft_.nodes[id].removed) return;
    for (ValueId& input : draft_.nodes[id].inputs) input = draft_.Resolve(input);
    if (IsPinned(id)) {
      rewritten_.missed.push_back(
          {.pattern = "any", .node = draft_.nodes[id].source, .reason = kPinned});
    } else if (depth < kMaxPatchDepth && HasResult(id) && TryPatterns(id, depth)) {
      return;
    }
    const DraftNode& node = draft_.nodes[id];
    draft_.graphs[node.graph].nodes.push_back(id);
    if (node.op->Is(OpProperty::kConstant) && !node.outputs.empty() && node.outputs[0]) {
      VisitConstant(node.outputs[0]);
      if (node.removed) return;
    }
    repeats_.Add(id);
    // A copy, since patches in them move the nodes.
    for (const GraphId graph : std::vector(node.subgraphs)) SweepGraph(graph);
    sizes_.AddResults(Site(scene_, id));
  }

  bool HasResult(NodeId id) const {
    return std::ranges::any_of(draft_.nodes[id].outputs, &ValueId::operator bool);
  }

  bool IsPinned(NodeId id) const {
    return std::ranges::any_of(draft_.nodes[id].outputs,
                               [&](ValueId value) { return value && draft_.values[value].pinned; });
  }

  bool TryPatterns(NodeId id, int depth) {
    const Site site(scene_, id);
    scene_.solution.env->effort().Grant(kProofStepsPerNode);
    for (const Pattern* pattern : PatternsFor(site.kind())) {
      if (!pattern->ops.empty() && !site.Out()) continue;
      Outcome outcome = pattern->match(site);
      RewriteEvent event{.pattern = pattern->name, .node = site.node().source};
      if (const auto* missed = std::get_if<Missed>(&outcome)) event.reason = missed->reason;
      auto* patch = std::get_if<Patch>(&outcome);
      if (patch != nullptr && !ServePorts(site, *patch)) continue;
      if (patch != nullptr) event.reason = FindObstacle(site, *patch);
      if (!event.reason.empty()) rewritten_.missed.push_back(event);
      if (patch == nullptr || !event.reason.empty()) continue;

      rewritten_.made.push_back(event);
      const Draft::Added added = draft_.Apply(id, *patch);
      for (const ValueId constant : added.constants) VisitConstant(constant);
      for (const NodeId node : added.nodes) Visit(node, patch->inlined ? depth : depth + 1);
      return true;
    }
    return false;
  }

  const std::vector<const Pattern*>& PatternsFor(std::string_view kind) {
    const auto [entry, is_new] = patterns_.try_emplace(kind);
    if (!is_new) return entry->second;
    const std::string word = absl::StrCat(" ", kind, " ");
    for (const Pattern& pattern : AllPatterns()) {
      if (pattern.ops.empty() || absl::StrContains(pattern.ops, word)) {
        entry->second.push_back(&pattern);
      }
    }
    return entry->second;
  }

  Rewritten& rewritten_;
  Draft& draft_;
  Repeats repeats_;
  SizeIndex sizes_;
  Evaluator evaluator_;
  Scene scene_;
  absl::node_hash_map<std::string_view, std::vector<const Pattern*>> patterns_;
};

}  // namespace

void Sweep(Rewritten& rewritten, const Solution& solution, const RewriteHost& host) {
  rewritten.missed.clear();
  const Model& model = rewritten.draft.model();
  const IdVector<BodyId, bool> used = BodiesInUse(rewritten.draft);
  for (const BodyId body : model.bodies.ids()) {
    if (used[body]) Sweeper(rewritten, solution, host).SweepGraph(model.bodies[body].graph);
  }
}

}  // namespace bbc::core::rewrite
