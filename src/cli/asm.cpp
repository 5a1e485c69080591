#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "analysis/assembly/selection.h"
#include "cli/code_source.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/source_text.h"
#include "os/error.h"
#include "views/assembly/json.h"
#include "views/assembly/terminal.h"
#include "views/assembly/wording.h"
#include "views/code_wording.h"

namespace vmscope::cli {
namespace {

using analysis::CodeIndex;
using model::CompilationId;

struct AsmOptions {
  CodeOptions code;
  std::optional<uint32_t> id;
  std::vector<std::string> source_roots;
  std::string syntax = "intel";
  bool all = false;
  bool json = false;
};

struct Choice {
  std::vector<CompilationId> compilations;
  std::string remark;
};

Choice choose_by_id(const CodeIndex& index, uint32_t compile_id) {
  std::vector<CompilationId> found = index.by_cost();
  std::erase_if(found, [&](CompilationId id) { return index.code()[id].compile_id != compile_id; });
  if (found.empty())
    throw Error(fmt::format("there is no compilation {}", compile_id), "`vmscope jit SOURCE` lists them.");
  if (index[found[0]].machine_code == nullptr) return {{}, views::why_not_kept(index, found[0])};
  return {{found[0]}};
}

Choice choose(const CodeIndex& index, const std::optional<std::string>& method) {
  if (!method) {
    Choice hottest{analysis::of_hottest_method(index)};
    if (!hottest.compilations.empty()) return hottest;
    throw Error("no sample fell in compiled Java code",
                "Record while the program is at work, or name a METHOD and give a pid as the SOURCE.");
  }
  const analysis::MethodSearch search = analysis::search_method(index, *method);
  views::require_match(search);
  if (search.compilations.empty()) return {{}, views::why_not_compiled(index, search)};
  Choice choice{analysis::with_machine_code(index, search.compilations), views::also_inlined(index, search)};
  if (choice.compilations.empty()) {
    choice.remark = views::why_not_kept(index, search.compilations[0]) + (choice.remark.empty() ? "" : " ") +
                    choice.remark;
  }
  return choice;
}

int run_asm(const AsmOptions& options) {
  SourceText files(options.source_roots);
  const LoadedCode loaded = load_code(options.code, /*keep_code=*/true);
  const CodeIndex index(loaded.profile);
  const auto [compilations, remark] =
      options.id ? choose_by_id(index, *options.id) : choose(index, loaded.method);
  const machine::Syntax syntax = options.syntax == "att" ? machine::Syntax::kAtt : machine::Syntax::kIntel;
  const views::SourceLines source = files.lines_for(loaded.profile);

  Output output("-", {});
  const views::Terminal terminal = views::Terminal::of(STDOUT_FILENO);
  if (options.json) {
    views::json_assembly(index, compilations, syntax, source, remark,
                         [&](std::string_view text) { output.write(text); });
  } else if (compilations.empty()) {
    views::Lines lines(terminal);
    lines.paragraph("", remark);
    output.write(lines.take());
  } else {
    output.write(views::terminal_assembly(
        index, analysis::annotate(index, compilations[0], syntax),
        {terminal, options.all, source, std::span(compilations).subspan(1), remark}));
  }
  output.finish();
  return 0;
}

}  // namespace

Command add_asm(CLI::App& app) {
  const auto options = std::make_shared<AsmOptions>();
  CLI::App* command =
      app.add_subcommand("asm", "Show and explain the machine code of a method, or the hottest");
  add_code_source(*command, options->code);
  command->add_option("--id", options->id, "Show the compilation with this compile id")->type_name("ID");
  command->add_flag("--all", options->all, "Show all instructions in address order, not only the hot ones");
  add_source_roots(*command, options->source_roots);
  command->add_option("--syntax", options->syntax, "Of the instructions; intel by default")
      ->check(CLI::IsMember({"intel", "att"}))
      ->type_name("");
  command->add_flag("--json", options->json, "Print JSON, with all instructions");
  return {command, [options] { return run_asm(*options); }};
}

}  // namespace vmscope::cli
