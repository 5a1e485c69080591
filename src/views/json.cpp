#include "views/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "views/threads/activity.h"
#include "views/wording.h"

namespace vmscope::views {
namespace {

using Json = nlohmann::ordered_json;

Json event_counts(const model::Profile& profile) {
  Json counts = {{"cpu", profile.cpu_samples.size()}};
  if (profile.code.setup) counts["jit"] = profile.code.compilations.size();
  const model::ThreadActivity& activity = profile.activity;
  if (activity.wall_interval) counts["wall"] = activity.wall.size();
  if (activity.lock_interval) counts["lock"] = activity.lock_waits.size();
  if (activity.has_thread_events) counts["thread"] = activity.events.size();
  return counts;
}

Json findings(const analysis::Report& report) {
  Json list = Json::array();
  for (const auto& [title, evidence, advice] : finding_texts(report)) {
    list.push_back({{"title", title}, {"evidence", evidence}, {"advice", advice}});
  }
  return list;
}

Json methods(const analysis::Report& report) {
  Json list = Json::array();
  for (const analysis::MethodTime& time : report.methods) {
    list.push_back({{"name", report.tree.methods[time.method]},
                    {"self_s", seconds(time.self)},
                    {"total_s", seconds(time.total)}});
  }
  return list;
}

Json threads(const analysis::Report& report) {
  Json list = Json::array();
  for (const analysis::ThreadTime& time : report.threads) {
    const model::Thread& thread = report.profile.threads[time.thread];
    list.push_back({{"name", thread.name},
                    {"tid", thread.os_id},
                    {"kind", kind_name(thread.kind)},
                    {"cpu_s", seconds(time.cpu)},
                    {"samples", time.samples},
                    {"incomplete_stacks", time.incomplete_stacks},
                    {"truncated_stacks", time.truncated_stacks}});
  }
  return list;
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

std::string json_line(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string json_string(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  return std::ranges::all_of(text, is_plain) ? '"' + std::string(text) + '"' : json_line(text);
}

std::string string_or_null(std::string_view text) {
  return text.empty() ? "null" : json_string(text);
}

std::string number_or_null(std::optional<int64_t> number) {
  return number ? std::to_string(*number) : "null";
}

std::string seconds_or_null(std::optional<Nanos> time) {
  return time ? fmt::to_string(seconds(*time)) : "null";
}

std::string json_report(const analysis::Report& report) {
  const model::Origin& origin = report.profile.origin;
  const analysis::Coverage& coverage = report.coverage;
  Json json = {{"program", origin.program},
               {"pid", origin.pid},
               {"host", origin.host},
               {"runtime", origin.runtime},
               {"engine", origin.engine},
               {"interval_s", seconds(origin.cpu_interval)},
               {"duration_s", seconds(report.profile.totals.duration)},
               {"process_cpu_s", seconds(coverage.process_cpu)},
               {"sampled_cpu_s", seconds(coverage.sampled_cpu)},
               {"events", event_counts(report.profile)},
               {"lost_samples", coverage.lost_samples},
               {"incomplete_stacks", coverage.incomplete_stacks},
               {"truncated_stacks", coverage.truncated_stacks},
               {"notes", report.profile.notes},
               {"findings", findings(report)},
               {"methods", methods(report)},
               {"threads", threads(report)}};
  const model::ThreadActivity& activity = report.profile.activity;
  if (const auto interval = analysis::look_interval(activity)) json["wall_interval_s"] = seconds(*interval);
  if (activity.wall_interval) json["wall"] = wall_json(report);
  if (activity.lock_interval) json["locks"] = locks_json(report);
  return json_text(json);
}

}  // namespace vmscope::views
