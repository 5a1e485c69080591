#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "hotspot/disassembler_plugin.h"
#include "os/installation.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

struct HsdisOptions {
  std::optional<std::string> jdk;
  bool force = false;
};

constexpr std::string_view kUsage = R"(The disassembler plugin for HotSpot is {plugin}

Let every JDK started from this shell find it:
  export LD_LIBRARY_PATH={folder}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}
Or copy it into one JDK:
  vmscope hsdis --install JDK

Then:
  One method   java -XX:CompileCommand=print,com.example.Shop::checkout ...
  Everything   java -XX:+UnlockDiagnosticVMOptions -XX:+PrintAssembly ...
  JITWatch     the same, with -XX:+LogCompilation
  JMH          java -jar benchmarks.jar -prof perfasm

For Intel syntax, add -XX:+UnlockDiagnosticVMOptions -XX:PrintAssemblyOptions=intel.
`vmscope asm PID` shows the hot code of a running JVM, and needs none of this.
)";

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

int run_hsdis(const HsdisOptions& options) {
  const std::string plugin = os::bundled_library(hotspot::kDisassemblerPlugin, "the plugin");
  if (!options.jdk) {
    const std::string shown = views::printable(plugin);
    fmt::print(kUsage, fmt::arg("plugin", shown),
               fmt::arg("folder", shell_word(shown.substr(0, shown.rfind('/')))));
    return 0;
  }
  const auto installed = hotspot::install_disassembler(plugin, *options.jdk, options.force);
  fmt::print("{} {}\n", installed.was_there ? "Already installed:" : "Installed",
             views::printable(installed.path));
  return 0;
}

}  // namespace

Command add_hsdis(CLI::App& app) {
  const auto options = std::make_shared<HsdisOptions>();
  CLI::App* command =
      app.add_subcommand("hsdis", "Set up the disassembler for -XX:+PrintAssembly, JMH and JITWatch");
  CLI::Option* install =
      command->add_option("--install", options->jdk, "Copy it into a JDK, given as its home or its bin/java")
          ->type_name("JDK");
  command->add_flag("--force", options->force, "Replace a different plugin")->needs(install);
  return {command, [options] { return run_hsdis(*options); }};
}

}  // namespace vmscope::cli
