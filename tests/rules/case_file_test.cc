// A .cases file holds models in ONNX text. Each starts with a line `=== its name`, and says what
// it expects in comments:
//
//   # type: y f32[B, P + S]     a value's type and shape
//   # elements: y [B, 3]        its known contents
//   # range: ids -100..99       the elements that an input may hold, or `none`
//   # requires: S <= 136        all requirements must be listed, and so must all
//   # assumes: B >= 1           assumptions and
//   # error: shape-mismatch     errors and
//   # warning: unused-input     warnings
//   # says: some words          part of a message, excerpt, note or help
//
// `# opset: 11`, `# dim: S=1..512` and `# spec: {...}` set up the run. The header may be left out.

#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "bbc/compiler.h"
#include "check/data/element_ranges.h"
#include "driver/api/model_state.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "gmock/gmock.h"

namespace bbc::core {
namespace {

constexpr auto kDirectives =
    std::to_array<std::string_view>({"range", "type", "elements", "requires", "assumes", "error",
                                     "warning", "says", "opset", "dim", "spec"});

struct Case {
  std::string name;
  std::string place;
  std::string model;
  std::map<std::string, std::vector<std::string>> directives;

  std::vector<std::string> All(const std::string& directive) const;
};

std::vector<std::string> Case::All(const std::string& directive) const {
  const auto found = directives.find(directive);
  return found == directives.end() ? std::vector<std::string>() : found->second;
}

std::vector<Case> ReadCases(const std::filesystem::path& file) {
  std::vector<Case> cases;
  std::ifstream stream(file);
  int number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    if (line.starts_with("=== ")) {
      cases.push_back({line.substr(4), fmt::format("{}:{}", file.filename().string(), number)});
    } else if (!cases.empty()) {
      const std::vector<std::string> parts = absl::StrSplit(line, "# ");
      cases.back().model += parts[0] + "\n";
      for (std::size_t i = 1; i < parts.size(); ++i) {
        const std::pair<std::string, std::string> directive =
            absl::StrSplit(absl::StripAsciiWhitespace(parts[i]), absl::MaxSplits(": ", 1));
        EXPECT_THAT(kDirectives, ::testing::Contains(directive.first)) << file << ":" << number;
        cases.back().directives[directive.first].push_back(directive.second);
      }
    }
  }
  return cases;
}

using ::testing::HasSubstr;
using ::testing::UnorderedElementsAreArray;

bool HasHeader(const Case& test) {
  return absl::StripLeadingAsciiWhitespace(test.model).starts_with('<');
}

std::string WithHeader(const Case& test) {
  if (HasHeader(test)) return test.model;
  const std::vector<std::string> opset = test.All("opset");
  return fmt::format(
      R"(<ir_version: 10, opset_import: ["": {}, "com.microsoft": 1, "ai.onnx.ml": 3, "local": 1]>{})",
      opset.empty() ? "23" : opset[0], test.model);
}

Bindings BindingsOf(const Case& test) {
  const std::vector<std::string> text = test.All("spec");
  Bindings bindings = text.empty() ? Bindings() : Bindings::FromJson(text[0]);
  if (!HasHeader(test)) bindings.SetLevel("unused-import", Level::kOff);
  for (const std::string& dim : test.All("dim")) {
    const std::size_t equals = dim.rfind('=');
    bindings.SetDim(dim.substr(0, equals), dim.substr(equals + 1));
  }
  return bindings;
}

std::string ElementText(const Element& element) {
  if (const Ratio* ratio = std::get_if<Ratio>(&element)) {
    return ratio->denominator == 1 ? ToString(ratio->numerator)
                                   : fmt::format("({})/({})", ratio->numerator, ratio->denominator);
  }
  if (const Cond* truth = std::get_if<Cond>(&element)) {
    if (truth->is_true() || truth->is_false()) return fmt::format("{}", truth->is_true());
    return ToString(*truth);
  }
  const Dim* dim = std::get_if<Dim>(&element);
  return dim != nullptr ? ToString(*dim) : fmt::format("{}", std::get<double>(element));
}

void ExpectOfValues(const Case& test, const std::string& directive, const Model& model,
                    absl::FunctionRef<std::string(ValueId)> describe) {
  for (const std::string& claim : test.All(directive)) {
    const std::string name = claim.substr(0, claim.find(' '));
    std::string found = "no such value";
    for (const ValueId value : model.values.ids()) {
      if (model.values[value].name != name) continue;
      found = name + " " + describe(value);
      break;
    }
    EXPECT_EQ(found, claim);
  }
}

void ExpectSolution(const Case& test, const Compilation& compilation) {
  const Solution& solution = compilation.solution;
  ExpectOfValues(test, "type", compilation.model, [&](ValueId value) {
    return DescribeValue(compilation.lattice, solution, value);
  });
  ExpectOfValues(test, "elements", compilation.model, [&](ValueId value) {
    std::vector<std::string> elements;
    for (const Element& element : solution.values[value].fact->contents.elements) {
      elements.push_back(ElementText(element));
    }
    return fmt::format("[{}]", fmt::join(elements, ", "));
  });
  ExpectOfValues(test, "range", compilation.model, [&](ValueId value) {
    const ElementRange* range = FindElementRange(solution, value);
    return range == nullptr ? "none" : fmt::format("{}..{}", range->min, range->max);
  });
  if (!test.All("error").empty()) return;
  for (const auto& [directive, conditions] : {std::pair("requires", &solution.requirements),
                                              std::pair("assumes", &solution.assumptions)}) {
    std::vector<std::string> found;
    for (const SizeCondition& each : *conditions) found.push_back(ToString(each.condition));
    EXPECT_THAT(found, UnorderedElementsAreArray(test.All(directive))) << directive;
  }
}

void ExpectDiagnostics(const Case& test, const Result& result) {
  std::map<Level, std::set<std::string>> names;
  std::string said;
  for (const Diagnostic& each : result.diagnostics()) {
    names[each.level].insert(each.name);
    said += fmt::format("{}: {} | {} | {} | {}\n", each.name, each.message, each.excerpt,
                        fmt::join(each.notes, " | "), each.help);
    EXPECT_NE(each.help, "") << each.name;
  }
  for (const auto& [directive, level] :
       {std::pair("error", Level::kError), std::pair("warning", Level::kWarning)}) {
    const std::vector<std::string> listed = test.All(directive);
    EXPECT_EQ(names[level], std::set(listed.begin(), listed.end())) << said;
  }
  for (const std::string& words : test.All("says")) EXPECT_THAT(said, HasSubstr(words));
}

void RunCase(const Case& test) {
  SCOPED_TRACE(test.place + " " + test.name);
  const Result result = Compiler(BindingsOf(test)).CompileBytes(WithHeader(test), "case.onnxtxt");
  if (const auto& compilation = ModelState::Of(result)->compilation) {
    ExpectSolution(test, *compilation);
  } else {
    EXPECT_THAT(test.All("type"), ::testing::IsEmpty()) << "the model was not solved";
  }
  ExpectDiagnostics(test, result);
}

std::vector<std::string> CaseFiles() {
  const std::filesystem::path root = BBC_SOURCE_DIR "/tests";
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() != ".cases") continue;
    files.insert(entry.path().lexically_relative(root).replace_extension().string());
  }
  return {files.begin(), files.end()};
}

class CaseFile : public ::testing::TestWithParam<std::string> {};

TEST_P(CaseFile, Holds) {
  const std::vector<Case> cases = ReadCases(BBC_SOURCE_DIR "/tests/" + GetParam() + ".cases");
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) RunCase(test);
}

INSTANTIATE_TEST_SUITE_P(All, CaseFile, ::testing::ValuesIn(CaseFiles()), [](const auto& file) {
  std::string name = file.param;
  std::ranges::replace_if(name, [](char each) { return !absl::ascii_isalnum(each); }, '_');
  return name;
});

}  // namespace
}  // namespace bbc::core
