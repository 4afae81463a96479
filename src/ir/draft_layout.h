#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ir/draft.h"

// What a draft needs in order to be written: what is left of it, and names that do not clash.
namespace bbc::core {

// The main graph, and the functions that it still calls, directly or not.
IdVector<BodyId, bool> BodiesInUse(const Draft& draft);
// Those whose imports the model still needs. The default domain always counts.
std::set<std::string_view> DomainsInUse(const Draft& draft, const IdVector<BodyId, bool>& bodies);

// Values and nodes keep their names where they can. None hides one of an enclosing graph, since a
// patch may have made the inner graph read that.
class DraftNames {
 public:
  explicit DraftNames(const Draft& draft);

  std::string_view operator[](ValueId value) const {
    return value ? values_[draft_.Resolve(value)] : std::string_view();
  }
  std::string_view operator[](NodeId node) const { return nodes_[node]; }

 private:
  using Names = absl::flat_hash_set<std::string_view>;

  void NameGraph(GraphId id);
  void NameNodes(const DraftGraph& graph);
  // Unlike all of the model's own names, and all made before.
  std::string_view Fresh(std::string_view stem);

  const Draft& draft_;
  IdVector<ValueId, std::string_view> values_;
  IdVector<NodeId, std::string_view> nodes_;
  Names visible_;
  Names taken_;
  absl::flat_hash_map<std::string_view, int> last_suffix_;
  std::deque<std::string> made_;
};

}  // namespace bbc::core
