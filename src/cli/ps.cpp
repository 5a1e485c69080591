#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <pwd.h>

#include <array>
#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "hotspot/discovery.h"
#include "views/json.h"
#include "views/text.h"

namespace vmscope::cli {
namespace {

constexpr size_t kMaxRuntimeWidth = 48;
constexpr size_t kMaxProgramWidth = 100;

struct Row {
  hotspot::JvmListing jvm;
  std::string user;
  Nanos uptime{};
  Nanos cpu{};
};

std::string user_name(uid_t uid) {
  const passwd* user = getpwuid(uid);
  return user != nullptr ? user->pw_name : std::to_string(uid);
}

std::vector<Row> collect_rows() {
  std::vector<Row> rows;
  for (const hotspot::JvmListing& jvm : hotspot::list_jvms()) {
    const auto status = jvm.process.status();
    const auto uptime = jvm.process.age();
    const auto cpu = jvm.process.cpu_time();
    if (status && uptime && cpu) rows.push_back({jvm, user_name(status->uid), *uptime, *cpu});
  }
  return rows;
}

std::string as_json(const std::vector<Row>& rows) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const auto seconds = [](Nanos time) { return std::chrono::duration<double>(time).count(); };
  Json processes = Json::array();
  for (const Row& row : rows) {
    processes.push_back({{"pid", row.jvm.process.pid()},
                         {"user", row.user},
                         {"runtime", or_null(row.jvm.runtime)},
                         {"version", or_null(row.jvm.version)},
                         {"program", row.jvm.program},
                         {"uptime_s", seconds(row.uptime)},
                         {"cpu_s", seconds(row.cpu)},
                         {"obstacle", or_null(row.jvm.obstacle)}});
  }
  return views::json_text({{"processes", processes}});
}

std::string as_table(const std::vector<Row>& rows) {
  using Line = std::array<std::string, 6>;
  std::vector<Line> lines{{"PID", "USER", "RUNTIME", "UPTIME", "CPU", "PROGRAM"}};
  for (const auto& [jvm, user, uptime, cpu] : rows) {
    const std::string runtime = jvm.runtime.empty() ? "JVM" : jvm.runtime + " " + jvm.version;
    lines.push_back({std::to_string(jvm.process.pid()), views::printable(user),
                     views::elide(views::printable(runtime), kMaxRuntimeWidth),
                     views::format_duration(uptime), views::format_duration(cpu),
                     views::elide(views::printable(jvm.program), kMaxProgramWidth) +
                         (jvm.obstacle.empty() ? "" : fmt::format("  ({})", jvm.obstacle))});
  }
  std::array<size_t, std::tuple_size_v<Line> - 1> widths{};
  for (const Line& line : lines) {
    for (size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], views::display_width(line[i]));
  }
  std::string table;
  for (const Line& line : lines) {
    for (size_t i = 0; i < widths.size(); ++i) {
      table += line[i] + std::string(widths[i] - views::display_width(line[i]) + 2, ' ');
    }
    table += line.back() + "\n";
  }
  return table;
}

int run_ps(bool json) {
  const std::vector<Row> rows = collect_rows();
  if (rows.empty() && !json) {
    tell("No JVM is running on this host.");
    return 0;
  }
  Output output("-", "");
  output.write(json ? as_json(rows) : as_table(rows));
  output.finish();
  return 0;
}

}  // namespace

Command add_ps(CLI::App& app) {
  const auto json = std::make_shared<bool>(false);
  CLI::App* command = app.add_subcommand("ps", "List the JVMs on this host");
  command->add_flag("--json", *json, "Print JSON");
  return {command, [json] { return run_ps(*json); }};
}

}  // namespace vmscope::cli
