#include "driver/simplify/stage.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "artifact/restore.h"
#include "check/keep_requirements.h"
#include "check/solve_at.h"
#include "check/target/target.h"
#include "diag/checks/driver.h"
#include "diag/remark_names.h"
#include "driver/pipeline/levels.h"
#include "driver/simplify/host.h"
#include "driver/simplify/lineage.h"
#include "driver/simplify/shield.h"
#include "driver/simplify/summary.h"
#include "fmt/format.h"
#include "onnx/rebuild.h"
#include "passes/passes.h"
#include "rewrite/rewrite.h"
#include "rewrite/verify.h"

namespace bbc::core {
namespace {

// Solving a rewritten model may show more to rewrite. docs/simplify.md states these.
constexpr int kMaxRounds = 16;
constexpr int kMaxAttempts = 8;  // Of one round, each with more values held as they are.
constexpr std::int64_t kLeastGrowth = std::int64_t{1} << 13;
constexpr std::int64_t kMostGrowth = std::int64_t{1} << 20;

std::vector<Diagnostic> ErrorsAmong(const Findings& findings, const Spec& spec) {
  std::vector<Diagnostic> errors = findings.all();
  ApplyLevels(spec.rules, errors);
  std::erase_if(errors, [](const Diagnostic& each) { return each.level != Level::kError; });
  return errors;
}

// Why no node of the model may change; empty if they may.
std::string_view ReasonToLeave(const Compilation& compilation) {
  const Model& model = compilation.model;
  if (!model.main || !compilation.spec.slots.empty()) return "components run its nodes";
  if (HasTrainingInfo(model)) return "training changes its weights";
  const auto is_opaque = [](const Op& op) {
    return op.schema && !op.Is(OpProperty::kPure) && !op.Is(OpProperty::kRandom);
  };
  if (std::ranges::any_of(model.ops, is_opaque)) return "an op refers to the graph around it";
  for (const Body& body : model.bodies) {
    if (std::ranges::count(body.attribute_defaults, AttributeKind::kGraph, &Attribute::kind) > 0) {
      return "a function has a graph as a default";
    }
  }
  return "";
}

// One that rests on no assumption and on no declared shape. `made` holds it if it is new.
const Solution& TrustedSolution(Compilation& compilation, std::optional<Solution>& made) {
  if (!compilation.certain().believed_shapes) return compilation.certain();
  Problem& problem = compilation.problem;
  problem.believes_declared_shapes = false;
  made = SolveAt(compilation, problem.fixed_dims, Assuming::kNothing).solution;
  problem.believes_declared_shapes = true;
  return *made;
}

class Simplifier {
 public:
  Simplifier(ModelState& state, Compilation& source, Findings& findings, const Remarks& remarks)
      : state_(state),
        findings_(findings),
        remarks_(remarks),
        lineage_(source.model),
        source_(source.model),
        current_(&source),
        kept_(RequirementsToKeep(source)),
        most_bytes_(BytesOfGraphs(source_)) {
    // A model gets its allowance once, so that simplifying it again changes nothing.
    if (!source.kept) most_bytes_ += std::clamp(most_bytes_ / 100, kLeastGrowth, kMostGrowth);
  }

  void Run() {
    Step step = Step::kChanged;
    for (int round = 0; round < kMaxRounds && step == Step::kChanged; ++round) step = RunRound();
    if (step == Step::kFailed) return;
    state_.simplification = Summarise(source_, *state_.model);
    Findings of_targets;
    CheckTargets(*current_, of_targets);
    Forward(std::move(of_targets).Take());
  }

 private:
  enum class Step : std::uint8_t { kChanged, kSettled, kFailed };

  // A rewritten model, solved.
  struct Candidate {
    std::vector<RewriteEvent> made;
    Rebuilt rebuilt;
    std::optional<Compilation> compilation;
    Findings findings;
  };

