#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace bbc::core {

inline constexpr std::uint64_t kMaxMessageBytes = std::numeric_limits<int>::max();
// Messages and groups inside each other, as protobuf's parser allows them.
inline constexpr int kMaxMessageDepth = 100;
inline constexpr int kLongestVarint = 10;

// A tag is a field's number and wire type. As in protobuf, a field with another wire type than its
// own counts as unknown.
constexpr std::uint32_t VarintTag(std::uint32_t number) { return number << 3; }
constexpr std::uint32_t Fixed64Tag(std::uint32_t number) { return (number << 3) | 1; }
constexpr std::uint32_t BytesTag(std::uint32_t number) { return (number << 3) | 2; }
constexpr std::uint32_t GroupTag(std::uint32_t number) { return (number << 3) | 3; }
constexpr std::uint32_t GroupEndTag(std::uint32_t number) { return (number << 3) | 4; }
constexpr std::uint32_t Fixed32Tag(std::uint32_t number) { return (number << 3) | 5; }
// The tag under which a repeated number is written as one run.
constexpr std::uint32_t Packed(std::uint32_t tag) { return BytesTag(tag >> 3); }
// Whether `tag` holds entries of a repeated field, one or a run of them.
constexpr bool IsEntryOf(std::uint32_t field, std::uint32_t tag) {
  return tag == field || tag == Packed(field);
}

// Thrown at bytes that are no protobuf field.
struct MalformedField {
  const char* start = nullptr;
  std::uint64_t missing_bytes = 0;  // If it runs past the end of its message.
};

// Takes a varint of at most `longest` bytes off the front. Bits past 64 are dropped.
inline std::uint64_t TakeVarint(const char*& next, const char* end, int longest = kLongestVarint) {
  const char* const start = next;
  std::uint64_t number = 0;
  for (int shift = 0; shift < 7 * longest; shift += 7) {
    if (next == end) throw MalformedField{.start = start, .missing_bytes = 1};
    const auto byte = static_cast<std::uint8_t>(*next++);
    number |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
  throw MalformedField{.start = start};
}

// Steps through the fields of one message, without reading or copying their payloads. It accepts
// what protobuf's generated parsers accept, which CodedInputStream does not quite.
class FieldReader {
 public:
  // `depth` is that of the message, which limits how deep its groups may be.
  explicit FieldReader(std::string_view message, int depth = 0)
      : next_(message.data()), end_(message.data() + message.size()), depth_(depth) {}

  // Nearly every field has a tag of one byte, and a length or a number of one byte.
  [[gnu::always_inline]] bool Next() {
    if (next_ == end_) return false;
    start_ = next_;
    if (end_ - start_ >= 2) {
      tag_ = static_cast<std::uint8_t>(start_[0]);
      integer_ = static_cast<std::uint8_t>(start_[1]);
      const bool is_short = (tag_ | integer_) < 0x80 && tag_ >= VarintTag(1);
      if (is_short && (tag_ & 7) == BytesTag(0) &&
          std::cmp_less_equal(integer_ + 2, end_ - start_)) {
        payload_ = start_ + 2;
        next_ = payload_ + integer_;
        return true;
      }
      if (is_short && (tag_ & 7) == VarintTag(0)) {
        payload_ = start_ + 1;
        next_ = start_ + 2;
        return true;
      }
    }
    TakeField();
    return true;
  }

  std::uint32_t tag() const { return tag_; }
  std::int64_t integer() const { return static_cast<std::int64_t>(integer_); }
  // Of an int32 or an enum, whose high bits protobuf drops.
  std::int32_t int32() const { return static_cast<std::int32_t>(integer_); }
  // For a number, its encoding: a packed run of one.
  std::string_view bytes() const { return {payload_, next_}; }
  // Made in place: a view that is passed through the stack stalls the load that reads it.
  void AddBytesTo(std::vector<std::string_view>& list) const { list.emplace_back(payload_, next_); }
  // The whole field, from its tag on.
  std::string_view encoded() const { return {start_, next_}; }

 private:
  static constexpr int kLongestTagOrSize = 5;

  void TakeField();

  std::uint32_t TakeTag() {
    const auto tag = static_cast<std::uint32_t>(TakeVarint(next_, end_, kLongestTagOrSize));
    if (tag < VarintTag(1)) throw MalformedField{.start = start_};
    return tag;
  }

  void TakePayload(std::uint32_t tag, int depth) {
    payload_ = next_;
    switch (tag & 7) {
      case BytesTag(0):
        integer_ = TakeVarint(next_, end_, kLongestTagOrSize);
        payload_ = next_;
        return Skip(integer_);
      case VarintTag(0):
        integer_ = TakeVarint(next_, end_);
        return;
      case Fixed32Tag(0):
        return Skip(4);
      case Fixed64Tag(0):
        return Skip(8);
      case GroupTag(0):
        return SkipGroup(GroupEndTag(tag >> 3), depth + 1);
      default:
        throw MalformedField{.start = start_};
    }
  }

  void Skip(std::uint64_t size) {
    const auto remaining = static_cast<std::uint64_t>(end_ - next_);
    if (size > remaining) throw MalformedField{.start = start_, .missing_bytes = size - remaining};
    next_ += size;
  }
  void SkipGroup(std::uint32_t end_tag, int depth);

  const char* next_;
  const char* end_;
  int depth_;
  const char* start_ = nullptr;
  const char* payload_ = nullptr;
  std::uint32_t tag_ = 0;
  std::uint64_t integer_ = 0;
};

// The payload of the last field with this tag; empty if there is none.
inline std::string_view FindField(std::string_view message, std::uint32_t tag) {
  std::string_view found;
  for (FieldReader field(message); field.Next();) {
    if (field.tag() == tag) found = field.bytes();
  }
  return found;
}

template <typename Container>
void AppendVarints(std::string_view run, Container& numbers) {
  const char* const end = run.data() + run.size();
  for (const char* next = run.data(); next != end;) {
    numbers.push_back(static_cast<typename Container::value_type>(TakeVarint(next, end)));
  }
}

// Throws if one is too long or unfinished.
std::int64_t CountVarints(std::string_view run);

}  // namespace bbc::core
