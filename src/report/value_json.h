#pragma once

#include "bbc/types.h"
#include "report/json_writer.h"

namespace bbc::core {

// The members that give a value's name, type and shape.
void WriteValueMembers(JsonWriter& json, const bbc::Value& value);

}  // namespace bbc::core
