// Casts that change a number which matters. Only constants of a few elements are read.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "check/data/data.h"
#include "check/data/element_ranges.h"
#include "check/data/facts.h"
#include "check/data/readers.h"
#include "compilation/typed_diagnostic.h"
#include "diag/checks/data.h"
#include "fmt/format.h"
#include "ir/locate.h"

namespace bbc::core {
namespace {

// Rounding to nearest gives an infinity from `overflow` on, and 0 up to `underflow`.
struct FloatReach {
  double overflow = 0;
  double underflow = 0;
  double largest = 0;
  double least_normal = 0;
};

std::optional<FloatReach> ReachOf(ElementType type) {
  if (type == ElementType::kF16) return FloatReach{65520, 0x1p-25, 65504, 0x1p-14};
  if (type == ElementType::kBF16) return FloatReach{0x1.ffp127, 0x1p-134, 0x1.fep127, 0x1p-126};
  if (type != ElementType::kF32) return std::nullopt;
  return FloatReach{0x1.ffffffp127, 0x1p-150, 0x1.fffffep127, 0x1p-126};
}

std::optional<double> NumberOf(const Element& element) {
  if (const auto* real = std::get_if<double>(&element)) return *real;
  const auto* integer = std::get_if<Dim>(&element);
  if (integer == nullptr || !integer->constant()) return std::nullopt;
  return static_cast<double>(integer->constant().value_or(0));
}

class CastLinter {
 public:
  CastLinter(const Compilation& compilation, Findings& findings)
      : compilation_(compilation),
        model_(compilation.model),
        findings_(findings),
        readers_(model_) {}

  void Lint(NodeId id) {
    node_ = id;
    source_ = OperandOf(model_, id, 0);
    result_ = model_.nodes[id].outputs.front();
    from_ = CertainElementType(compilation_, source_);
    to_ = CertainElementType(compilation_, result_);
    if (from_ == to_ || !(IsFloat(from_) || IsInteger(from_))) return;
    const bool narrows = BitWidth(to_) <= BitWidth(from_);
    if (const auto reach = ReachOf(to_); reach && narrows && LintFloats(*reach)) return;
    if (const auto held = IntegersOfType(to_); held && narrows && IsInteger(from_)) {
      LintIndices(*held);
    }
  }

 private:
  using Use = ValueReaders::Use;

  // The values whose elements arrive at the Cast as they are.
  std::vector<ValueId> Sources() const {
    constexpr std::size_t kMostSources = 16;
    std::vector<ValueId> sources = {source_};
    for (std::size_t next = 0; next < sources.size() && sources.size() < kMostSources; ++next) {
      const NodeId id = model_.values[sources[next]].producer;
      if (!id || !CertainFact(compilation_, sources[next]).contents.elements.empty()) continue;
      const std::string_view name = OnnxOpName(model_, id);
      const auto add = [&](int input) {
        if (const ValueId value = OperandOf(model_, id, input)) sources.push_back(value);
      };
      if (model_.OpOf(id).Is(OpProperty::kRearranges) || name == "Trilu") add(0);
      if (name == "Where") {
        add(1);
        add(2);
      }
    }
    return sources;
  }

  bool LintFloats(const FloatReach& reach) {
    for (const ValueId source : Sources()) {
      const std::vector<Element> elements = ElementsOf(compilation_, source);
      for (const Element& element : elements) {
        const double number = NumberOf(element).value_or(0);
        const double size = std::abs(number);
        if (std::isfinite(size) && size >= reach.overflow && InfinityMatters()) {
          Report(fmt::format("{:.6g}", number), source, number < 0 ? "-inf" : "inf",
                 fmt::format("use {:.6g}, or keep this part in {}: 0 times an infinity is NaN, and "
                             "so is a Softmax of nothing else",
                             std::copysign(reach.largest, number), NameOf(from_)));
          return true;
        }
        // Among the many numbers of a weight, a tiny one may well vanish.
        if (elements.size() == 1 && size > 0 && size <= reach.underflow && KeepsFromZero()) {
          Report(fmt::format("{:.6g}", number), source, "0",
                 fmt::format("use an epsilon of at least {:.2g}, or keep this part in {}",
                             reach.least_normal, NameOf(from_)));
          return true;
        }
      }
    }
    return false;
  }

  // As a limit or in a comparison, an infinity does what the largest number does.
  bool InfinityMatters() {
    return std::ranges::any_of(readers_.OfElements(result_), [&](const Use& use) {
      const std::string_view op = use.node ? OnnxOpName(model_, use.node) : "";
      return op != "Clip" && op != "Min" && op != "Max" && !op.starts_with("Less") &&
             !op.starts_with("Greater");
    });
  }

  bool KeepsFromZero() {
    return std::ranges::any_of(readers_.OfElements(result_), [&](const Use& use) {
      const std::string_view op = use.node ? OnnxOpName(model_, use.node) : "";
      return op == "Add" || op == "Sum" || op == "Max" || op == "Log" ||
             ((op == "Clip" || op == "Div") && use.input == 1);
    });
  }

