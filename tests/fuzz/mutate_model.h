#pragma once

#include <random>

#include "google/protobuf/message.h"

namespace bbc::fuzz {

// Changes, repeats or drops one field somewhere in the message. Changing bytes alone seldom gets
// past the lengths that enclose them.
void MutateField(google::protobuf::Message& message, std::mt19937& random);

}  // namespace bbc::fuzz
