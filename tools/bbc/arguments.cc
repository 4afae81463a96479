#include "arguments.h"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "CLI/CLI.hpp"
#include "bbc/report.h"

namespace bbc::cli {
namespace {

class Grammar {
 public:
  Grammar() {
    app_.require_subcommand(0, 1);
    app_.footer(
        "Exit status: 0 without errors, 1 for errors in a model or its bindings, 2 if bbc could "
        "not run.");
    app_.add_flag_callback(
        "--version", [this] { parsed_.command = Command::kVersion; },
        "Print the versions of bbc and ONNX, and the newest opset");
    AddCompileAndCheck();
    AddQueries();
  }

  Arguments Parse(int argc, const char* const* argv) && {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return {.help = app_.help()};
    } catch (const CLI::ExtrasError&) {
      throw Unexpected(app_.remaining(true).at(0));
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what(), PointerToHelp());
    }
    for (const std::string& path : parsed_.paths) RefuseStrayFlagValue(path);
    if (parsed_.command == Command::kHelp) parsed_.help = app_.help();
    return std::move(parsed_);
  }

 private:
  void AddCompileAndCheck() {
    CLI::App& compile =
        AddModelCommand(Command::kCompile, "compile", "Check a model and write its typed artifact");
    AddText(compile, "-o,--output", "FILE", parsed_.output,
            "Where to write (default: NAME.typed.onnx beside the model)");
    compile.add_flag(
        "--share-weights", parsed_.share_weights,
        "Refer to the model's external weights, in place of copying them to FILE.data");
    AddSimplifyFlag(compile);
    AddReportFlags(compile);

    CLI::App& check = AddCommand(Command::kCheck, "check", "Check models and write nothing");
    check
        .add_option("PATH", parsed_.paths,
                    "Models, folders to search for them, or - for standard input")
        ->required()
        ->type_name("");
    AddBindingFlags(check);
    AddSimplifyFlag(check);
    AddReportFlags(check);
    AddText(check, "--baseline", "FILE", parsed_.baseline,
            "Fail only on findings that are not in FILE");
    AddText(check, "--write-baseline", "FILE", parsed_.write_baseline,
            "Record today's findings in FILE");
    check.get_option("--write-baseline")->excludes("--baseline");
    check.add_flag("--force-exclude", parsed_.force_exclude,
                   "Leave out what bbc.json excludes, even if it is named");
  }

  void AddQueries() {
    CLI::App& inspect =
        AddModelCommand(Command::kInspect, "inspect",
                        "Show a model's signature, requirements, unknowns and memory");
    AddFormat(inspect, {"text", "json", "trtexec"});

    inspect.add_flag("--values", parsed_.values, "List every value, with its place in the arena");
    inspect.add_flag("--cost", parsed_.cost, "Count multiply-adds and memory, by op and by type");
    AddText(inspect, "--plot", "FILE", parsed_.plot, "Draw the arena as an SVG file");

    CLI::App& explain =
        AddModelCommand(Command::kExplain, "explain", "Show why a value has its type and shape");
    explain.add_option("VALUE", parsed_.name, "The name of a value")->required()->type_name("");
    explain.add_option("--function", parsed_.function, "The function that holds the value")
        ->type_name("NAME");
    AddFormat(explain, {"text", "json", "mermaid"});

    CLI::App& diff = AddCommand(Command::kDiff, "diff", "Show what changed for a model's callers");
    AddModel(diff, "OLD", "The model that callers use today, or - for standard input");
    AddModel(diff, "NEW", "The model that is to replace it");
    diff.footer("Exit status: 0 if no caller breaks, 1 if one may, 2 if bbc could not run.");
    AddBindingFlags(diff);
    AddFormat(diff, {"text", "json"});

    AddModelCommand(Command::kInit, "init", "Print a spec.json to start from");

    CLI::App& rules = AddCommand(Command::kRules, "rules", "List the diagnostics, or explain one");
    rules.add_option("NAME", parsed_.name, "The name of a diagnostic")->type_name("");
    AddFormat(rules, {"text", "json"});
  }

  CLI::App& AddCommand(Command command, const std::string& name, const std::string& summary) {
    return *app_.add_subcommand(name, summary)->callback([this, command] {
      parsed_.command = command;
    });
  }

  CLI::App& AddModelCommand(Command command, const std::string& name, const std::string& summary) {
    CLI::App& app = AddCommand(command, name, summary);
    AddModel(app, "MODEL", "An .onnx or .onnxtxt file, or - for standard input");
    AddBindingFlags(app);
    return app;
  }

  void AddModel(CLI::App& app, const std::string& name, const std::string& summary) {
    app.add_option_function<std::string>(
           name, [this](const std::string& path) { parsed_.paths.push_back(path); }, summary)
        ->required()
        ->type_name("");
  }

