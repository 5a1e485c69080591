#include <CLI/CLI.hpp>

#include <memory>

#include "cli/code_source.h"
#include "cli/output.h"
#include "views/code_wording.h"
#include "views/jit_json.h"
#include "views/jit_terminal.h"

namespace vmscope::cli {
namespace {

struct JitOptions {
  CodeOptions code;
  bool json = false;
  bool all = false;
};

int run_jit(const JitOptions& options) {
  const LoadedCode loaded = load_code(options.code, /*keep_code=*/false);
  const analysis::CodeIndex index(loaded.profile);
  auto search = loaded.method ? std::optional(analysis::search_method(index, *loaded.method)) : std::nullopt;
  if (search) views::require_match(*search);
  if (search && search->compilations.empty() && options.json) tell(views::why_not_compiled(index, *search));
  const analysis::JitReport report(index, std::move(search));
  Output output("-", "");
  output.write(options.json ? views::jit_json(report)
                            : views::jit_terminal(report, views::Terminal::of(STDOUT_FILENO), options.all));
  output.finish();
  return 0;
}

}  // namespace

Command add_jit(CLI::App& app) {
  const auto options = std::make_shared<JitOptions>();
  CLI::App* command = app.add_subcommand("jit", "Show what the JIT compiled, inlined and discarded");
  add_code_source(*command, options->code);
  command->add_flag("--all", options->all, "List every row, not only the first ones");
  command->add_flag("--json", options->json, "Print JSON");
  command->footer(
      "Examples:\n  vmscope jit 4711\n  vmscope jit slow.vmscope HashMap.getNode\n  vmscope jit 4711 "
      "--recompile Cart.total");
  return {command, [options] { return run_jit(*options); }};
}

}  // namespace vmscope::cli
