#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace bbc::core {

// Large nodes and weights are not copied into a rebuilt model. A stub of a few bytes stands in the
// place of each: the loader reads through it, and the emitter writes what it stands for.
class Loans {
 public:
  // Gives the stub of a message that outlives this.
  std::string Lend(std::string_view message);
  // The number of the loan, if `message` is a stub.
  std::optional<std::size_t> NumberOf(std::string_view message) const;
  // What a stub stands for, and any other message as it is.
  std::string_view Resolve(std::string_view message) const {
    const std::optional<std::size_t> number = NumberOf(message);
    return number ? lent_[*number] : message;
  }
  std::string_view operator[](std::size_t number) const { return lent_[number]; }

  // Holds a message that a rewrite computed. A weight that is `outside` was made from external
  // data, and is written as such.
  std::string_view Keep(std::string message, bool outside);
  bool IsOutside(std::string_view message) const { return outside_.contains(message.data()); }
  // For a model that may borrow what `earlier` keeps.
  void Inherit(const Loans& earlier) { outside_ = earlier.outside_; }

 private:
  std::vector<std::string_view> lent_;
  std::deque<std::string> kept_;
  absl::flat_hash_set<const char*> outside_;
};

}  // namespace bbc::core
