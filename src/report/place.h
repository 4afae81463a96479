#pragma once

#include <string>

#include "bbc/diagnostic.h"

namespace bbc::core {

// None of these texts is escaped yet.

// "model.onnx, node `add_1`" or "spec.json:3:14".
std::string DescribePlace(const Place& place);
// "Block `call` > then_branch of If `gate`"
std::string DescribePath(const Place& place);
// "function `f`, node `add_1`, inside then_branch of If `gate`"
std::string DescribeInModel(const Place& place);
// "model.py:12  x = x + y  (module `encoder`)"
std::string DescribeSource(const ExportedFrom& from);

// The file's name from the working folder, if it lies within it: how CI services name files.
std::string WorkspacePath(const std::string& file);

}  // namespace bbc::core
