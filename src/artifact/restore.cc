#include "artifact/restore.h"

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "artifact/declared_ranks.h"
#include "artifact/size_tensors.h"
#include "fmt/format.h"
#include "ir/value_index.h"

namespace bbc::core {
namespace {

class SolutionRestorer {
 public:
  SolutionRestorer(const Model& model, const Lattice& lattice, Findings& findings)
      : model_(model), lattice_(lattice), tensor_(lattice.Find("tensor")), findings_(findings) {}

  Solution Run(const ArtifactRecord& record) && {
    for (const ArtifactRecord::InputDim& dim : record.input_dims) AddInputDim(dim);
    for (const ArtifactRecord::DataDim& dim : record.data_dims) AddDataDim(dim);
    for (const ArtifactRecord::InputDim& dim : record.input_dims) {
      if (dim.fixed) AddGoneDim(solution_, dim.name, *dim.fixed);
    }
    solution_.requirements = Conditions(record.requirements);
    solution_.assumptions = Conditions(record.assumptions);
    for (const ArtifactRecord::ElementRange& range : record.element_ranges) AddElementRange(range);
    solution_.values.Reserve(model_.values.size());
    for (const Value& value : model_.values) solution_.values.Add(Restored(value));
    RestoreSizeTensors(record.size_tensors, model_, solution_);
    return std::move(solution_);
  }

 private:
  DimEnv& env() const { return *solution_.env; }

  void AddInputDim(const ArtifactRecord::InputDim& dim) {
    const ValueId input = names_.Find(model_, dim.input, "");
    if (input) {
      solution_.input_dims.push_back(
          {.declared_name = dim.declared_name,
           .name = dim.name,
           .dim = dim.fixed ? Dim(*dim.fixed) : env().NewSymbol({.name = dim.name}),
           .input = input,
           .axis = dim.axis});
    } else if (!dim.fixed) {
      ReportDamagedRecord(model_, fmt::format("the model has no input `{}`", dim.input), findings_);
    }
  }

  void AddDataDim(const ArtifactRecord::DataDim& dim) {
    env().NewSymbol({.name = dim.name,
                     .stage = DimStage::kData,
                     .min = env().ParseDim(dim.min).value_or(0),
                     .max = env().ParseDim(dim.max).value_or(Dim())});
  }

  void AddElementRange(const ArtifactRecord::ElementRange& range) {
    const ValueId input = names_.Find(model_, range.input, "");
    const std::optional<Dim> min = env().ParseDim(range.min);
    const std::optional<Dim> max = env().ParseDim(range.max);
    if (input && min && max) {
      solution_.element_ranges.push_back({input, *min, *max, NodeAt(range.origin)});
    } else {
      ReportDamagedRecord(model_, fmt::format("the range of `{}` cannot be read", range.input),
                          findings_);
    }
  }

  NodeId NodeAt(const ArtifactRecord::Origin& origin) {
    const ValueId output = names_.Find(model_, origin.output, origin.function);
    return output ? model_.values[output].producer : NodeId();
  }

  std::vector<SizeCondition> Conditions(std::span<const ArtifactRecord::Condition> recorded) {
    std::vector<SizeCondition> conditions;
    for (const auto& [text, origin] : recorded) {
      if (const std::optional<Cond> condition = env().ParseCond(text)) {
        conditions.push_back({*condition, NodeAt(origin)});
      } else {
        ReportDamagedRecord(model_, fmt::format("`{}` is no condition", text), findings_);
      }
    }
    return conditions;
  }

  SolvedValue Restored(const Value& value) {
    if (value.declared != nullptr) {
      const auto [entry, added] = declarations_.try_emplace(value.declared);
      if (added) entry->second = Restored(*value.declared);
      return entry->second;
    }
    if (!value.tensor) return {.fact = solution_.facts->unknown()};
    const Tensor& tensor = model_.tensors[value.tensor];
    return {.type = TensorType(tensor.element),
            .fact = solution_.facts->Intern({.shape = Shape::Of(tensor.dims)})};
  }

  SolvedValue Restored(const DeclaredType& declared) {
    Fact fact{.form = declared.form};
    if (declared.shape) {
      Dims dims;
      for (const DeclaredDim& dim : *declared.shape) dims.push_back(Restored(dim));
      fact.shape = std::move(dims);
    }
    return {.type = RestoredType(declared), .fact = solution_.facts->Intern(std::move(fact))};
  }

  // An abstract type has no denotation to overwrite the model's with, so one counts only if the
  // structural type agrees.
  TypeId RestoredType(const DeclaredType& declared) const {
    const bool is_tensor = declared.form.known() && !declared.opaque;
    const TypeId denoted = lattice_.FindByDenotation(declared.denotation);
    if (denoted && lattice_.IsSubtype(denoted, tensor_) == is_tensor) return denoted;
    if (!is_tensor) return kAnyType;
    return declared.element == ElementType::kUndefined ? tensor_ : TensorType(declared.element);
  }

  // A formula over a size that bbc could not derive does not parse, and so is unknown.
  Dim Restored(const DeclaredDim& dim) {
    if (dim.size) return *dim.size;
    const auto [entry, added] = formulas_.try_emplace(dim.name);
    if (added) entry->second = env().ParseDim(dim.name).value_or(Dim());
    return entry->second;
  }

  const Model& model_;
  const Lattice& lattice_;
  TypeId tensor_;
  Findings& findings_;
  ValueIndex names_;
  absl::flat_hash_map<std::string_view, Dim> formulas_;
  absl::flat_hash_map<const DeclaredType*, SolvedValue> declarations_;
  Solution solution_;
};

}  // namespace

void RestoreDeclarations(const ArtifactRecord& record, Model& model, DeclarationStorage& storage,
                         Findings& findings) {
  ForgetDeclaredRanks(record.declared_ranks, model, storage.types);
  if (record.format >= kFirstFormatThatWithholds) {
    RevealWithheldShapes(model, storage, findings);
  }
}

Solution RestoreSolution(const Model& model, const Lattice& lattice, const ArtifactRecord& record,
                         Findings& findings) {
  return SolutionRestorer(model, lattice, findings).Run(record);
}

}  // namespace bbc::core
