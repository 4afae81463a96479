#include "dims/env.h"

#include <utility>

#include "dims/expr/arena.h"
#include "dims/prove/learn.h"

namespace bbc::core {

DimEnv::DimEnv() : arena_(std::make_unique<DimArena>()) {}
DimEnv::~DimEnv() = default;

Dim DimEnv::NewSymbol(Symbol symbol) { return arena_->NewSymbol(std::move(symbol)); }
std::size_t DimEnv::symbol_count() const { return arena_->symbol_count(); }
const Symbol& DimEnv::symbol(SymbolId id) const { return arena_->symbol(id); }
Dim DimEnv::SymbolDim(SymbolId id) const { return arena_->symbol_atom(id).dim(); }
SymbolId DimEnv::FindSymbol(std::string_view name) const { return arena_->FindSymbol(name); }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the condition leads to arena_.
void DimEnv::Learn(Cond condition) { LearnCondition(condition); }
Effort& DimEnv::effort() { return arena_->effort(); }
void DimEnv::Push() { arena_->knowledge().Push(); }
void DimEnv::Pop() { arena_->knowledge().Pop(); }

}  // namespace bbc::core
