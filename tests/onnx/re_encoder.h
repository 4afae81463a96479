#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/unknown_field_set.h"

namespace bbc::testing {

// Writes a message again in a way that protobuf reads as the same, but for unknown fields. It knows
// the messages from their descriptors, and shares no code with the loader.
class ReEncoder {
 public:
  // Each liberty is taken at one in `rarity` chances.
  ReEncoder(unsigned seed, int rarity, bool splits)
      : random_(seed), rarity_(rarity), splits_(splits) {}

  std::string Encode(const google::protobuf::Descriptor& type, std::string_view bytes) {
    return Joined(EncodeFields(type, bytes));
  }

 private:
  using Field = google::protobuf::FieldDescriptor;
  using Raw = google::protobuf::UnknownField;
  using Fields = std::vector<std::string>;
  enum Wire : std::uint8_t { kVarint, kFixed64, kBytes, kGroup, kGroupEnd, kFixed32 };

  std::size_t Below(std::size_t end) { return random_() % end; }
  bool Sometimes() { return Below(rarity_) == 0; }

  static std::string Joined(const Fields& fields, std::size_t first = 0, std::size_t end = -1) {
    std::string out;
    for (std::size_t i = first; i < std::min(end, fields.size()); ++i) out += fields[i];
    return out;
  }

  std::string Varint(std::uint64_t number, std::size_t longest = 10) {
    const std::size_t least = Sometimes() ? 1 + Below(longest) : 1;
    std::string out;
    for (; number != 0 || out.size() < least; number >>= 7) {
      out += static_cast<char>((number & 0x7f) | 0x80);
    }
    out.back() &= 0x7f;
    return out;
  }
  std::string Tag(int number, Wire wire) { return Varint((number * 8) + wire, 5); }
  std::string Bytes(int number, const std::string& payload) {
    std::string out = Tag(number, kBytes);
    return out + Varint(payload.size(), 5) + payload;
  }
  // What a reader that missed the group's start would take for known fields.
  std::string Group(int number) {
    std::string out = Tag(number, kGroup);
    out += Bytes(1, "decoy");
    if (Below(3) == 0) out += Group(2);
    return out + Tag(number, kGroupEnd);
  }

  static Wire WireOf(const Field& field) {
    if (field.type() == Field::TYPE_FLOAT) return kFixed32;
    if (field.type() == Field::TYPE_DOUBLE) return kFixed64;
    return field.cpp_type() == Field::CPPTYPE_STRING || field.message_type() != nullptr ? kBytes
                                                                                        : kVarint;
  }

  std::string Any(int number, Wire wire) {
    if (wire == kGroup) return Group(number);
    if (wire == kBytes) return Bytes(number, "\x03\x04");
    const std::string tag = Tag(number, wire);
    return tag + (wire == kVarint ? Varint(Below(2)) : std::string(wire == kFixed32 ? 4 : 8, 'x'));
  }

  // A field that the message does not have, or one of its own with another wire type.
  std::string Unknown(const google::protobuf::Descriptor& type) {
    const Field& field = *type.field(static_cast<int>(Below(type.field_count())));
    const Wire wire = std::vector{kVarint, kFixed64, kBytes, kGroup, kFixed32}[Below(5)];
    const bool is_known = wire == WireOf(field) || (wire == kBytes && field.is_repeated());
    if (field.enum_type() != nullptr) return Tag(field.number(), kVarint) + Varint(77);
    return Any(is_known ? 1000 : field.number(), wire);
  }

  std::string Number(const Field& field, std::uint64_t number) {
    const bool is_narrow = field.type() == Field::TYPE_INT32 || field.enum_type() != nullptr;
    return Varint(is_narrow && Sometimes() ? number ^ (std::uint64_t{5} << 32) : number);
  }

  Fields Entries(const Field& field, const Raw& raw) {
    if (raw.type() == Raw::TYPE_VARINT) return {Number(field, raw.varint())};
    if (raw.type() != Raw::TYPE_LENGTH_DELIMITED) {
      const bool narrow = raw.type() == Raw::TYPE_FIXED32;
      const std::uint64_t bits = narrow ? raw.fixed32() : raw.fixed64();
      return {std::string(reinterpret_cast<const char*>(&bits), narrow ? 4 : 8)};
    }
    Fields entries;
    for (std::string_view run = raw.length_delimited(); !run.empty();) {
      std::size_t size = WireOf(field) == kFixed32 ? 4 : 8;
      if (WireOf(field) == kVarint) {
        for (size = 1; (run[size - 1] & 0x80) != 0;) ++size;
      }
      entries.emplace_back(run.substr(0, size));
      run.remove_prefix(size);
    }
    return entries;
  }

  void AddNumbers(const Field& field, const Fields& entries, Fields& out) {
    for (std::size_t at = 0; at < entries.size();) {
      if (field.is_repeated() && Below(2) == 0) {
        const std::size_t end = at + Below(entries.size() - at + 1);
        out.push_back(Bytes(field.number(), Joined(entries, std::exchange(at, end), end)));
      } else {
        out.push_back(Tag(field.number(), WireOf(field)) + entries[at++]);
      }
    }
  }

  void AddMessage(const Field& field, std::string_view bytes, Fields& out) {
    const Fields inner = EncodeFields(*field.message_type(), bytes);
    std::size_t cut = 0;
    if (splits_ && !field.is_repeated() && Sometimes()) {
      cut = Below(inner.size() + 1);
      out.push_back(Bytes(field.number(), Joined(inner, 0, cut)));
    }
    out.push_back(Bytes(field.number(), Joined(inner, cut)));
  }

  // A later value replaces it, or a later member of its `oneof`.
  void AddOverridden(const Field& field, Fields& out) {
    const auto* choice = field.real_containing_oneof();
    const Field& other =
        choice == nullptr ? field : *choice->field(static_cast<int>(Below(choice->field_count())));
    if (other.message_type() == nullptr) {
      out.push_back(Any(other.number(), WireOf(other)));
    } else if (&other != &field) {
      out.push_back(Bytes(other.number(), ""));
    }
  }

  Fields EncodeFields(const google::protobuf::Descriptor& type, std::string_view bytes) {
    google::protobuf::UnknownFieldSet raws;
    if (!raws.ParseFromString(bytes)) return {};
    // Entries of one field keep their order, and different fields mingle.
    std::vector<Fields> queues;
    for (int i = 0; i < raws.field_count(); ++i) {
      const Raw& raw = raws.field(i);
      const Field& field = *type.FindFieldByNumber(raw.number());
      if (i == 0 || raws.field(i - 1).number() != raw.number()) queues.emplace_back();
      Fields& queue = queues.back();
      if (!field.is_repeated() && Sometimes()) AddOverridden(field, queue);
      if (field.message_type() != nullptr) {
        AddMessage(field, raw.length_delimited(), queue);
      } else if (WireOf(field) == kBytes) {
        queue.push_back(Bytes(field.number(), std::string(raw.length_delimited())));
      } else {
        AddNumbers(field, Entries(field, raw), queue);
      }
    }
    Fields out;
    while (!queues.empty()) {
      const auto queue = queues.begin() + static_cast<int>(Sometimes() ? Below(queues.size()) : 0);
      out.push_back(queue->front());
      queue->erase(queue->begin());
      if (queue->empty()) queues.erase(queue);
      if (Sometimes()) out.push_back(Unknown(type));
    }
    return out;
  }

  std::mt19937 random_;
  int rarity_;
  bool splits_;
};

}  // namespace bbc::testing
