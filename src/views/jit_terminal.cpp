#include "views/jit_terminal.h"

#include "analysis/inline_tree.h"
#include "views/code_wording.h"
#include "views/jit_wording.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::Cost;
using analysis::JitReport;
using model::CompilationId;

constexpr size_t kCompilationRows = 15;
constexpr size_t kRows = 8;
constexpr size_t kTrees = 3;
constexpr size_t kTreeRows = 60;
constexpr uint32_t kDeepestTreeLevel = 30;

class JitPrinter {
 public:
  JitPrinter(const JitReport& report, const Terminal& terminal, bool all)
      : report_(report), index_(report.index), code_(index_.code()), lines_(terminal), all_(all) {}

  std::string print() {
    lines_.row("", headline(index_.profile().origin), kStrong);
    for (const Fact& fact : jit_facts(report_))
      lines_.paragraph(fmt::format("  {:<12}", fact.label), fact.text);
    if (report_.search) {
      add_method(*report_.search);
    } else {
      add_compilations("Compilations", index_.by_cost());
    }
    add_calls();
    add_recompiled();
    add_deoptimizations();
    return lines_.take();
  }

 private:
  std::string percent(Cost cost) const {
    return cost.samples == 0 ? "" : format_percent(analysis::share(cost.time, index_.total().time));
  }
  std::string name(model::FunctionId id) const { return printable(index_.profile().frames[id].name); }

  template <typename Row, typename Add>
  void add_rows(const std::vector<Row>& rows, size_t limit, Add add) {
    const size_t shown = all_ ? rows.size() : std::min(limit, rows.size());
    for (size_t i = 0; i < shown; ++i) add(rows[i]);
    if (shown < rows.size())
      lines_.row("  ", fmt::format("{} more; --all lists them", format_count(rows.size() - shown)), kFaint);
  }

  static std::string columns(std::string_view self, std::string_view id, std::string_view tier,
                             std::string_view size, std::string_view made, std::string_view state) {
    return fmt::format("  {:>7}  {:>6}  {:<18} {:>9}  {:>11}  {:<7}  ", self, id, tier, size, made, state);
  }

  void add_compilations(std::string_view title, const std::vector<CompilationId>& ids,
                        std::string_view remark = {}) {
    lines_.heading(title, remark);
    lines_.row(columns("Self ", "Id", "Compiler", "Size", "Made at", "State"), "Method", kFaint);
    add_rows(ids, kCompilationRows, [&](CompilationId id) {
      const model::Compilation& compilation = code_[id];
      lines_.row(columns(percent(index_[id].self) + (compilation.is_precise ? ' ' : '~'),
                         std::to_string(compilation.compile_id), compiler_name(compilation),
                         format_bytes(compilation.size),
                         compilation.created ? format_duration(*compilation.created) : "earlier",
                         state_text(index_[id])),
                 printable(index_.signature(compilation.method())));
    });
  }

  void add_tree(CompilationId id) {
    const model::Compilation& compilation = code_[id];
    std::vector<analysis::InlineNode> nodes = analysis::inline_tree(index_, id);
    const size_t count = nodes.size();
    // A parent costs at least as much as its children, so this leaves a tree.
    if (!all_ && count > kTreeRows)
      std::erase_if(nodes, [](const auto& node) { return node.depth > 1 && node.cost.samples == 0; });
    lines_.heading(fmt::format("Inline tree of compilation {}", compilation.compile_id),
                   fmt::format(" ({}, {}{})", compiler_name(compilation), state_text(index_[id]),
                               compilation.is_precise ? "" : ", coarse"));
    const auto lead = [](std::string_view time, std::string_view line, std::string_view bci,
                         std::string_view size) {
      return fmt::format("  {:>6}  {:>5} {:>5}  {:>8}  ", time, line, bci, size);
    };
    lines_.row(lead("Time", "Line", "Bci", "Bytecode"), "Method", kFaint);
    for (const analysis::InlineNode& node : nodes) {
      lines_.row(lead(percent(node.cost), node.line == 0 ? "" : std::to_string(node.line),
                      node.depth == 0 ? "" : std::to_string(node.bci),
                      format_bytes(code_[node.method].bytecode_size)) +
                     std::string(size_t{2} * std::min(node.depth, kDeepestTreeLevel), ' '),
                 printable(index_.signature(node.method)));
    }
    if (nodes.size() < count)
      lines_.row("  ",
                 fmt::format("{} more without samples; --all lists them", format_count(count - nodes.size())),
                 kFaint);
  }