  void AddBindingFlags(CLI::App& app) {
    AddText(app, "--bindings", "SPEC", parsed_.bindings,
            "A spec.json with slots, dims, ops and a target");
    AddText(app, "--target", "RUNTIME", parsed_.target,
            "The runtime that must run the model: onnxruntime, onnxruntime@1.20");
    AddRepeatable(app, "--dim", "NAME=SIZE", parsed_.dims,
                  "Bind a dim: batch=8, sequence=1..512, height=32..1024:32, total=past+sequence");
    AddRepeatable(app, "--feed", "NAME=TYPE[DIMS]", parsed_.feeds,
                  "Check what a caller will pass: 'images=f32[1, 3, 64, 64]'");
    AddRepeatable(app, "--level", "RULE=LEVEL", parsed_.levels,
                  "Set a diagnostic to off, warn or error");
    app.add_flag("--permissive", parsed_.permissive, "Let values of slots keep abstract types");
  }

  void AddSimplifyFlag(CLI::App& app) {
    app.add_flag("--simplify", parsed_.simplify,
                 "Rewrite the graph into a smaller one with the same results");
  }

  void AddReportFlags(CLI::App& app) {
    AddFormat(app, {"text", "json", "sarif", "github"});
    app.add_flag("--deny-warnings", parsed_.deny_warnings, "Fail on warnings too");
    app.add_flag(
        "--remarks{all}", parsed_.remarks,
        "Print what the passes did; --remarks=solve,missed selects by pass, kind and name");
    AddText(app, "--remarks-file", "FILE", parsed_.remarks_file, "Write the remarks as JSON Lines");
    app.add_flag("--timings", parsed_.timings, "Print the time that each pass took");
  }

  void AddFormat(CLI::App& app, const std::vector<std::string>& formats) {
    app.add_option("--format", parsed_.format, "How to print the result")
        ->check(CLI::IsMember(formats))
        ->type_name("FORMAT");
  }

  static void AddText(CLI::App& app, const std::string& flag, const std::string& placeholder,
                      std::optional<std::string>& text, const std::string& summary) {
    app.add_option_function<std::string>(
           flag, [&text](const std::string& given) { text = given; }, summary)
        ->type_name(placeholder);
  }

  static void AddRepeatable(CLI::App& app, const std::string& flag, const std::string& placeholder,
                            std::vector<std::string>& texts, const std::string& summary) {
    app.add_option(flag, texts, summary)->allow_extra_args(false)->type_name(placeholder);
  }

  // `--dim a=1 b=2` and `--remarks solve` leave their last word among the paths.
  void RefuseStrayFlagValue(const std::string& path) const {
    if (std::error_code ignored; path == "-" || std::filesystem::exists(path, ignored)) return;
    if (path.find('/') != std::string::npos || path.find(".onnx") != std::string::npos) return;
    const std::string problem = "there is no file `" + path + "`";
    if (path.find('=') != std::string::npos) {
      throw UsageError(problem, "give each dim its own --dim, and each rule its own --level");
    }
    if (std::ranges::count(parsed_.remarks, "all") > 0) {
      throw UsageError(problem, "for a filter, write `--remarks=" + path + "`");
    }
  }

  const CLI::App& Innermost() const {
    return app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front();
  }

  std::string PointerToHelp() const {
    return &Innermost() == &app_ ? "see `bbc --help`"
                                 : "see `bbc " + Innermost().get_name() + " --help`";
  }

  UsageError Unexpected(const std::string& word) const {
    const bool is_flag = word.starts_with('-');
    std::vector<std::string> known;
    if (is_flag) {
      for (const CLI::Option* option : Innermost().get_options()) {
        for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
      }
    } else if (&Innermost() == &app_) {
      if (word.find_first_of("./") != std::string::npos) {
        return {"a command must come before `" + word + "`", "try `bbc check " + word + "`"};
      }
      for (const CLI::App* command : app_.get_subcommands(nullptr)) {
        known.push_back(command->get_name());
      }
    } else {
      return {"`" + word + "` is one argument too many", PointerToHelp()};
    }
    const std::string name = word.substr(0, word.find('='));
    return {(is_flag ? "there is no flag `" : "there is no command `") + name + "`",
            Suggest(name, std::vector<std::string_view>(known.begin(), known.end()))};
  }

  CLI::App app_{"An ahead-of-time type compiler for ONNX.", "bbc"};
  Arguments parsed_;
};

}  // namespace

Arguments ParseArguments(int argc, const char* const* argv) {
  if (argc < 2) {
    throw UsageError("no command was given", "try `bbc check model.onnx`, or see `bbc --help`");
  }
  const std::string first = argv[1];
  if (first == "help" || first == "version") {
    throw UsageError("`" + first + "` is a flag", "write `bbc --" + first + "`");
  }
  return Grammar().Parse(argc, argv);
}

}  // namespace bbc::cli
