#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>

#include <sstream>

#include "support/contended_shop.h"
#include "views/json.h"
#include "views/page.h"
#include "views/terminal.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using namespace std::chrono_literals;
using analysis::Report;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kHostile = "</script>\x1b[2J\n\xff\u0085Größe";

model::Profile shop() {
  model::Profile profile =
      test::sketch({{"worker-1", {"run", "serve", "parse"}, 10ms, 300},
                    {"worker-2", {"run", "serve", "render"}, 10ms, 60},
                    {"main", {test::marker_frame(model::marker::kIncomplete), "parse"}, 4ms, 100}});
  profile.totals = {.duration = 2s, .process_cpu = 4200ms, .lost_samples = 2};
  profile.notes = {"The file is cut off."};
  return profile;
}

model::Profile hostile() {
  model::Profile profile = test::sketch({{kHostile, {kHostile, kHostile}, 10ms, 200}});
  profile.origin.program = profile.origin.host = profile.origin.runtime = profile.origin.engine = kHostile;
  profile.notes = {kHostile};
  return profile;
}

TEST(Printable, KeepsOrdinaryText) {
  EXPECT_EQ(printable("Größe.計算 🙂 a\\b"), "Größe.計算 🙂 a\\b");
}

TEST(Printable, SpellsOutWhatCouldDriveATerminal) {
  EXPECT_EQ(printable(std::string("\x1b[2J\r\n\x7f\0", 8)), R"(\x1b[2J\x0d\n\x7f\x00)");
  EXPECT_EQ(printable("\u009b \u202e\u202c \u2066\u2069 \u2028"), R"(\x9b \u202e\u202c \u2066\u2069 \u2028)");
  EXPECT_EQ(printable("\xc0\x9b \xed\xa0\x80 \xe2\x82"), R"(\xc0\x9b \xed\xa0\x80 \xe2\x82)");
}

TEST(Printable, TurnsAnyBytesIntoValidUtf8WithoutControls) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& bytes) {
    const std::string text = printable(std::string(bytes.begin(), bytes.end()));
    RC_ASSERT(std::ranges::none_of(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; }));
    RC_ASSERT(nlohmann::json::parse(nlohmann::json(text).dump()) == text);  // Throws for invalid UTF-8.
    RC_ASSERT(printable(text) == text);
  }));
}

TEST(Text, FitsAWidth) {
  EXPECT_EQ(display_width("aß計"), 4);
  EXPECT_EQ(elide("java.util.HashMap.get", 21), "java.util.HashMap.get");
  EXPECT_EQ(elide("java.util.HashMap.get", 15), "jav…HashMap.get");
  for (size_t width = 0; width < 16; ++width)
    EXPECT_LE(display_width(elide("計算計算計算計算", width)), width);
  EXPECT_THAT(wrap("one two three unbreakable", 7), ElementsAre("one two", "three", "unbreakable"));
}

