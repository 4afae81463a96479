#pragma once

#include <string>
#include <string_view>

#include "bbc/observer.h"

namespace bbc::core {

// "applied", "missed" or "analysis".
std::string_view RemarkKindName(RemarkKind kind);

// One line each.
std::string RemarkAsText(const Remark& remark);
std::string RemarkAsJson(const Remark& remark);

}  // namespace bbc::core
