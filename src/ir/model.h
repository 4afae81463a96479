#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/id.h"
#include "ir/dialect.h"
#include "ops/properties.h"
#include "ops/schema.h"
#include "types/contents.h"
#include "types/fact.h"
#include "types/form.h"

// A loaded model, by dense id. Views and spans point into its ModelStorage.
namespace bbc::core {

using ValueId = Id<struct ValueTag>;
using NodeId = Id<struct NodeTag>;
using GraphId = Id<struct GraphTag>;
using BodyId = Id<struct BodyTag>;
using OpId = Id<struct OpTag>;

struct MetadataEntry {
  std::string_view key;
  std::string_view value;
};
using Metadata = std::span<const MetadataEntry>;

// When a key repeats, the first entry counts.
std::optional<std::string_view> FindMetadata(Metadata metadata, std::string_view key);

struct DeclaredDim {
  std::optional<std::int64_t> size;  // As written, so it may be negative.
  std::string_view name;
};

// A type as the file states it. It is a claim, not a fact.
struct DeclaredType {
  Form form = Form::Unknown();  // Plain for a tensor and for an opaque type.
  ElementType element = ElementType::kUndefined;
  bool opaque = false;
  std::optional<std::span<const DeclaredDim>> shape;
  std::string_view denotation;
};

struct Tensor {
  std::string_view name;
  ElementType element = ElementType::kUndefined;
  std::span<const std::int64_t> dims;
  bool external = false;
  std::string_view encoded;  // Its TensorProto, or its SparseTensorProto.
  bool sparse = false;
  Metadata external_entries;    // As written.
  bool empty_raw_data = false;  // That field is there, although the data is in another.
  std::uint32_t copies = 1;     // Nodes whose attributes are the same bytes share them.
};

struct Attribute {
  std::string_view name;
  AttributeKind kind = AttributeKind::kUndefined;
  std::string_view reference;  // In a function: the attribute of the call that gives the value.
  // A single int, float or string is a list of one.
  std::span<const std::int64_t> ints;
  std::span<const float> floats;
  std::span<const std::string_view> strings;
  TensorId tensor;
  GraphId graph;
  const DeclaredType* type = nullptr;
  std::string_view encoded;  // Its AttributeProto.
};

const Attribute* FindAttribute(std::span<const Attribute> attributes, std::string_view name);

// What nodes of one kind have in common. There is one for each opset at which the op is used.
struct Op {
  std::string_view domain;  // Empty for the default domain, however the file spells it.
  std::string_view name;
  int opset = 0;               // The imported version of the domain; 0 without opsets.
  bool opset_too_new = false;  // Past the newest that bbc knows.
  // ONNX's, else ONNX Runtime's.
  std::shared_ptr<const Schema> schema;
  OpProperties properties;   // None without a schema.
  int arrives_in_opset = 0;  // Without a schema: the later opset that has the op, if any.
  BodyId callee;             // If it is a local function.

  bool Is(OpProperty property) const { return properties.Has(property); }
  bool standard() const { return schema != nullptr && schema->standard; }
};

struct Node {
  OpId op;
  GraphId graph;
  std::uint32_t index = 0;  // Position in the file's graph, before sorting.
  bool broken = false;      // The loader reported an error for it: it is not solved.
  std::string_view name;
  std::span<const ValueId> inputs;  // An omitted input or output is no id.
  std::span<const ValueId> outputs;
  std::span<const Attribute> attributes;
  Metadata metadata;
  std::string_view doc;
  std::string_view encoded;  // Its NodeProto.
};

enum class ValueKind : std::uint8_t {
  kInput,   // Of a graph, subgraph or function. With a `tensor`, that is only its default.
  kWeight,  // An initializer; before IR 4, also one that is listed as an input.
  kResult,
  kBroken,  // Undefined, or otherwise reported by the loader.
};

struct Value {
  std::string_view name;
  ValueKind kind = ValueKind::kBroken;
  GraphId graph;
  NodeId producer;
  TensorId tensor;
  // From the graph's inputs, else its outputs, else its value_info.
  const DeclaredType* declared = nullptr;
  // If `declared` has a shape that an artifact withholds: the type as it is written.
  const DeclaredType* written = nullptr;

  // What a runtime is told.
  const DeclaredType* published() const { return written != nullptr ? written : declared; }
};

// The main graph, a subgraph, or the nodes of a function.
struct Graph {
  std::string_view name;
  BodyId body;
  NodeId owner;                 // Of a subgraph: the node that holds it,
  std::string_view attribute;   // and in which attribute.
  std::vector<ValueId> inputs;  // Only those of kind kInput.
  std::vector<ValueId> outputs;
  std::vector<ValueId> weights;
  std::vector<ValueId> quantization_parameters;  // The scales and zero points of its annotations.
  // Producers first, counting what a node's subgraphs read. File order wherever that allows.
  std::vector<NodeId> nodes;
};

struct OpsetImport {
  std::string_view domain;  // As in Op.
  int version = 0;
};

// The main graph or a function, with all its subgraphs: a scope of value names.
struct Body {
  std::string_view name;  // Empty for the main graph.
  std::string_view domain;
  std::string_view overload;
  GraphId graph;
  IdRange<ValueId> values;
  IdRange<NodeId> nodes;
  std::span<const Attribute> attribute_defaults;
  Metadata metadata;
  std::vector<OpsetImport> imports;  // In file order. Of two of one domain, the last counts.
};

// What the graphs of `training_info`, which are not loaded, use of the model.
struct TrainingUses {
  std::vector<ValueId> values;
  std::vector<BodyId> functions;
};

// Keeps a model's bytes alive, and reads tensors from them.
class ModelStorage {
 public:
  virtual ~ModelStorage() = default;
  // All elements of an integer, bool or float tensor of at most kMaxKnownElements, inline or
  // external. Nothing for any other tensor.
  virtual std::optional<std::vector<Element>> Read(const Tensor& tensor) const = 0;
  // What keeps a tensor of any size from being converted to `type`, such as "300" or "strings".
  virtual std::optional<std::string> FirstMisfit(const Tensor& tensor, ElementType type) const = 0;
  // Whether it is external data, or a rewrite made it from such.
  virtual bool IsOutside(const Tensor& tensor) const = 0;
};

// Calls form no cycle and stay within kMaxCallDepth: the loader marks a node that would as broken.
struct Model {
  std::string file;  // As the user named it, for diagnostics.
  std::int64_t ir_version = 0;
  Metadata metadata;
  Conventions conventions;
  BodyId main;                    // None in a model that has only functions.
  IdVector<BodyId, Body> bodies;  // Functions are in file order.
  IdVector<GraphId, Graph> graphs;
  IdVector<NodeId, Node> nodes;
  IdVector<ValueId, Value> values;
  IdVector<TensorId, Tensor> tensors;
  IdVector<OpId, Op> ops;
  TrainingUses training;
  std::unique_ptr<ModelStorage> storage;

  const Op& OpOf(NodeId node) const { return ops[nodes[node].op]; }
  BodyId BodyOf(NodeId node) const { return graphs[nodes[node].graph].body; }
  const Graph& GraphOf(BodyId body) const { return graphs[bodies[body].graph]; }
  bool IsMainInput(ValueId value) const {
    return main && values[value].kind == ValueKind::kInput &&
           values[value].graph == bodies[main].graph;
  }
};

}  // namespace bbc::core
