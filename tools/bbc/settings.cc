#include "settings.h"

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fmt/format.h"

namespace bbc::cli {
namespace {

// At the last "=", since a dim's name may be any text. The second part is empty without one.
std::pair<std::string_view, std::string_view> SplitAssignment(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) return {text, ""};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// A mistake in a flag is wrong usage, where the same one in a spec is an error of the bindings.
void RefuseMistakes(const Bindings& of_flag) {
  const std::vector<Diagnostic>& mistakes = of_flag.diagnostics();
  if (!mistakes.empty()) throw UsageError(mistakes.front().message, mistakes.front().help);
}

// What earlier flags gave each dim.
using DimFlags = std::map<std::string_view, std::string_view>;

// A formula and a range for one dim both hold. Otherwise the later flag wins.
std::string JoinedSizes(std::string_view earlier, std::string_view later) {
  for (const auto& [formula, range] : {std::pair(earlier, later), {later, earlier}}) {
    std::string both = fmt::format("{} in {}", formula, range);
    if (Bindings().SetDim("", both).diagnostics().empty()) return both;
  }
  return std::string(later);
}

void BindDimFlag(std::string_view flag, DimFlags& earlier, Bindings& bindings) {
  const auto [name, sizes] = SplitAssignment(flag);
  if (name.empty() || sizes.empty()) {
    throw UsageError(fmt::format("`--dim {}` is not a name with a size", flag),
                     "write `--dim batch=8` or `--dim sequence=1..512`");
  }
  if (name.find(',') != std::string_view::npos && name.find('=') != std::string_view::npos) {
    throw UsageError(fmt::format("`--dim {}` holds more than one dim", flag),
                     "give each its own --dim");
  }
  RefuseMistakes(Bindings().SetDim(name, sizes));
  bindings.SetDim(name, JoinedSizes(std::exchange(earlier[name], sizes), sizes));
}

void BindLevelFlag(std::string_view flag, Bindings& bindings) {
  const auto [name, word] = SplitAssignment(flag);
  if (word != "off" && word != "warn" && word != "error") {
    throw UsageError(fmt::format("`--level {}` does not end in a level", flag),
                     "write `--level RULE=off`, `RULE=warn` or `RULE=error`");
  }
  const Level unless_off = word == "warn" ? Level::kWarning : Level::kError;
  bindings.SetLevel(FindRule(name).name, word == "off" ? Level::kOff : unless_off);
}

void BindFeedFlag(std::string_view flag, Bindings& bindings) {
  const auto [name, type] = SplitAssignment(flag);
  if (name.empty() || type.empty()) {
    throw UsageError(fmt::format("`--feed {}` is not a name with a type", flag),
                     "write `--feed 'images=f32[1, 3, 64, 64]'`");
  }
  RefuseMistakes(Bindings().AddFeed(name, type));
  bindings.AddFeed(name, type);
}

void BindFlags(const Arguments& arguments, Bindings& bindings) {
  if (arguments.target) {
    RefuseMistakes(Bindings().SetRuntime(*arguments.target));
    bindings.SetRuntime(*arguments.target);
  }
  DimFlags dims;
  for (const std::string& flag : arguments.dims) BindDimFlag(flag, dims, bindings);
  for (const std::string& flag : arguments.feeds) BindFeedFlag(flag, bindings);
  for (const std::string& flag : arguments.levels) BindLevelFlag(flag, bindings);
}

}  // namespace

Settings SettingsFor(const Arguments& arguments) {
  // A malformed flag throws here, and not inside the library.
  Bindings trial;
  BindFlags(arguments, trial);
  Settings settings{.adjust = [&arguments](Bindings& bindings) { BindFlags(arguments, bindings); },
                    .force_exclude = arguments.force_exclude};
  settings.builder.SetPermissive(arguments.permissive).SetSimplify(arguments.simplify);
  if (arguments.bindings) settings.spec = Bindings::FromFile(*arguments.bindings);
  return settings;
}

Format FormatFor(const Arguments& arguments) {
  if (arguments.format == "json") return Format::kJson;
  if (arguments.format == "sarif") return Format::kSarif;
  if (arguments.format == "github") return Format::kGithub;
  return arguments.format == "mermaid" ? Format::kMermaid : Format::kText;
}

CatalogueEntry FindRule(std::string_view name) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> containing;
  for (const CatalogueEntry& entry : Catalogue()) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
    if (entry.name.find(name) != std::string_view::npos) containing.push_back(entry.name);
  }
  throw UsageError(fmt::format("`bbc rules` lists no diagnostic `{}`", name),
                   Suggest(name, containing.empty() ? names : containing));
}

}  // namespace bbc::cli
