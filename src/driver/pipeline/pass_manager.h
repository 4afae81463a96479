#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "bbc/observer.h"
#include "diag/remarks.h"

namespace bbc::core {

// Runs a pass between the observers' BeforePass and AfterPass, and gives it a handle for remarks
// that is bound to its name.
void RunPass(std::string_view name, std::span<const std::shared_ptr<Observer>> observers,
             absl::FunctionRef<void(const Remarks&)> pass);

}  // namespace bbc::core
