#include "rewrite/repeats.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "rewrite/site.h"

namespace bbc::core::rewrite {
namespace {

// Larger weights are not read just to be compared.
constexpr std::int64_t kLargestComparedBytes = 8192;

template <typename Item>
void AppendItems(std::string& key, std::span<const Item> items) {
  const std::size_t size = items.size();
  key.append(reinterpret_cast<const char*>(&size), sizeof size);
  key.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
}

void AppendAttribute(std::string& key, const Attribute& attribute) {
  AppendItems<char>(key, attribute.name);
  key += static_cast<char>(attribute.kind);
  const bool is_ints =
      attribute.kind == AttributeKind::kInt || attribute.kind == AttributeKind::kInts;
  if (is_ints && attribute.reference.empty()) {
    AppendItems(key, attribute.ints);
  } else {
    AppendItems<char>(key, attribute.encoded);
  }
}

}  // namespace

Repeats::Repeats(const Draft& draft, const RewriteHost& host) : draft_(draft), host_(host) {}

bool Repeats::IsRepeatable(const Op& op) const {
  if (!op.callee) return op.Is(OpProperty::kPure) && !op.Is(OpProperty::kQuantizes);
  if (const auto known = repeatable_functions_.find(op.callee);
      known != repeatable_functions_.end()) {
    return known->second;
  }
  const Model& model = draft_.model();
  bool all = true;
  for (const NodeId node : model.bodies[op.callee].nodes) {
    all = all && IsRepeatable(model.OpOf(node));
  }
  return repeatable_functions_[op.callee] = all;
}

const std::string& Repeats::KeyOf(NodeId node) const {
  if (std::exchange(keyed_, node) == node) return key_;
  key_.clear();
  const DraftNode& keyed = draft_.nodes[node];
  const Op& op = *keyed.op;
  const auto is_large = [](const Attribute& each) {
    return std::ssize(each.encoded) > kLargestComparedBytes;
  };
  if (!keyed.subgraphs.empty() || !IsRepeatable(op) ||
      std::ranges::any_of(keyed.attributes, is_large)) {
    return key_;
  }
  AppendItems<char>(key_, op.domain);
  AppendItems<char>(key_, op.name);
  AppendItems<BodyId>(key_, {&op.callee, 1});
  ValueIds inputs = keyed.inputs;
  if (op.Is(OpProperty::kCommutative) && inputs.size() == 2 && op.opset >= 7) {
    std::ranges::sort(inputs);
  }
  AppendItems<ValueId>(key_, inputs);
  // How many outputs there are may decide what each is.
  for (const ValueId output : keyed.outputs) key_ += output ? '1' : '0';
  absl::InlinedVector<const Attribute*, 8> sorted;
  for (const Attribute& attribute : keyed.attributes) sorted.push_back(&attribute);
  std::ranges::sort(sorted, {}, &Attribute::name);
  for (const Attribute* attribute : sorted) AppendAttribute(key_, *attribute);
  return key_;
}

NodeId Repeats::Find(NodeId node) const {
  const auto found = nodes_.find(KeyOf(node));
  if (found == nodes_.end() || draft_.nodes[found->second].removed) return {};
  const ValueIds& outputs = draft_.nodes[found->second].outputs;
  const auto is_seen = [&](ValueId output) {
    return !output || draft_.Sees(draft_.nodes[node].graph, output);
  };
  return std::ranges::all_of(outputs, is_seen) ? found->second : NodeId();
}

void Repeats::Add(NodeId node) {
  if (!KeyOf(node).empty() && !Find(node)) nodes_[key_] = node;
}

ValueId Repeats::FindOrAdd(ValueId constant) {
  const DraftValue& value = draft_.values[constant];
  const bool is_computed = !value.stored && !value.producer;
  if (draft_.BytesOf(constant) > (is_computed ? kLargestCopiedTensor : kLargestComparedBytes)) {
    return {};
  }
  const Dense* data = DataOf(draft_, host_, constant);
  if (data == nullptr) return {};
  std::string key(1, static_cast<char>(data->element()));
  AppendItems<std::int64_t>(key, data->dims());
  key += data->bytes();
  ValueId& first = constants_[std::move(key)];
  if (first && first != constant && draft_.IsAlive(first) && draft_.Sees(value.graph, first)) {
    return first;
  }
  first = constant;
  return {};
}

}  // namespace bbc::core::rewrite
