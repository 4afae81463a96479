#include "query/cost/cache.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "dims/env.h"
#include "query/cost/products.h"
#include "query/memory/bytes.h"

namespace bbc::core {
namespace {

// A batch, the tokens and their features.
constexpr int kLeastCacheRank = 3;
// Keys and values in one tensor, on an axis of their own.
constexpr int kStackedCacheRank = 5;

// Whether `after` is `before` with a number of tokens more that other inputs decide.
bool GrowsByTokens(Dim before, Dim after) {
  const std::vector<SymbolId> own = SymbolsOf(before);
  if (own.size() != 1 || before == after) return false;
  const Dim fresh = Substitute(
      after, [&](SymbolId id) { return id == own[0] ? std::optional<Dim>(0) : std::nullopt; });
  return !fresh.constant() && Prove(Ge(after, before)) == Truth::kYes &&
         Prove(Le(after, before + fresh)) == Truth::kYes;
}

class CacheFinder {
 public:
  CacheFinder(const Model& model, const Solution& solution)
      : model_(model), solution_(solution), main_(model.GraphOf(model.main)) {
    for (const ValueId input : main_.inputs) {
      if (MayBeCache(input)) unmatched_.insert(input);
    }
  }

  std::vector<CacheInput> Run() && {
    std::vector<ValueId> others;
    for (const ValueId output : main_.outputs) {
      if (output && MayBeCache(output) && !MatchByProducer(output)) others.push_back(output);
    }
    MatchByShape(others);
    const bool is_lone = found_.size() == 1 && ShapeOf(found_[0].value).rank() != kStackedCacheRank;
    return is_lone ? std::vector<CacheInput>() : std::move(found_);
  }

 private:
  const Shape& ShapeOf(ValueId value) const { return solution_.values[value].fact->shape; }

  bool MayBeCache(ValueId value) const {
    return IsFlat(solution_.values[value]) && ShapeOf(value).rank() >= kLeastCacheRank;
  }

  bool Accept(ValueId input, int axis) {
    if (unmatched_.erase(input) == 0) return false;
    found_.push_back({input, axis});
    return true;
  }

  // This also finds a cache whose length is fixed, or that is updated in place.
  bool MatchByProducer(ValueId output) {
    const NodeId producer = model_.values[output].producer;
    if (!producer) return false;
    const Node& node = model_.nodes[producer];
    const Op& op = model_.OpOf(producer);
    const int rank = ShapeOf(output).rank();
    if (op.properties.product != ProductKind::kNone) {
      for (const auto& [past, present] : {std::pair("past_key", "present_key"),
                                          {"past_value", "present_value"},
                                          {"past", "present"}}) {
        if (OutputNamed(model_, node, present) != output) continue;
        return Accept(InputNamed(model_, node, past), rank - 2);
      }
    }
    const Attribute* axis = FindAttribute(node.attributes, "axis");
    if (!op.Is(OpProperty::kConcatenates) || node.inputs.size() != 2 || axis == nullptr ||
        axis->ints.empty()) {
      return false;
    }
    return Accept(node.inputs[0], static_cast<int>(axis->ints[0] % rank));
  }

  void MatchByShape(const std::vector<ValueId>& outputs) {
    // By type, axis, and the shape without that axis; then by the size of the axis.
    using Key = std::tuple<TypeId, int, Shape>;
    absl::flat_hash_map<Key, std::vector<std::pair<Dim, int>>> lengths;
    const auto key = [&](ValueId value, int axis) {
      return Key(solution_.values[value].type, axis, ShapeOf(value).With(axis, Dim()));
    };
    for (const ValueId output : outputs) {
      for (int axis = 0; axis < ShapeOf(output).rank(); ++axis) {
        auto& counts = lengths[key(output, axis)];
        const auto same =
            std::ranges::find(counts, ShapeOf(output)[axis], &std::pair<Dim, int>::first);
        if (same != counts.end()) {
          ++same->second;
        } else if (counts.size() < kMostLengths) {
          counts.emplace_back(ShapeOf(output)[axis], 1);
        }
      }
    }
    for (const ValueId input : std::set(unmatched_)) {
      for (int axis = 0; axis < ShapeOf(input).rank(); ++axis) {
        for (auto& [length, left] : lengths[key(input, axis)]) {
          if (left > 0 && GrowsByTokens(ShapeOf(input)[axis], length) && Accept(input, axis))
            --left;
        }
      }
    }
  }

  // The layers of a decoder have one length, or two with sliding windows.
  static constexpr std::size_t kMostLengths = 8;

  const Model& model_;
  const Solution& solution_;
  const Graph& main_;
  std::set<ValueId> unmatched_;
  std::vector<CacheInput> found_;
};

}  // namespace

std::vector<CacheInput> FindCacheInputs(const Model& model, const Solution& solution) {
  return CacheFinder(model, solution).Run();
}

}  // namespace bbc::core
