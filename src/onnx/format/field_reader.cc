#include "onnx/format/field_reader.h"

#include <bit>
#include <cstddef>
#include <cstring>

namespace bbc::core {

void FieldReader::TakeField() {
  tag_ = TakeTag();
  TakePayload(tag_, depth_);
}

void FieldReader::SkipGroup(std::uint32_t end_tag, int depth) {
  if (depth > kMaxMessageDepth) throw MalformedField{.start = start_};
  const char* const payload = next_;
  for (std::uint32_t tag = TakeTag(); tag != end_tag; tag = TakeTag()) TakePayload(tag, depth);
  payload_ = payload;
}

// Eight bytes at a time, since a run may hold a whole weight.
std::int64_t CountVarints(std::string_view run) {
  constexpr std::uint64_t kLowBits = 0x0101'0101'0101'0101;
  std::int64_t count = 0;
  int unfinished = 0;
  std::size_t at = 0;
  for (; at + 8 <= run.size() && unfinished < kLongestVarint; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, &run[at], 8);
    const std::uint64_t ends = (~word >> 7) & kLowBits;
    count += static_cast<std::int64_t>((ends * kLowBits) >> 56);
    unfinished += std::countr_zero(ends) / 8;
    if (ends != 0 && unfinished < kLongestVarint) unfinished = std::countl_zero(ends) / 8;
  }
  for (; at < run.size() && unfinished < kLongestVarint; ++at) {
    unfinished = (run[at] & 0x80) == 0 ? 0 : unfinished + 1;
    if (unfinished == 0) ++count;
  }
  if (unfinished != 0) throw MalformedField{.start = run.data()};
  return count;
}

}  // namespace bbc::core
