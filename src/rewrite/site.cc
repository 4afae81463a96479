#include "rewrite/site.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"

namespace bbc::core::rewrite {
namespace {

// Earlier opsets broadcast by attribute, and ONNX Runtime does not promise to run them.
constexpr int kOldestOpset = 7;
// A constant that is no larger than a node costs nothing.
constexpr std::int64_t kFreeBytes = 128;
constexpr std::int64_t kLargestScannedBytes = std::int64_t{1} << 16;

bool IsWhole(ElementType type) { return type == ElementType::kBool || IsInteger(type); }

bool IsNumber(const Element& element, double number) {
  if (const auto* truth = std::get_if<Cond>(&element)) return *truth == Cond(number != 0);
  if (const auto* whole = std::get_if<Dim>(&element)) {
    return *whole == static_cast<std::int64_t>(number);
  }
  // The solver does not keep the two zeros apart.
  const auto* real = std::get_if<double>(&element);
  return real != nullptr && number != 0 && *real == number;
}

bool HoldsOnly(const Dense& data, double number) {
  const ElementType type = data.element();
  const bool is_real =
      type == ElementType::kF16 || type == ElementType::kF32 || type == ElementType::kF64;
  if (!is_real && !IsWhole(type)) return false;
  for (std::int64_t i = 0; i < data.count(); ++i) {
    const double value = is_real ? data.RealAt(i) : static_cast<double>(data.IntAt(i));
    if (value != number || (is_real && std::signbit(value) != std::signbit(number))) return false;
  }
  return true;
}

}  // namespace

bool Same(const Shape& a, const Shape& b) {
  return a.ranked() && b.ranked() &&
         std::ranges::equal(a.dims(), b.dims(), [](Dim x, Dim y) { return Same(x, y); });
}

const Dense* DataOf(const Draft& draft, const RewriteHost& host, ValueId value) {
  if (!value || draft.values[value].pinned) return nullptr;
  const DraftValue& constant = draft.values[value];
  if (!constant.data && constant.stored) constant.data = host.read(constant.stored);
  return constant.data ? &*constant.data : nullptr;
}

Site::Site(const Scene& scene, NodeId id) : scene_(&scene), id_(id) {
  const bool is_new = node().source != id;
  const bool known = op().standard() && op().domain.empty() && opset() >= kOldestOpset &&
                     !op().opset_too_new &&
                     (is_new || !scene.solution.unknown_ops.contains(draft().model().nodes[id].op));
  const auto is_written = [](const Attribute& each) { return each.reference.empty(); };
  if (known && std::ranges::all_of(node().attributes, is_written)) kind_ = op().name;
}

bool Site::ReadsOnlyFirstOutput() const {
  const ValueIds& outputs = node().outputs;
  return Out() && std::none_of(outputs.begin() + 1, outputs.end(),
                               [&](ValueId output) { return output && draft().IsAlive(output); });
}

std::optional<Site> Site::Producer(int input) const {
  if (!In(input)) return std::nullopt;
  const DraftValue& value = draft().values[In(input)];
  if (!value.producer || value.pinned || value.graph != node().graph) return std::nullopt;
  const Site producer(*scene_, value.producer);
  return producer.Out() == In(input) ? std::optional(producer) : std::nullopt;
}

std::optional<Site> Site::SoleProducer(int input) const {
  return In(input) && draft().values[In(input)].uses == 1 ? Producer(input) : std::nullopt;
}

bool Site::IsQuantized() const {
  return std::ranges::any_of(node().inputs, [&](ValueId input) {
    const NodeId producer = input ? draft().values[input].producer : NodeId();
    return producer && draft().nodes[producer].op->Is(OpProperty::kQuantizes);
  });
}

std::int64_t Site::Int(std::string_view attribute, std::int64_t fallback) const {
  const Attribute* found = FindAttribute(node().attributes, attribute);
  return found == nullptr || found->ints.empty() ? fallback : found->ints[0];
}

float Site::Float(std::string_view attribute, float fallback) const {
  const Attribute* found = FindAttribute(node().attributes, attribute);
  return found == nullptr || found->floats.empty() ? fallback : found->floats[0];
}

std::string_view Site::String(std::string_view attribute, std::string_view fallback) const {
  const Attribute* found = FindAttribute(node().attributes, attribute);
  return found == nullptr || found->strings.empty() ? fallback : found->strings[0];
}

Ints Site::IntList(std::string_view attribute) const {
  const Attribute* found = FindAttribute(node().attributes, attribute);
  return found == nullptr ? Ints() : Ints(found->ints.begin(), found->ints.end());
}

std::optional<Ints> Site::List(std::string_view attribute, int input, int input_since) const {
  if (opset() < input_since) return IntList(attribute);
  if (!In(input)) return Ints();
  const std::optional<Dims> elements = Elements(In(input));
  return elements ? Shape(*elements).Static() : std::nullopt;
}

const Fact& Site::FactOf(ValueId value) const {
  return value ? *draft().values[value].fact : *scene_->solution.facts->unknown();
}

ElementType Site::TypeOf(ValueId value) const {
  return value ? draft().values[value].element : ElementType::kUndefined;
}

bool Site::IsConstant(ValueId value) const {
  return value && draft().values[value].is_constant() && !draft().values[value].pinned;
}

std::optional<Dims> Site::Elements(ValueId value) const {
  const Fact& fact = FactOf(value);
  const std::int64_t count = fact.shape.ElementCount().constant().value_or(-1);
  if (!fact.form.plain() || !IsInteger(TypeOf(value)) || count < 0 || count > kMaxKnownElements) {
    return std::nullopt;
  }
  if (const Dense* data = Data(value)) return Shape::Of(data->AllInts()).dims();
  Dims elements(count);
  const std::vector<Element>& known = fact.contents.elements;
  if (known.empty() || (!fact.contents.uniform && std::ssize(known) != count)) return elements;
  for (std::int64_t i = 0; i < count; ++i) {
    if (const Dim* dim = std::get_if<Dim>(&known[fact.contents.uniform ? 0 : i]))
      elements[i] = *dim;
  }
  return elements;
}

bool Site::IsAll(ValueId value, double number) const {
  if (IsConstant(value)) {
    const Dense* data = draft().BytesOf(value) <= kLargestScannedBytes ? Data(value) : nullptr;
    return data != nullptr && HoldsOnly(*data, number);
  }
  const std::vector<Element>& known = FactOf(value).contents.elements;
  return !known.empty() &&
         std::ranges::all_of(known, [&](const Element& each) { return IsNumber(each, number); });
}

Patch Site::Giving(ValueId result, Patch patch) const {
  patch.results.assign(node().outputs.size(), ValueId());
  patch.results[0] = result;
  return patch;
}

Patch Site::Giving(NewNode node, Patch patch) const {
  const ValueId result = patch.AddNode(std::move(node), TypeOf(Out()));
  return Giving(result, std::move(patch));
}

bool Site::CanAdd(std::string_view op, ElementType type) const {
  const Op* found = draft().FindOp(op, node().graph);
  return found != nullptr && found->opset >= kOldestOpset && type != ElementType::kUndefined &&
         scene_->host.runs(*found, type);
}

int Site::Gain(const Patch& patch) const {
  const auto is_node = [](const NewValue& value) { return !value.data; };
  return draft().SavingsOf(id_, patch).nodes -
         static_cast<int>(std::ranges::count_if(patch.values(), is_node));
}

bool Site::Affords(std::int64_t bytes, const Patch& patch) const {
  const std::int64_t spare =
      std::max<std::int64_t>(scene_->host.spare_bytes + draft().saved_bytes, 0);
  return bytes <= kFreeBytes + spare ||
         bytes <= kFreeBytes + spare + draft().SavingsOf(id_, patch).bytes;
}

}  // namespace bbc::core::rewrite
