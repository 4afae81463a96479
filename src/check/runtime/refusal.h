#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "check/runtime/loaded_nodes.h"
#include "check/runtime/optimiser.h"
#include "check/target/target_report.h"
#include "ops/release.h"

namespace bbc::core {

// Why a release does not run a model. Refusals with one reason are one finding.
struct Refusal {
  const Check& check;
  const std::string& reason;  // A few words, such as "IR version 10".
  TargetSite site;            // Neither a node nor a value, if it is about the whole model.
  absl::FunctionRef<TargetRefusal()> explain;
};
using RefusalSink = absl::FunctionRef<void(const Refusal&)>;

// What every release is asked about.
struct RuntimeSubject {
  RuntimeSubject(const Compilation& compilation, std::span<const NodeId> roots)
      : compilation(compilation),
        optimiser(compilation),
        groups(GroupLoadedNodes(compilation, optimiser, roots)) {}

  // Whether the node is gone by the time that kernels are made.
  bool MayDrop(const LoadedNode& node, Release release) const {
    constexpr Release kFirstToFoldIf{17};
    return (node.in_folded_branch && release >= kFirstToFoldIf) || optimiser.MayDropNode(node.id);
  }

  const Compilation& compilation;
  Optimiser optimiser;
  std::vector<NodeGroup> groups;
};

// "ONNX Runtime 1.20"
inline std::string RuntimeName(Release release) { return "ONNX Runtime " + ToString(release); }

// Names the next release that `serves`, else the last one before. Empty if none does.
std::string AdviseRelease(Release release, absl::FunctionRef<bool(Release)> serves);
// "a; or b", without the empty ones.
std::string Alternatives(std::vector<std::string> advice);

// The parts of a verdict, one a file.
void FindOpRefusals(const RuntimeSubject& subject, Release release, RefusalSink refuse);
void FindQuirks(const RuntimeSubject& subject, Release release, RefusalSink refuse);
void FindValueRefusals(const RuntimeSubject& subject, Release release, RefusalSink refuse);

}  // namespace bbc::core
