#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "google/protobuf/io/coded_stream.h"

namespace bbc::core {

inline void PutVarint(std::string& out, std::uint64_t number) {
  if (number < 0x80) return out.push_back(static_cast<char>(number));
  std::uint8_t bytes[10];  // NOLINT(*-avoid-c-arrays): protobuf writes through a pointer.
  const std::uint8_t* end =
      google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(number, bytes);
  out.append(reinterpret_cast<const char*>(bytes), end - bytes);
}

// Also the head of a field of bytes, where `number` is its length.
inline void PutInteger(std::string& out, std::uint32_t tag, std::uint64_t number) {
  PutVarint(out, tag);
  PutVarint(out, number);
}

inline void PutBytes(std::string& out, std::uint32_t tag, std::string_view payload) {
  PutInteger(out, tag, payload.size());
  out += payload;
}

inline std::size_t BytesFieldSize(std::uint32_t tag, std::string_view payload) {
  using google::protobuf::io::CodedOutputStream;
  return CodedOutputStream::VarintSize32(tag) + CodedOutputStream::VarintSize64(payload.size()) +
         payload.size();
}

inline std::string BytesField(std::uint32_t tag, std::string_view payload) {
  std::string field;
  PutBytes(field, tag, payload);
  return field;
}

}  // namespace bbc::core