  Step RunRound() {
    std::optional<Solution> unbelieving;
    const Solution& solution = TrustedSolution(*current_, unbelieving);
    RewriteHost host = HostFor(*current_, solution);
    host.spare_bytes = most_bytes_ - BytesOfGraphs(*state_.model);
    absl::flat_hash_set<ValueId> shielding;
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      Candidate next;
      if (!Propose(solution, host, next)) return Step::kSettled;
      if (const auto errors = ErrorsAmong(next.findings, current_->spec); !errors.empty()) {
        return Fail(errors.front().message);
      }
      const Compilation& solved =
          next.compilation.emplace(SolveAgain(*next.rebuilt.model, next.findings));
      const std::size_t pinned = host.pinned.size();
      for (const ValueId value : ValuesThatShield(*current_, solved, next.rebuilt.sources)) {
        if (shielding.insert(value).second) host.pinned.push_back(value);
      }
      if (host.pinned.size() == pinned) return Accept(next, solution, host);
    }
    return Step::kSettled;
  }

  // False if there is nothing to rewrite.
  bool Propose(const Solution& solution, const RewriteHost& host, Candidate& next) const {
    Rewritten rewritten = Rewrite(*state_.model, solution, host);
    if (rewritten.made.empty()) {
      for (const RewriteEvent& event : rewritten.missed) RemarkOn(event);
      return false;
    }
    next.made = std::move(rewritten.made);
    next.rebuilt = RebuildModel(rewritten.draft, next.findings);
    return true;
  }

  Step Accept(Candidate& candidate, const Solution& solution, const RewriteHost& host) {
    const Model& model = *state_.model;
    Rebuilt& rebuilt = candidate.rebuilt;
    Compilation& next = candidate.compilation.value();
    for (const RewriteEvent& event : candidate.made) RemarkOn(event);
    lineage_.Follow(*rebuilt.model, rebuilt.sources);
    // Folding may bring to light that the source never runs.
    if (std::vector<Diagnostic> errors = ErrorsAmong(candidate.findings, next.spec);
        !errors.empty()) {
      for (Diagnostic& error : errors) {
        error.notes.emplace_back("this shows once the model is simplified");
      }
      Forward(std::move(errors));
      return Step::kFailed;
    }
    std::optional<Solution> next_unbelieving;
    const std::string change =
        FindChangedOutput(next.lattice, {model, solution},
                          {next.model, TrustedSolution(next, next_unbelieving)}, host.promised);
    if (!change.empty()) return Fail(change);
    state_.earlier_models.push_back(nullptr);
    state_.earlier_models.back() = std::exchange(state_.model, std::move(rebuilt.model));
    current_ = &state_.compilation.emplace(std::move(next));
    return Step::kChanged;
  }

  Compilation SolveAgain(Model& model, Findings& found) {
    RestoreDeclarations(state_.record, model, state_.declarations, found);
    Compilation next = StartCompilation(model, *state_.setup, state_.record);
    next.kept = kept_;
    RefineSlots(next, found, {});
    Propagate(next, found, {});
    SolveTypes(next, found, {});
    return next;
  }

  void RemarkOn(const RewriteEvent& event) const {
    remarks_.Emit(event.reason.empty() ? remarks::kRewritten : remarks::kNotRewritten, [&] {
      RemarkBody body{lineage_.PlaceInSource(event), {{"rewrite", std::string(event.pattern)}}};
      if (!event.reason.empty()) body.args.emplace_back("reason", std::string(event.reason));
      return body;
    });
  }

  void Forward(std::vector<Diagnostic> diagnostics) {
    lineage_.PointAtSource(diagnostics);
    findings_.Append(std::move(diagnostics));
  }

  Step Fail(std::string_view fault) {
    findings_.Report(checks::kInternalError,
                     {.message = fmt::format("simplifying broke the model: {}", fault),
                      .place = {.file = source_.file},
                      .help = "compile it without `--simplify`, and please report this"});
    return Step::kFailed;
  }

  ModelState& state_;
  Findings& findings_;
  const Remarks& remarks_;
  Lineage lineage_;
  const Model& source_;
  Compilation* current_;  // That of `state_`.
  KeptRequirements kept_;
  std::int64_t most_bytes_;
};

}  // namespace

void SimplifyModel(ModelState& state, Findings& findings, const Remarks& remarks) {
  if (!state.compilation || !ErrorsAmong(findings, state.setup->spec).empty()) return;
  Compilation& compilation = *state.compilation;
  if (const std::string_view reason = ReasonToLeave(compilation); !reason.empty()) {
    state.notes.push_back(fmt::format("the model is not simplified, since {}", reason));
    CheckTargets(compilation, findings);
    return;
  }
  Simplifier(state, compilation, findings, remarks).Run();
}

}  // namespace bbc::core
