#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bbc::core {

// An encoded message, in pieces, so that what is unchanged stays where it is in the model's file.
// Pieces meet between fields, or between a field's head and its payload.
class Rope {
 public:
  struct Piece {
    std::string_view borrowed;
    std::string written;  // Follows `borrowed`.
  };

  // `bytes` must outlive the rope.
  void Borrow(std::string_view bytes);
  // To append to.
  std::string& tail() { return pieces_.back().written; }
  void Nest(std::uint32_t tag, Rope message);

  std::uint64_t Size() const;
  const std::vector<Piece>& pieces() const { return pieces_; }

 private:
  std::vector<Piece> pieces_ = std::vector<Piece>(1);
};

}  // namespace bbc::core
