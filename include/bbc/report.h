#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bbc/diagnostic.h"
#include "bbc/export.h"
#include "bbc/inspection.h"
#include "bbc/observer.h"
#include "bbc/result.h"

// What the CLI prints, as strings. Names from a model are escaped in every format. A function that
// is asked for a format that it lacks gives plain text, and one that runs out of memory gives
// nothing.
namespace bbc {

enum class Format : std::uint8_t { kText, kColourText, kJson, kSarif, kGithub, kMermaid };

// A kind of diagnostic.
struct CatalogueEntry {
  std::string_view name;
  Level level = Level::kError;
  std::string_view summary;
  std::string_view explanation;
};

// What an inspection shows beyond its summary.
struct InspectOptions {
  bool values = false;
  bool cost = false;  // JSON always has it.
};

// Sorted by name.
BBC_API std::vector<CatalogueEntry> Catalogue();
// One remark of each name, without place or arguments.
BBC_API std::vector<Remark> RemarkVocabulary();

// Every format but Mermaid.
BBC_API std::string Render(std::span<const Diagnostic> diagnostics, Format format = Format::kText);
// One line of text or JSON.
BBC_API std::string Render(const Remark& remark, Format format = Format::kText);
// Text, JSON or Mermaid.
BBC_API std::string Render(std::span<const ChainLink> chain, Format format = Format::kText);
// Text or JSON. As text, a single entry is explained and several are listed.
BBC_API std::string Render(std::span<const CatalogueEntry> entries, Format format = Format::kText);
// Text, or JSON that also holds the diagnostics.
BBC_API std::string RenderInspection(const Result& result, Format format = Format::kText,
                                     const InspectOptions& options = {});
// Text or JSON: those parts of an inspection.
BBC_API std::string Render(const Cost& cost, Format format = Format::kText);
BBC_API std::string Render(const ArenaPlan& plan, Format format = Format::kText);
// The three shape flags of TensorRT's trtexec, on one line for a shell. Empty with no inputs.
BBC_API std::string RenderForTrtexec(const ShapeProfile& profile);

// An SVG picture of a plan of this model. Empty if the plan is not ok.
BBC_API std::string RenderPlot(const TypedModel& model, const ArenaPlan& plan);
// Writes that picture, and gives the errors. It replaces only another SVG file, and writes through
// no link.
BBC_API std::vector<Diagnostic> WritePlot(const TypedModel& model, const ArenaPlan& plan,
                                          const std::filesystem::path& path);

// One line that neither a terminal nor a CI log acts on.
BBC_API std::string Escape(std::string_view text);
// "did you mean `x`?" if a candidate is close to `name`, else a list to choose from.
BBC_API std::string Suggest(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace bbc