  std::optional<Use> UseAsIndex() {
    for (const Use& use : readers_.OfElements(result_)) {
      const std::string_view op = use.node ? OnnxOpName(model_, use.node) : "";
      const bool picks = op.starts_with("Gather") || op.starts_with("Scatter");
      const bool sizes = op == "Slice" || op == "Reshape" || op == "Expand" || op == "Tile";
      if ((picks && use.input == 1) || (sizes && use.input >= 1) || op == "Range") return use;
    }
    return std::nullopt;
  }

  void LintIndices(const IntegerSpan& held) {
    const IntegerSpan span = SpanOfElements(compilation_, source_);
    if (!span.min.known() && !span.max.known()) return LintIndicesFromInput(held);
    // No size is bound to pass what int32 holds.
    if (BitWidth(to_) >= 32 && !span.min.constant() && !span.max.constant())
      return LintListed(held);
    for (const auto& [index, fits] : {std::pair(span.max, Le(span.max, held.max)),
                                      std::pair(span.min, Ge(span.min, held.min))}) {
      const auto sizes = BreakingBoundSizes(compilation_, compilation_.certain(), fits);
      if (!sizes) continue;
      return ReportIndex(index, held,
                         sizes->empty() ? "" : "that happens with " + ToString(*sizes));
    }
  }

  // For constants beside sizes, as in the ends `[n, INT64_MAX]`.
  void LintListed(const IntegerSpan& held) {
    for (const Element& element : CertainFact(compilation_, source_).contents.elements) {
      const auto* index = std::get_if<Dim>(&element);
      if (index == nullptr || !index->constant()) continue;
      if (index->constant() > held.max.constant() || index->constant() < held.min.constant()) {
        return ReportIndex(*index, held, "");
      }
    }
  }

  // The caller may name any row of the table, unless the spec promises less.
  void LintIndicesFromInput(const IntegerSpan& held) {
    LintListed(held);
    const ValueId input = Sources().back();
    if (BitWidth(to_) >= 32 || !model_.IsMainInput(input)) return;
    const std::optional<Use> use = UseAsIndex();
    if (!use || OnnxOpName(model_, use->node) != "Gather") return;
    const Shape& table = CertainFact(compilation_, OperandOf(model_, use->node, 0)).shape;
    Dim last = table[IntAttributeOf(model_.nodes[use->node], "axis", 0)] - 1;
    last = Min(last, IntegersOfType(from_).value_or(IntegerSpan()).max);
    const InputSpec* promise = FindElementPromise(compilation_, input);
    if (promise != nullptr && promise->elements) last = Min(last, promise->elements->max);
    if (last.constant() > held.max.constant()) ReportIndex(held.max + 1, held, "");
  }

  void ReportIndex(Dim index, const IntegerSpan& held, std::string note) {
    const std::optional<Use> use = UseAsIndex();
    if (!use) return;
    std::string becomes = "another";
    if (index.constant() && IsInteger(to_) && BitWidth(to_) < 64) {
      const Dim period = held.max - held.min + 1;
      const Dim low = Mod(index, period);
      becomes = ToString(Le(low, held.max).is_true() ? low : low - period);
    }
    std::vector<std::string> notes = {
        fmt::format("{} takes the result as an index", NameNode(model_, use->node))};
    if (!note.empty()) notes.push_back(std::move(note));
    Report(fmt::format("the index {}", index), source_, becomes,
           fmt::format("keep indices within {}..{}, or leave them in {}", held.min, held.max,
                       NameOf(from_)),
           notes);
  }

  void Report(const std::string& number, ValueId source, const std::string& becomes,
              const std::string& help, const std::vector<std::string>& notes = {}) {
    findings_.ReportOnce(checks::kLossyCast, number + becomes, [&] {
      Diagnostic warning =
          TypedDiagnosticAt(compilation_, node_,
                            fmt::format("in {}, {} from `{}` becomes {}", NameOf(to_), number,
                                        model_.values[source].name, becomes),
                            help);
      warning.notes = notes;
      return warning;
    });
  }

  const Compilation& compilation_;
  const Model& model_;
  Findings& findings_;
  ValueReaders readers_;
  // Of the Cast at hand.
  NodeId node_;
  ValueId source_;
  ValueId result_;
  ElementType from_ = ElementType::kUndefined;
  ElementType to_ = ElementType::kUndefined;
};

}  // namespace

void LintNarrowingCasts(const Compilation& compilation, Findings& findings) {
  const Model& model = compilation.model;
  CastLinter linter(compilation, findings);
  for (const NodeId id : model.nodes.ids()) {
    if (model.OpOf(id).Is(OpProperty::kConverts) && IsLiveNode(compilation, id)) linter.Lint(id);
  }
}

}  // namespace bbc::core
