#include "query/memory/arena.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "diag/checks/planning.h"
#include "fmt/format.h"
#include "ir/locate.h"
#include "query/memory/bytes.h"
#include "query/memory/offsets.h"
#include "query/memory/size_limits.h"

namespace bbc::core {
namespace {

class ArenaPlanner {
 public:
  ArenaPlanner(const Compilation& compilation, const MemoryLayout& layout, const InputSizes* sizes,
               Findings& findings)
      : compilation_(compilation),
        model_(compilation.model),
        solution_(compilation.solution),
        layout_(layout),
        limits_(compilation, sizes),
        findings_(findings),
        plan_{.covers_ranges = sizes == nullptr} {}

  ArenaPlan Run(std::uint64_t alignment) && {
    CheckRequest(alignment);
    if (!findings_.has_errors()) FindTops();
    if (!findings_.has_errors() && plan_.covers_ranges) CheckAssumptions();
    if (findings_.has_errors()) return {};

    bytes_ = MostBytes(compilation_, layout_, limits_, findings_);
    const LivePeak peak = PeakOf(model_, layout_, bytes_, findings_);
    if (!findings_.has_errors()) PlaceBuffers(alignment);
    if (findings_.has_errors()) return {};
    plan_.alignment = alignment;
    plan_.unsized_buffers = peak.unsized_buffers;
    plan_.live_bytes = peak.bytes;
    plan_.peak_step = peak.step;
    plan_.peak = PlaceOfStep(model_, peak.step);
    return std::move(plan_);
  }

 private:
  void Refuse(const Check& check, std::string message, std::string help) {
    findings_.Report(
        check,
        {.message = std::move(message), .place = {.file = model_.file}, .help = std::move(help)});
  }

  void CheckRequest(std::uint64_t alignment) {
    if (!std::has_single_bit(alignment)) {
      Refuse(checks::kCannotPlan, fmt::format("the alignment {} is no power of two", alignment),
             fmt::format("use one such as {}", kDefaultAlignment));
    } else if (!model_.main) {
      Refuse(checks::kCannotPlan, "a recording has no main graph",
             "plan the models that its backends run");
    }
  }

  void FindTops() {
    std::vector<std::string> open;
    for (const InputDim& dim : solution_.input_dims) {
      if (dim.dim.constant()) continue;
      if (const std::optional<std::int64_t> top = limits_.Most(dim.dim)) {
        plan_.sizes[dim.name] = *top;
      } else {
        open.push_back(fmt::format("`{}`", dim.name));
      }
    }
    if (open.empty()) return;
    Refuse(checks::kCannotPlan,
           fmt::format("one plan for all sizes needs a range for {}", JoinWords(open, "and")),
           "bind each open dim, as in `--dim NAME=1..512`, or plan at given sizes");
  }

  // Outside an assumption the true shapes may be larger than the derived ones.
  void CheckAssumptions() {
    for (const SizeCondition& entry : solution_.assumptions) {
      if (limits_.Proves(entry.condition)) continue;
      findings_.Report(
          checks::kCannotPlan,
          {.message = fmt::format("the derived shapes assume `{}`, which the ranges do not ensure",
                                  entry.condition),
           .place = entry.node ? PlaceOf(model_, entry.node) : Place{.file = model_.file},
           .help = "narrow the ranges to sizes that meet it, or plan at given sizes"});
    }
  }

  struct Cause {
    std::string reason;
    std::string help;
  };

  Cause WhyUnsized(ValueId id) {
    const SolvedValue& value = solution_.values[id];
    const Shape& shape = value.fact->shape;
    if (!IsFlat(value) && value.fact->form.known() && !compilation_.lattice[value.type].abstract) {
      return {"its shape does not give its size", "allocate it when the model runs"};
    }
    if (!IsFlat(value) || shape.stage() == DimStage::kUnknown) {
      return {"bbc could not derive its size", "`bbc inspect` shows why"};
    }
    for (const Dim dim : shape.dims()) {
      const SymbolId symbol = limits_.Most(dim) ? SymbolId() : limits_.UnboundedSymbol(dim);
      if (!symbol) continue;
      const std::string& name = solution_.env->symbol(symbol).name;
      return {fmt::format("data decides `{}`, which has no bound", name),
              fmt::format("promise one with `--dim {}=0..MOST`", name)};
    }
    return {"bbc found no bound for its size", "allocate it when the model runs"};
  }

  void WarnOfUnsized(const Buffer& buffer, KindId kind) {
    std::optional<Cause>& known = causes_[kind];
    if (!known) known = WhyUnsized(layout_.kinds[kind]);
    const Cause& cause = *known;
    const ValueId root(buffer.root);
    const auto build = [&] {
      return Diagnostic{.message = fmt::format("`{}` has no place in the arena: {}",
                                               model_.values[root].name, cause.reason),
                        .place = PlaceOf(model_, root),
                        .help = cause.help};
    };
    findings_.ReportOnce(checks::kUnplannedBuffer, cause.reason, build, Subject::kValue);
  }

  void PlaceBuffers(std::uint64_t alignment) {
    causes_ = IdVector<KindId, std::optional<Cause>>(layout_.kinds.size());
    plan_.values.resize(model_.values.size());
    std::vector<Block> blocks;
    std::vector<std::size_t> roots;
    for (const BufferId id : layout_.buffers.ids()) {
      const Buffer& buffer = layout_.buffers[id];
      const KindId kind = layout_.kind_of[id];
      Placement& placement = plan_.values[buffer.root];
      if (!kind) {
        placement.home = buffer.weight ? Home::kWeight : Home::kSizeTensor;
      } else if (const std::optional<std::int64_t> bytes = bytes_[kind]) {
        placement = {.home = Home::kArena, .bytes = static_cast<std::uint64_t>(*bytes)};
        blocks.push_back({placement.bytes, buffer.first_step, buffer.last_step});
        roots.push_back(buffer.root);
      } else {
        placement.home = Home::kUnsized;
        WarnOfUnsized(buffer, kind);
      }
    }
    const std::optional<Packing> packing = PackBlocks(blocks, alignment);
    if (!packing) {
      Refuse(checks::kSizeOverflow, "the arena would take more than 2^63 bytes",
             "use smaller sizes, or a smaller alignment");
      return;
    }
    plan_.bytes = packing->bytes;
    for (std::size_t i = 0; i < roots.size(); ++i)
      plan_.values[roots[i]].offset = packing->offsets[i];
    for (const Buffer& buffer : layout_.buffers) {
      for (const std::size_t view : buffer.views) plan_.values[view] = plan_.values[buffer.root];
    }
  }

  const Compilation& compilation_;
  const Model& model_;
  const Solution& solution_;
  const MemoryLayout& layout_;
  SizeLimits limits_;
  Findings& findings_;
  ArenaPlan plan_;
  KindBytes bytes_;
  IdVector<KindId, std::optional<Cause>> causes_;
};

}  // namespace

ArenaPlan PlanArenaOf(const Compilation& compilation, const MemoryLayout& layout,
                      const InputSizes* sizes, std::uint64_t alignment, Findings& findings) {
  return ArenaPlanner(compilation, layout, sizes, findings).Run(alignment);
}

}  // namespace bbc::core
