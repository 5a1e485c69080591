#include "views/assembly/terminal.h"

#include "analysis/coverage.h"
#include "views/assembly/rows.h"
#include "views/assembly/wording.h"
#include "views/code_wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::CodeIndex;
using analysis::Listing;
using analysis::share;

/// No further region is begun once this many instructions are shown.
constexpr size_t kEnoughInstructions = 100;
constexpr size_t kMostOthers = 5;
constexpr uint64_t kEnoughSamples = 100;

void add_title(const CodeIndex& index, const Listing& listing, Lines& lines) {
  const model::Compilation& compilation = index.code()[listing.compilation];
  lines.row("", printable(index.signature(compilation.method())), kStrong);
  lines.paragraph("  ", fmt::format("Compilation {} ({}){}: {} at {:#x}.", compilation.compile_id,
                                    compiler_name(compilation),
                                    index[listing.compilation].is_current() ? "" : ", no longer in use",
                                    format_bytes(compilation.size), compilation.start));
  if (listing.cost.samples == 0) return;
  lines.paragraph(
      "  ", fmt::format("It has {} of all CPU time, without what it calls: {} in {}{}.",
                        format_percent(share(listing.cost.time, index.total().time)),
                        format_duration(listing.cost.time), format_count(listing.cost.samples, "sample"),
                        listing.cost.samples < kEnoughSamples ? ", so the shares below are rough" : ""));
}

void add_summary(const CodeIndex& index, const Listing& listing, const AssemblyView& view, Lines& lines) {
  lines.heading("Summary");
  for (const std::string& sentence : summary_sentences(index, listing)) lines.paragraph("  * ", sentence);
  if (!view.remark.empty()) lines.paragraph("  * ", view.remark);
  if (const std::string warning = attribution_warning(index, listing); !warning.empty())
    lines.paragraph("  ! ", warning + " A guess is marked with ~.", kAlert);
  if (listing.cost.samples == 0) return;
  lines.row("", "");
  lines.paragraph("", fmt::format("{} The summary allows for that.", kSkidRemark), kFaint);
}

void add_hot_regions(const Listing& listing, AssemblyRows& rows, Lines& lines) {
  size_t shown = 0;
  Nanos time{};
  for (const Listing::Region& region : listing.hot_regions) {
    if (shown >= kEnoughInstructions) break;
    lines.heading(
        shown == 0 ? "Hottest region" : "Next region",
        fmt::format(": {} of this code's time", format_percent(share(region.cost.time, listing.cost.time))));
    rows.add(region, false);
    shown += region.end - region.begin;
    time += region.cost.time;
  }
  if (shown == listing.instructions.size()) return;
  lines.row("", "");
  lines.paragraph("",
                  fmt::format("Left out: {} with {} of the time. `--all` shows everything.",
                              format_count(listing.instructions.size() - shown, "instruction"),
                              format_percent(share(listing.cost.time - time, listing.cost.time))),
                  kFaint);
}

void add_others(const CodeIndex& index, std::span<const model::CompilationId> others, Lines& lines) {
  if (others.empty()) return;
  lines.heading("Other compilations", " (`--id ID` shows one)");
  const auto figures = [](std::string_view time, std::string_view id) {
    return fmt::format("{:>7} {:>6}  ", time, id);
  };
  lines.row(figures("CPU", "ID"), "Method", kFaint);
  for (const model::CompilationId id : others.first(std::min(others.size(), kMostOthers))) {
    const model::Compilation& other = index.code()[id];
    lines.row(figures(format_percent(share(index[id].self.time, index.total().time)),
                      fmt::to_string(other.compile_id)),
              fmt::format("{} ({})", printable(index.signature(other.method())), compiler_name(other)));
  }
  if (others.size() > kMostOthers)
    lines.row(figures("", ""), format_count(others.size() - kMostOthers, "more compilation"), kFaint);
}

}  // namespace

std::string terminal_assembly(const CodeIndex& index, const Listing& listing, const AssemblyView& view) {
  Lines lines(view.terminal);
  add_title(index, listing, lines);
  if (!listing.instructions.empty()) {
    add_summary(index, listing, view, lines);
    AssemblyRows rows(index, listing, view.source, view.terminal, lines);
    if (view.shows_all || listing.hot_regions.empty()) {
      lines.heading("All instructions");
      rows.add({0, static_cast<uint32_t>(listing.instructions.size())}, true);
    } else {
      add_hot_regions(listing, rows, lines);
    }
  }
  add_others(index, view.others, lines);
  return lines.take();
}

}  // namespace vmscope::views
