#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/bindings.h"
#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/observer.h"
#include "bbc/result.h"
#include "bbc/rule.h"

namespace bbc {

namespace core {
struct CompilerOptions;
struct CompilerState;
}  // namespace core

using Observers = std::vector<std::shared_ptr<Observer>>;

// Runs after the fixed passes, if they found no error, and returns diagnostics of its own.
using ExtraStage = std::function<std::vector<Diagnostic>(const Result& result)>;

// Immutable, cheap to copy, and usable from many threads at once. It never prints or throws: a
// callback that throws and a lack of memory become diagnostics.
class BBC_API Compiler {
 public:
  explicit Compiler(const Bindings& bindings = Bindings());

  // What is wrong with the bindings themselves. Every Result repeats it; if there is an error
  // here, no model is read.
  bool ok() const;
  const std::vector<Diagnostic>& diagnostics() const;

  // `observers` watch this one compilation, after those of the builder.
  Result Compile(const std::filesystem::path& path, const Observers& observers = {}) const;
  // `name` stands for the path: in diagnostics, to find external weights, and, if it ends in
  // .onnxtxt, to say that the bytes are ONNX text.
  Result CompileBytes(std::string bytes, const std::filesystem::path& name = "model.onnx",
                      const Observers& observers = {}) const;
  // The same without a copy. The bytes must stay as they are while the result, or anything made
  // from it, exists.
  Result CompileView(std::string_view bytes, const std::filesystem::path& name = "model.onnx",
                     const Observers& observers = {}) const;
  // Takes an onnx::ModelProto. The program's own protobuf serialises it, so that need not be the
  // one that bbc was built with.
  template <typename ModelProto>
    requires requires(const ModelProto& model) { model.ir_version(); }
  Result Compile(const ModelProto& model, const std::filesystem::path& name = "model.onnx",
                 const Observers& observers = {}) const {
    return CompileSerialised(
        model.ByteSizeLong(), [&] { return model.SerializeAsString(); }, name, observers);
  }

 private:
  friend class CompilerBuilder;
  explicit Compiler(std::shared_ptr<const core::CompilerState> state);
  Result CompileSerialised(std::size_t size, const std::function<std::string()>& serialise,
                           const std::filesystem::path& name, const Observers& observers) const;
  template <typename Load>
  Result Run(const Load& load, const Observers& observers) const;

  std::shared_ptr<const core::CompilerState> state_;
};

// Rules apply in the order given, on top of the built-in ones and those of the bindings. The
// default domain is "".
class BBC_API CompilerBuilder {
 public:
  CompilerBuilder& SetBindings(const Bindings& bindings);
  // Lets slot outputs and denoted values end at abstract types.
  CompilerBuilder& SetPermissive(bool permissive);
  // Rewrites a model that has no error into a smaller one with the same results. The Result, the
  // artifact and the checks of the target are then of that one.
  CompilerBuilder& SetSimplify(bool simplify);

  // Reads a model's file into memory in place of mapping it, so that the file may be rewritten
  // while its result is in use. External weights stay in their files.
  CompilerBuilder& SetCopyFiles(bool copy);

  // If the op has a rule already, `rule` gets only the nodes that it refuses.
  CompilerBuilder& AddRule(std::string_view domain, std::string_view op, Rule rule);
  CompilerBuilder& ReplaceRule(std::string_view domain, std::string_view op, Rule rule);
  CompilerBuilder& WrapRule(std::string_view domain, std::string_view op, RuleWrapper wrapper);
  // The op's first output is its first input.
  CompilerBuilder& MarkValuePreserving(std::string_view domain, std::string_view op);

  // Both are called on every thread that compiles.
  CompilerBuilder& AddObserver(std::shared_ptr<Observer> observer);
  CompilerBuilder& AddStage(std::string_view name, ExtraStage stage);

  Compiler Build() const;

 private:
  template <typename Change>
  CompilerBuilder& Edit(const Change& change);

  std::shared_ptr<core::CompilerOptions> state_;  // Copied before a change if it is shared.
  bool out_of_memory_ = false;
};

}  // namespace bbc
