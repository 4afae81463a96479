#include "bbc/diff.h"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "driver/api/model_state.h"
#include "driver/pipeline/guard.h"
#include "query/diff/diff.h"

namespace bbc {
namespace {

void CopyErrors(const TypedModel& model, std::vector<Diagnostic>& errors) {
  std::ranges::copy_if(model.diagnostics(), std::back_inserter(errors),
                       [](const Diagnostic& each) { return each.level == Level::kError; });
}

}  // namespace

Difference Diff(const TypedModel& old_model, const TypedModel& new_model) {
  Difference difference;
  core::DiagnosticLog log;
  log.Run([&](core::Findings&) {
    core::ModelState* before = core::ModelState::Of(old_model);
    core::ModelState* after = core::ModelState::Of(new_model);
    const bool has_old = before != nullptr && before->compilation;
    if (!has_old) CopyErrors(old_model, log.entries());
    CopyErrors(new_model, log.entries());
    if (!has_old || after == nullptr || !after->compilation) return;
    const std::scoped_lock lock(before->mutex, after->mutex);
    difference.changes = core::ChangesBetween(*before->compilation, *after->compilation);
  });
  difference.status = StatusOf(log.all());
  difference.diagnostics = std::move(log.entries());
  if (std::ranges::any_of(difference.changes, &Change::breaking)) {
    difference.status = std::max(difference.status, Status::kErrors);
  }
  return difference;
}

}  // namespace bbc