  void add_method(const analysis::MethodSearch& search) {
    if (search.compilations.empty()) {
      lines_.row("", "");
      lines_.paragraph("", why_not_compiled(index_, search), kStrong);
    } else {
      add_compilations("Compilations", search.compilations);
    }
    std::vector<CompilationId> running = search.compilations;
    std::erase_if(running, [&](CompilationId id) { return !index_[id].is_current(); });
    if (running.empty() && !search.compilations.empty()) running.push_back(search.compilations.front());
    add_rows(running, kTrees, [&](CompilationId id) { add_tree(id); });

    std::vector<CompilationId> hosts(search.hosts.size());
    std::ranges::transform(search.hosts, hosts.begin(), &analysis::MethodSearch::Host::compilation);
    const char* caveat =
        report_.places.coarse.samples != 0 ? " (coarse code may hold it without showing it)" : "";
    if (!hosts.empty()) return add_compilations("Inlined into", hosts, caveat);
    lines_.heading("Inlined into nothing", caveat);
  }

  void add_calls() {
    if (report_.calls.empty()) return;
    lines_.heading("Calls that were not inlined",
                   " (Self is in the callee's own code, Total includes its callees)");
    const auto lead = [](std::string_view self, std::string_view total) {
      return fmt::format("  {:>6}  {:>6}  ", self, total);
    };
    lines_.row(lead("Self", "Total"), "Callee, caller and reason", kFaint);
    add_rows(report_.calls, kRows, [&](const JitReport::Call& row) {
      const analysis::CompiledCall& call = row.call;
      const size_t others = call.callees.size() - 1;
      lines_.row(lead(percent(call.self), percent(call.total)),
                 name(call.callees[0].function) + (others == 0 ? "" : fmt::format(" and {} more", others)));
      lines_.row(
          lead("", "") + "  ",
          fmt::format("from {}{}{} ({})", name(call.caller),
                      call.line == 0 ? "" : fmt::format(":{}", call.line),
                      call.depth == 0 ? "" : ", in " + name(call.host), call.is_top_tier ? "C2" : "C1"),
          kFaint);
      lines_.paragraph(lead("", "") + fmt::format("  {}: ", evidence_name(row.reason)), reason_text(row));
    });
  }

  void add_recompiled() {
    if (report_.recompiled.empty()) return;
    lines_.heading("Compiled again and again");
    const auto lead = [](std::string_view self, std::string_view count, std::string_view recent) {
      return fmt::format("  {:>6}  {:>6}  {:>15}  ", self, count, recent);
    };
    lines_.row(lead("Self", "Times", "While recording"), "Method", kFaint);
    add_rows(report_.recompiled, kRows, [&](const JitReport::Recompiled& row) {
      lines_.row(lead(percent(row.cost), format_count(row.compilations), format_count(row.recent)),
                 printable(index_.signature(row.method)));
    });
  }

  void add_deoptimizations() {
    if (report_.deoptimizations.empty()) return;
    lines_.heading("Deoptimisations", " (assumptions of C2's that have failed since the JVM started)");
    const auto lead = [](std::string_view count, std::string_view recent) {
      return fmt::format("  {:>6}  {:>15}  ", count, recent);
    };
    lines_.row(lead("Times", "While recording"), "Method and reason", kFaint);
    add_rows(report_.deoptimizations, kRows, [&](const JitReport::Deoptimization& row) {
      const std::string& reason = code_.setup->trap_reasons[row.reason];
      const std::string_view meaning = trap_meaning(reason);
      lines_.row(
          lead(format_count(row.count) + (row.count == model::TrapCount::kMost ? "+" : ""),
               row.recent == 0 ? "" : (row.recent < row.count ? "at least " : "") + format_count(row.recent)),
          printable(index_.signature(row.method)));
      lines_.row(
          lead("", "") + "  ",
          fmt::format("{}{}{}{}", reason.empty() ? fmt::format("reason {}", row.reason) : printable(reason),
                      meaning.empty() ? "" : ": ", meaning,
                      row.includes_exceptions ? " (exceptions in the interpreter count too)" : ""),
          kFaint);
    });
  }

  const JitReport& report_;
  const analysis::CodeIndex& index_;
  const model::CodeMap& code_;
  Lines lines_;
  bool all_;
};

}  // namespace

std::string jit_terminal(const JitReport& report, const Terminal& terminal, bool all) {
  return JitPrinter(report, terminal, all).print();
}

}  // namespace vmscope::views