TEST(Text, FormatsNumbers) {
  EXPECT_EQ(format_duration(0s), "0 s");
  EXPECT_EQ(format_duration(250us), "250 us");
  EXPECT_EQ(format_duration(999'600us), "1 s");
  EXPECT_EQ(format_duration(1534ms), "1.53 s");
  EXPECT_EQ(format_duration(125s), "2 min 5 s");
  EXPECT_EQ(format_duration(7190s), "2 h 0 min");
  EXPECT_EQ(format_count(1'234'567), "1,234,567");
  EXPECT_EQ(format_count(1, "sample"), "1 sample");
  EXPECT_EQ(format_bytes(512), "512 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes(UINT64_MAX), "16 EiB");
  EXPECT_EQ(format_percent(0.0001), "<0.1%");
  EXPECT_EQ(format_percent(0.9999), ">99.9%");
}

TEST(TerminalReport, ShowsTheWholePicture) {
  const model::Profile profile = shop();
  EXPECT_EQ(terminal_report(Report(profile), {}), R"(com.example.Shop, pid 4711 on web-3
  Runtime    Test VM 21
  Recorded   2 s, a sample every 10 ms of CPU (timer)
  CPU        4.2 s used (2.10 cores); the samples cover 4 s (95.2%)
  Samples    460 kept, 2 lost, 100 incomplete stacks
  Precision  a share may be off by 4.8 points (95% confidence)
  Note       The file is cut off.

Findings
  * Many stacks lack their callers
    Of 460 stacks, 100 are incomplete and 0 truncated, so the totals of their callers are too low.
    Truncated stacks are too deep for the engine: record with the agent, at the default interval.
    Incomplete ones mostly come from classes that are unloaded within milliseconds, or from native
    code that switches stacks.
  * parse takes 85.0% of the sampled CPU time
    It was the running method for 3.4 s of the 4 s sampled. Mostly called from serve <- run.
    Make it cheaper or call it less often. Start at the nearest code that is yours.

Hot methods
    Self   Total    Self time  Method
   85.0%   85.0%        3.4 s  parse
   15.0%   15.0%       600 ms  render

With their callees (methods that only delegate are left out)
    Self   Total   Total time  Method
    0.0%   90.0%        3.6 s  serve
   85.0%   85.0%        3.4 s  parse
   15.0%   15.0%       600 ms  render

Threads
    Self   Total         Time  Thread, and its hottest methods
           90.0%        3.6 s  worker-* (2 threads)
   75.0%                  3 s    parse
   15.0%               600 ms    render
           10.0%       400 ms  main
   10.0%               400 ms    parse
)");
}

TEST(TerminalReport, FitsTheTerminalButKeepsNamesWholeInAPipe) {
  const std::string name(300, 'n');
  const model::Profile profile = test::sketch({{name, {name.c_str()}, 10ms, 200}});
  const Report report(profile);
  std::istringstream lines(terminal_report(report, {.width = 60}));
  for (std::string line; std::getline(lines, line);) EXPECT_LE(display_width(line), 60) << line;
  EXPECT_THAT(terminal_report(report, {}), Not(HasSubstr("…")));
}

TEST(TerminalReport, HasNoEscapesButItsOwnColours) {
  const model::Profile profile = hostile();
  const Report report(profile);
  const std::string plain = terminal_report(report, {});
  EXPECT_EQ(plain.find_first_of("\x1b\xff\x85"), std::string::npos);
  EXPECT_THAT(plain, HasSubstr("Größe"));
  EXPECT_THAT(terminal_report(report, {.colour = true}), HasSubstr("\x1b[1mHot methods"));
}

TEST(TerminalReport, SaysWhenThereIsNothing) {
  const model::Profile profile;
  const std::string text = terminal_report(Report(profile), {});
  EXPECT_THAT(text, HasSubstr("No CPU samples"));
  EXPECT_THAT(text, Not(HasSubstr("%")));
}

TEST(TerminalReport, ShowsWallTimeAndLocksAndFoldsIdleThreads) {
  const model::Profile profile = test::contended_shop(2000);
  const std::string text = terminal_report(Report(profile), {});
  EXPECT_THAT(text, HasSubstr("off by about 980 ms"));
  EXPECT_EQ(text.substr(text.find("Wall time")), R"(Wall time (summed over a group's threads)
         Time   Share  Thread, and where it did not run
         16 s          worker-* (2 threads): 62.5% blocked, 25.0% native, 6.2% running, 6.2% parked
         10 s   62.5%    blocked  Cache.get:20
          4 s   25.0%    native   run in java.net.Socket.read
          1 s    6.2%    parked   run in java.util.concurrent.Semaphore.acquire
          8 s          loader: 75.0% sleeping, 25.0% running
          6 s   75.0%    sleeping Cache.load:12 in java.lang.Thread.sleep
  Idle, always seen in the same wait: idle-* (2,000 threads).

Locks (time waited, summed over the waiters)
         Time   Share  Class of lock, who waited, and what the holder was doing
         10 s          monitor Cache: 2 threads waited
         10 s  100.0%    waiter worker-*: Cache.get:20
          9 s   90.0%    holder loader: Cache.load:12 in java.lang.Thread.sleep
          1 s   10.0%    holder loader: [unknown stack]
          1 s          Semaphore: 1 thread waited
          1 s  100.0%    waiter worker-2: run in java.util.concurrent.Semaphore.acquire
          1 s  100.0%    holder unknown: the lock records none, or was changing hands
)");
}

TEST(TerminalReport, NamesOnlyTheLastDumpsDeadlockAndNoLocksIfNobodyWaited) {
  model::Profile profile = test::contended_shop();
  profile.activity.lock_waits.clear();
  test::add_deadlock(profile, "teller", "auditor\n");
  EXPECT_THAT(terminal_report(Report(profile), {}),
              testing::AllOf(HasSubstr("has 1 deadlock"), HasSubstr("teller, auditor\\n."),
                             HasSubstr("`vmscope threads FILE`"), Not(HasSubstr("Locks"))));
  profile.dumps.emplace_back();
  EXPECT_THAT(terminal_report(Report(profile), {}), Not(HasSubstr("deadlock")));
}

TEST(JsonReport, HasWallTimeAndLocks) {
  const model::Profile profile = test::contended_shop();
  const nlohmann::json json = nlohmann::json::parse(json_report(Report(profile)));
  EXPECT_EQ(json["events"], R"({"cpu": 200, "wall": 12, "lock": 4, "thread": 2})"_json);
  EXPECT_EQ(json["wall"][2], R"({"name": "idle-*", "threads": 3, "idle": true, "time_s": 30,
      "states": {"parked_s": 30}, "waits": [{"time_s": 30, "method": "java.util.concurrent.DelayQueue.take",
      "line": null, "callee": "java.util.concurrent.locks.LockSupport.park", "state": "parked"}]})"_json);
  EXPECT_EQ(json["locks"][0], R"({"class": "Cache", "monitor": true, "waited_s": 10, "threads": 2,
      "waiters": [{"time_s": 10, "method": "Cache.get", "line": 20, "callee": null, "thread": "worker-*"}],
      "holders": [
        {"time_s": 9, "method": "Cache.load", "line": 12, "callee": "java.lang.Thread.sleep", "thread": "loader"},
        {"time_s": 1, "method": null, "line": null, "callee": null, "thread": "loader"}]})"_json);
}

TEST(JsonReport, HasTheDocumentedKeys) {
  const model::Profile profile = shop();
  nlohmann::json json = nlohmann::json::parse(json_report(Report(profile)));
  EXPECT_EQ(json["methods"][0], R"({"name": "parse", "self_s": 3.4, "total_s": 3.4})"_json);
  EXPECT_EQ(json["threads"][2], R"({"name": "main", "tid": 0, "kind": "application", "cpu_s": 0.4,
      "samples": 100, "incomplete_stacks": 100, "truncated_stacks": 0})"_json);
  for (const char* key : {"title", "evidence", "advice"}) EXPECT_TRUE(json["findings"][0][key].is_string());
  for (const char* list : {"methods", "threads", "findings"}) json.erase(list);
  EXPECT_EQ(json, R"({"program": "com.example.Shop", "pid": 4711, "host": "web-3", "runtime": "Test VM 21",
      "engine": "timer", "interval_s": 0.01, "duration_s": 2, "process_cpu_s": 4.2, "sampled_cpu_s": 4,
      "events": {"cpu": 460}, "lost_samples": 2, "incomplete_stacks": 100, "truncated_stacks": 0,
      "notes": ["The file is cut off."]})"_json);
}

TEST(JsonReport, CarriesAnyNameAsAscii) {
  const model::Profile profile = hostile();
  const std::string text = json_report(Report(profile));
  EXPECT_TRUE(
      std::ranges::all_of(text, [](char byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); }));
  EXPECT_EQ(nlohmann::json::parse(text)["methods"][0]["name"], "</script>\x1b[2J\n\ufffd\u0085Größe");
}

TEST(Page, HoldsNoTextFromTheTargetAsMarkup) {
  const model::Profile profile = hostile();
  EXPECT_THAT(html_page(Report(profile)), Not(HasSubstr("Größe")));
}

}  // namespace
}  // namespace vmscope::views
