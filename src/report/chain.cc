#include "report/chain.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "fmt/format.h"
#include "fmt/ranges.h"
#include "report/escape.h"
#include "report/json_parts.h"
#include "report/place.h"

namespace bbc::core {
namespace {

std::string LinkTitle(const ChainLink& link) {
  return fmt::format("{}: {}", link.value.name, link.value.text);
}

std::vector<std::string> LinkDetails(const ChainLink& link) {
  std::vector<std::string> lines;
  if (!link.excerpt.empty()) {
    lines.push_back(link.excerpt);
    lines.push_back("at " + DescribeInModel(link.value.place));
  }
  if (link.from) lines.push_back("from " + DescribeSource(*link.from));
  lines.insert(lines.end(), link.reasons.begin(), link.reasons.end());
  return lines;
}

// Draws links as a tree, each in full only where it first appears.
class ChainTree {
 public:
  explicit ChainTree(std::span<const ChainLink> chain) : chain_(chain), shown_(chain.size()) {}

  std::string Draw() && {
    for (std::size_t root = 0; root < chain_.size(); ++root) {
      if (shown_[root]) continue;
      if (root > 0) text_ += "\n";
      pending_.push_back({.link = root});
      while (!pending_.empty()) {
        const Branch branch = std::move(pending_.back());
        pending_.pop_back();
        DrawBranch(branch);
      }
    }
    return std::move(text_);
  }

 private:
  struct Branch {
    std::size_t link = 0;
    std::string lead;    // Before its title.
    std::string margin;  // Before the lines below.
  };

  void DrawBranch(const Branch& branch) {
    const ChainLink& link = chain_[branch.link];
    text_ += branch.lead + Printable(LinkTitle(link));
    if (shown_[branch.link]) {
      text_ += "  (see above)\n";
      return;
    }
    shown_[branch.link] = true;

    const std::vector<std::string> details = LinkDetails(link);
    if (details.size() == 1 && link.causes.empty()) {
      text_ += fmt::format("  ({})\n", Printable(details.front()));
      return;
    }
    text_ += "\n";
    const std::string_view rule = link.causes.empty() ? "   " : "│  ";
    for (const std::string& line : details) {
      text_ += fmt::format("{}{}{}\n", branch.margin, rule, Printable(line));
    }
    for (std::size_t i = link.causes.size(); i-- > 0;) {
      if (link.causes[i] >= chain_.size()) continue;
      const bool last = i + 1 == link.causes.size();
      pending_.push_back({.link = link.causes[i],
                          .lead = branch.margin + (last ? "└─ " : "├─ "),
                          .margin = branch.margin + (last ? "   " : "│  ")});
    }
  }

  std::span<const ChainLink> chain_;
  std::vector<bool> shown_;
  std::vector<Branch> pending_;
  std::string text_;
};

// Mermaid reads quotes, HTML, Markdown, maths, icons ("fa:") and comments inside a label, so all
// but plain punctuation goes in as an entity code.
std::string MermaidText(std::string_view text) {
  constexpr std::string_view kPlain = " _.,=+-/?()[]";
  const std::string line = Printable(text);
  std::string label;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char byte = line[i];
    const bool plain = absl::ascii_isalnum(byte) || !absl::ascii_isascii(byte) ||
                       kPlain.find(byte) != std::string_view::npos || line.compare(i, 2, ": ") == 0;
    label += plain ? std::string(1, byte) : fmt::format("#{};", static_cast<int>(byte));
  }
  return label;
}

Json ChainLinkJson(const ChainLink& link) {
  Json json = ValueJson(link.value);
  json["place"] = PlaceJson(link.value.place);
  SetIfAny(json, "excerpt", link.excerpt);
  if (link.from) json["from"] = SourceJson(*link.from);
  json["reasons"] = link.reasons;
  json["causes"] = link.causes;
  return json;
}

}  // namespace

std::string ChainAsText(std::span<const ChainLink> chain) { return ChainTree(chain).Draw(); }

std::string ChainAsMermaid(std::span<const ChainLink> chain) {
  std::string boxes;
  std::string arrows;
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const ChainLink& link = chain[i];
    std::vector<std::string> lines = {fmt::format("<b>{}</b>", MermaidText(LinkTitle(link)))};
    if (!link.excerpt.empty()) lines.push_back(MermaidText(link.value.place.op));
    for (const std::string& reason : link.reasons) lines.push_back(MermaidText(reason));
    boxes += fmt::format("  v{}[\"{}\"]\n", i, fmt::join(lines, "<br>"));
    for (const std::size_t cause : link.causes) arrows += fmt::format("  v{} --> v{}\n", cause, i);
  }
  return "flowchart TD\n" + boxes + arrows;
}

std::string ChainAsJson(std::span<const ChainLink> chain) {
  return JsonDocument({{"chain", JsonList(chain, ChainLinkJson)}});
}

}  // namespace bbc::core
