#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "google/protobuf/io/coded_stream.h"

namespace bbc::core {

inline constexpr std::uint64_t kMaxMessageBytes = std::numeric_limits<int>::max();

// A tag is a field's number and wire type. As in protobuf, a field with another wire type than its
// own counts as unknown.
constexpr std::uint32_t VarintTag(std::uint32_t number) { return number << 3; }
constexpr std::uint32_t Fixed64Tag(std::uint32_t number) { return (number << 3) | 1; }
constexpr std::uint32_t BytesTag(std::uint32_t number) { return (number << 3) | 2; }
constexpr std::uint32_t Fixed32Tag(std::uint32_t number) { return (number << 3) | 5; }
// The tag under which a repeated number is written as one run.
constexpr std::uint32_t Packed(std::uint32_t tag) { return BytesTag(tag >> 3); }

// Thrown at bytes that are no protobuf field.
struct MalformedField {
  const char* start = nullptr;
  std::uint64_t missing_bytes = 0;  // If it runs past the end of its message.
};

// Steps through the fields of one message, without reading or copying their payloads.
class FieldReader {
 public:
  explicit FieldReader(std::string_view message)
      : message_(message),
        stream_(reinterpret_cast<const std::uint8_t*>(message.data()),
                static_cast<int>(message.size())) {}

  bool Next() {
    start_ = Position();
    if (start_ == message_.data() + message_.size()) return false;
    tag_ = stream_.ReadTagNoLastTag();
    if (tag_ < VarintTag(1)) throw MalformedField{.start = start_};
    payload_ = Position();
    switch (tag_ & 7) {
      case BytesTag(0):
        ReadVarint();
        payload_ = Position();
        Skip(integer_);
        return true;
      case VarintTag(0):
        ReadVarint();
        return true;
      case Fixed32Tag(0):
        Skip(4);
        return true;
      case Fixed64Tag(0):
        Skip(8);
        return true;
      default:
        throw MalformedField{.start = start_};
    }
  }

  std::uint32_t tag() const { return tag_; }
  std::int64_t integer() const { return static_cast<std::int64_t>(integer_); }
  // For a number, its encoding: a packed run of one.
  std::string_view bytes() const { return {payload_, Position()}; }
  // The whole field, from its tag on.
  std::string_view encoded() const { return {start_, Position()}; }

 private:
  const char* Position() const { return message_.data() + stream_.CurrentPosition(); }
  std::uint64_t Remaining() const { return message_.size() - stream_.CurrentPosition(); }

  void ReadVarint() {
    const bool may_be_cut = Remaining() < 10;
    if (!stream_.ReadVarint64(&integer_)) {
      throw MalformedField{.start = start_, .missing_bytes = may_be_cut ? 1U : 0U};
    }
  }
  void Skip(std::uint64_t size) {
    if (size > Remaining() || !stream_.Skip(static_cast<int>(size))) {
      throw MalformedField{.start = start_, .missing_bytes = size - Remaining()};
    }
  }

  std::string_view message_;
  google::protobuf::io::CodedInputStream stream_;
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
  const int size = static_cast<int>(run.size());
  google::protobuf::io::CodedInputStream stream(reinterpret_cast<const std::uint8_t*>(run.data()),
                                                size);
  while (stream.CurrentPosition() < size) {
    std::uint64_t number = 0;
    if (!stream.ReadVarint64(&number)) throw MalformedField{.start = run.data()};
    numbers.push_back(static_cast<typename Container::value_type>(number));
  }
}

}  // namespace bbc::core
