#pragma once

#include "solve/rule.h"

namespace bbc::core {

// The sizes of attention with several heads.
struct AttentionSizes {
  Dim batch;
  Dim query_heads;
  Dim cache_heads;  // Of the keys and the values.
  Dim queries;
  Dim keys;
  Dim head_size;  // Of the queries and the keys.
  Dim value_size;

  Shape KeyCache(Dim length) const { return {batch, cache_heads, length, head_size}; }
  Shape ValueCache(Dim length) const { return {batch, cache_heads, length, value_size}; }
  Shape Scores(Dim length) const { return {batch, query_heads, queries, length}; }
  Shape MergedHeads() const { return {batch, queries, query_heads * value_size}; }
};

// Checks inputs 0 to 2 as queries, keys and values of the form [batch, length, heads * size].
AttentionSizes ReadMergedHeads(RuleContext& context, Dim query_heads, Dim cache_heads);
// Checks the caches of keys and values at `input` and the next, and gives their length, or 0.
Dim PastLength(RuleContext& context, int input, const AttentionSizes& sizes);

// Also the rule of the op of that name in com.microsoft.
void LinearAttention(RuleContext& context);

}  // namespace bbc::core
