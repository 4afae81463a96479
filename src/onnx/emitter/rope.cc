#include "onnx/emitter/rope.h"

#include <algorithm>
#include <iterator>

#include "onnx/format/field_writer.h"

namespace bbc::core {

void Rope::Borrow(std::string_view bytes) {
  Piece& last = pieces_.back();
  if (last.written.empty() && last.borrowed.end() == bytes.begin()) {
    last.borrowed = {last.borrowed.data(), last.borrowed.size() + bytes.size()};
  } else {
    pieces_.push_back({.borrowed = bytes});
  }
}

void Rope::Nest(std::uint32_t tag, Rope message) {
  PutInteger(tail(), tag, message.Size());
  std::ranges::move(message.pieces_, std::back_inserter(pieces_));
}

std::uint64_t Rope::Size() const {
  std::uint64_t size = 0;
  for (const Piece& piece : pieces_) size += piece.borrowed.size() + piece.written.size();
  return size;
}

}  // namespace bbc::core
