#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <random>

#include "formats/input_file.h"
#include "formats/source.h"
#include "formats/thread_dump/reader.h"
#include "os/error.h"
#include "support/temp_dir.h"
#include "views/threads/jstack.h"

namespace vmscope::formats {
namespace {

using namespace std::chrono_literals;
using model::DumpedThread;
using model::LockUse;
using model::ThreadState;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Locks = model::ThreadDump::Locks;
using enum LockUse::Kind;

const std::string kDump = R"(2024-05-01 12:00:00
Full thread dump Test VM (25 mixed mode):

"main" #1 [17] prio=5 os_prio=0 cpu=12,50ms elapsed=1.00s tid=0x00007f01 nid=17 waiting for monitor entry  [0x00007f02]
   java.lang.Thread.State: BLOCKED (on object monitor)
	at shop.Cart.add(Cart.java:12)
	- waiting to lock <0x00000000000000a0> (a java.lang.Class for shop.Cart)
	at shop.Cart$$Lambda$7/0x0000000800c03000.run(Unknown Source)
	at java.lang.Thread.run(java.base@25/Thread.java:99)

   Locked ownable synchronizers:
	- <0x00000000000000b0> (a shop.Gate$Sync)

"carrier" #2 [18] daemon prio=5 os_prio=0 tid=0x00007f03  [0x00007f04]
   Carrying virtual thread #30
	at jdk.internal.vm.Continuation.run(java.base@25/Continuation.java:251)
   Mounted virtual thread #30
	at jdk.internal.misc.Unsafe.park(java.base@25/Native Method)
	at shop.Cart.save(Cart.java:40)
	- locked <0x00000000000000a0> (a java.lang.Class for shop.Cart)

"VM Thread" os_prio=0 tid=0x00007f05 nid=0x13 runnable

JNI global refs: 6, weak refs: 0
)";

const std::string kJson =
    R"json({"threadDump": {"time": "2024-05-01T12:00:00.5Z", "threadContainers": [{"threads": [
{"tid": "30", "name": "v", "virtual": true, "state": "TIMED_WAITING", "carrier": "2",
 "monitorsOwned": [{"locks": ["shop.Cart@a0", null], "depth": 1}], "parkBlocker": {"object": "shop.Gate$Sync@b0"},
 "stack": ["java.base\/jdk.internal.misc.Unsafe.park(Native Method)", "app\/\/shop.Cart.save(Cart.java:40)"]},
{"tid": "2", "name": "carrier", "state": "BLOCKED", "blockedOn": "shop.Cart@a0", "stack": []}]}]}})json";

model::Profile read_dumps(std::string_view text) {
  model::Profile profile;
  read_thread_dumps(text, profile);
  return profile;
}

std::vector<std::string> frames_of(const model::Profile& profile, const DumpedThread& thread) {
  std::vector<std::string> texts;
  views::for_each_frame(profile.stacks, thread.stack, [&](model::FrameId frame, uint32_t) {
    texts.push_back(views::frame_text(profile.frames, frame));
  });
  return texts;
}

std::string as_jstack(const model::Profile& profile) {
  std::string text;
  views::write_jstack(analysis::DumpReport(profile), [&](std::string_view part) { text += part; });
  return text;
}

template <typename Change>
std::string with_lines(std::string_view text, Change change) {
  std::string changed;
  for (size_t end = 0, number = 0; (end = text.find('\n')) != std::string::npos; text.remove_prefix(end + 1))
    changed += change(std::string(text.substr(0, end)), number++) + '\n';
  return changed;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(ThreadDumpText, GivesThreadsFramesAndLocks) {
  const model::Profile profile = read_dumps(kDump);
  EXPECT_EQ(profile.origin.runtime, "Test VM (25 mixed mode)");
  EXPECT_THAT(profile.notes, IsEmpty());
  ASSERT_EQ(profile.dumps.size(), 1);
  EXPECT_EQ(profile.dumps[0].locks, Locks::kAll);
  const std::vector<DumpedThread>& threads = profile.dumps[0].threads;
  ASSERT_EQ(threads.size(), 4);
  EXPECT_EQ(threads[0], (DumpedThread{.name = "main",
                                      .java_id = 1,
                                      .os_id = 17,
                                      .priority = 5,
                                      .state = ThreadState::kBlocked,
                                      .cpu = 12500us,
                                      .stack = threads[0].stack,
                                      .locks = {{kEntering, 0, 0xa0, "java.lang.Class for shop.Cart"},
                                                {kOwned, 0, 0xb0, "shop.Gate$Sync"}}}));
  EXPECT_THAT(frames_of(profile, threads[0]),
              ElementsAre("shop.Cart.add(Cart.java:12)", "shop.Cart$$Lambda.run(Unknown Source)",
                          "java.lang.Thread.run(Thread.java:99)"));
  EXPECT_EQ(threads[1].os_id, 18);
  EXPECT_EQ(threads[2], (DumpedThread{.java_id = 30,
                                      .is_virtual = true,
                                      .carrier = 1,
                                      .state = ThreadState::kParked,
                                      .stack = threads[2].stack,
                                      .locks = {{kLocked, 1, 0xa0, "java.lang.Class for shop.Cart"}}}));
  EXPECT_EQ(threads[3], (DumpedThread{.name = "VM Thread", .os_id = 0x13, .is_java = false}));
}

TEST(ThreadDumpText, TakesAnyName) {
  for (const std::string name : {"", "a\"b", "\"", "x\" #9 tid=0x1 nid=0x2", "two\nlines", "a\n\n \"b\" c",
                                 "Full thread dump VM:", "{\"threadDump\": 1}"}) {
    const model::Profile profile = read_dumps(replaced(kDump, "\"carrier\"", '"' + name + '"'));
    ASSERT_EQ(profile.dumps.size(), 1) << name;
    EXPECT_EQ(profile.dumps[0].threads.at(1).name, name);
    EXPECT_EQ(profile.dumps[0].threads.at(1).java_id, 2) << name;
  }
  EXPECT_EQ(read_dumps(replaced(kDump, "main", "\xED\xA0\xBD\xED\xB8\x80")).dumps.at(0).threads[0].name, "😀");
}

TEST(ThreadDumpText, IsFoundInALog) {
  const auto expected = read_dumps(kDump).dumps;
  const std::string trace = "java.io.IOException: no\n\tat shop.Other.fail(Other.java:1)\n";
  EXPECT_EQ(read_dumps("started\n" + trace + kDump + trace).dumps, expected);
  EXPECT_EQ(read_dumps(replaced(kDump, "   Locked own", trace + "   Locked own")).dumps, expected);
  EXPECT_EQ(read_dumps(replaced(kDump, "Full", "INFO Watchdog - Full")).dumps, expected);
  EXPECT_EQ(
      read_dumps(with_lines(kDump, [](const std::string& line,
                                      size_t) { return line.empty() ? line : line + "\n\"GET /\" 200"; }))
          .dumps,
      expected);
  EXPECT_EQ(read_dumps(with_lines(kDump,
                                  [](const std::string& line, size_t number) {
                                    return fmt::format(
                                        "web-1 | 12:00:00.{} {}\nweb-2 | 12:00:00.1 \tat a.B.c(B.java:1)",
                                        number * 9, line);
                                  }))
                .dumps,
            expected);
}

TEST(ThreadDumpText, NeverTakesAnExceptionsFramesForAThreads) {
  const model::Profile profile = read_dumps(
      replaced(kDump, "\tat shop.Cart$$", "java.io.IOException\n\tat a.B.c(B.java:1)\n\tat shop.Cart$$"));
  EXPECT_THAT(frames_of(profile, profile.dumps.at(0).threads[0]),
              ElementsAre("shop.Cart.add(Cart.java:12)", "[incomplete](Unknown Source)"));
}

TEST(ThreadDumpText, TimesASeriesByItsDates) {
  const model::Profile profile = read_dumps(kDump + replaced(kDump, "12:00:00", "12:01:05"));
  ASSERT_EQ(profile.dumps.size(), 2);
  EXPECT_EQ(profile.dumps[0].time, 0s);
  EXPECT_EQ(profile.dumps[1].time, 65s);
}

TEST(ThreadDumpText, SaysWhereItIsCutOff) {
  const model::Profile profile = read_dumps(kDump.substr(0, kDump.find("a0> (a") + 1));
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("ends on line 7, at thread \"main\"")));
  EXPECT_THAT(profile.dumps.at(0).threads.at(0).locks, IsEmpty());
  EXPECT_THAT(read_dumps(kJson.substr(0, kJson.find("app"))).notes,
              ElementsAre(HasSubstr("line 4, at thread \"v\"")));
}

TEST(ThreadDumpText, EveryPrefixGivesOnlyWhatTheWholeHolds) {
  for (const std::string& text : {kDump, kJson}) {
    const std::vector<DumpedThread> whole = read_dumps(text).dumps.at(0).threads;
    for (size_t size = 0; size < text.rfind(text == kDump ? "JNI" : "}"); ++size) {
      // A copy of the exact size lets AddressSanitizer see a read_dumps past the end.
      const std::vector<char> bytes(text.data(), text.data() + size);
      const model::Profile profile = read_dumps({bytes.data(), size});
      if (profile.dumps.empty()) continue;
      EXPECT_EQ(profile.notes.size(), 1) << size;
      for (size_t i = 0; i < profile.dumps[0].threads.size(); ++i) {
        const DumpedThread& thread = profile.dumps[0].threads[i];
        EXPECT_THAT(thread.name, testing::AnyOf("", whole.at(i).name)) << size;
        EXPECT_THAT(thread.locks, testing::IsSubsetOf(whole[i].locks)) << size;
      }
    }
  }
}

TEST(ThreadDumpText, ModernisesOldLockLines) {
  const model::Profile profile = read_dumps(R"("idle" tid=0x1 nid=0x1 in Object.wait()
   java.lang.Thread.State: WAITING (on object monitor)
	at java.lang.Object.wait(Native Method)
	- waiting on <no object reference available>
	at A.a(A.java:1)
	- waiting to re-lock in wait() <0xa> (a A)
"notified" Id=2 BLOCKED on A@a owned by "holder" Id=4
	at java.lang.Object.wait(Native Method)
	-  waiting on A@a
#4 "holder" RUNNABLE
    at A.a(A.java:2)
    - locked <A@a>
)");
  const std::vector<DumpedThread>& threads = profile.dumps.at(0).threads;
  ASSERT_EQ(threads.size(), 3);
  EXPECT_THAT(threads[0].locks, ElementsAre(LockUse{kWaitingOn}, LockUse{kLocked, 1, 0xa, "A"}));
  EXPECT_THAT(threads[1].locks, ElementsAre(LockUse{kRelocking, 0, 0xa, "A"}));
  EXPECT_THAT(threads[2].locks, ElementsAre(LockUse{kLocked, 0, 0xa, "A"}));
  EXPECT_EQ(read_dumps(replaced(kDump, "waiting to lock", "locked")).dumps, read_dumps(kDump).dumps);
}

TEST(ThreadDumpText, TakesOwnersFromTheListOfDeadlocks) {
  std::string text;
  for (const char* object : {"a", "b", "c"}) {
    text += fmt::format("\"same\" tid=0x1\n\tat A.a(A.java:1)\n\t- parking to wait for  <0x{}> (a Sync)\n",
                        object);
  }
  text += R"(Found one Java-level deadlock:
"same":
  waiting for ownable synchronizer 0xa, (a Sync),
  which is held by "same"
"same":
  waiting for ownable synchronizer 0xb, (a Sync),
  which is held by "same"
)";
  const std::vector<DumpedThread> threads = read_dumps(text).dumps.at(0).threads;
  EXPECT_EQ(threads.at(0).locks.back(), (LockUse{kOwned, 0, 0xb, "Sync"}));
  EXPECT_EQ(threads.at(1).locks.back(), (LockUse{kOwned, 0, 0xa, "Sync"}));
  EXPECT_THAT(read_dumps(replaced(text, "<0xc>", "<0xb>")).notes,
              ElementsAre(HasSubstr("reports a deadlock")));
}

TEST(ThreadDumpJson, GivesStatesLocksAndCarriers) {
  const model::Profile profile = read_dumps(kJson + kJson);
  EXPECT_EQ(profile.origin.start, 1714564800500ms);
  ASSERT_EQ(profile.dumps.size(), 2);
  EXPECT_FALSE(profile.dumps[0].is_atomic);
  EXPECT_EQ(profile.dumps[0].locks, Locks::kMonitors);
  const DumpedThread& thread = profile.dumps[0].threads.at(0);
  EXPECT_EQ(thread, (DumpedThread{.name = "v",
                                  .java_id = 30,
                                  .is_virtual = true,
                                  .carrier = 1,
                                  .state = ThreadState::kParked,
                                  .has_timeout = true,
                                  .stack = thread.stack,
                                  .locks = {{kParkedOn, 0, 0xb0, "shop.Gate$Sync"},
                                            {kEliminated, 1},
                                            {kLocked, 1, 0xa0, "shop.Cart"}}}));
  EXPECT_THAT(frames_of(profile, thread),
              ElementsAre("jdk.internal.misc.Unsafe.park(Native Method)", "shop.Cart.save(Cart.java:40)"));
}

TEST(TextSource, ReadsTheSameHoweverItWasSaved) {
  const test::TempDir folder;
  const auto expected = read_dumps(kDump).dumps;
  const std::string crlf = with_lines(kDump, [](const std::string& line, size_t) { return line + '\r'; });
  std::string utf16 = "\xff\xfe";
  for (const char c : crlf) utf16 += {c, '\0'};
  EXPECT_EQ(read_source(folder.write("utf8", "\xef\xbb\xbf" + crlf)).dumps, expected);
  EXPECT_EQ(read_source(folder.write("rotated", std::string(9, '\0') + kDump)).dumps, expected);
  EXPECT_EQ(read_source(folder.write("pasted", replaced(kDump, "thread dump", "thread\u00a0dump"))).dumps,
            expected);
  EXPECT_EQ(read_source(folder.write("utf16", utf16)).dumps, expected);

  const std::string packed = folder / "packed";
  gzFile file = gzopen(packed.c_str(), "wb");
  gzputs(file, kDump.c_str());
  gzclose(file);
  EXPECT_EQ(read_source(packed).dumps, expected);
  std::filesystem::resize_file(packed, std::filesystem::file_size(packed) - 30);
  EXPECT_THAT(read_source(packed).notes, ElementsAre(HasSubstr("ends on line"), HasSubstr("gzip")));
}

TEST(TextSource, IsRefusedPastTheSizeLimit) {
  const test::TempDir folder;
  const std::string path = folder.write("huge", std::string(8192, 'x'));
  std::filesystem::resize_file(path, InputFile::kSizeLimit + 1);
  EXPECT_THAT([&] { read_source(path); }, testing::ThrowsMessage<Error>(HasSubstr("more than the 1 GiB")));
}

/// Dumps as a JVM could give them, with printable names.
class RandomDumps {
 public:
  explicit RandomDumps(uint32_t seed) : random_(seed) {
    profile.origin.start = 1714564800s;
    for (uint32_t i = 0, count = 1 + below(3); i < count; ++i) {
      model::ThreadDump dump{.time = i * 7s, .is_atomic = below(2) == 0, .locks = Locks(below(3))};
      for (uint32_t id = 1, last = 1 + below(8); id <= last; ++id)
        dump.threads.push_back(thread(id, dump.locks));
      if (dump.threads.size() > 1 && dump.threads[1].is_virtual) dump.threads[1].carrier = 0;
      if (below(2) == 0) dump.threads.push_back({.name = name(), .os_id = 99, .is_java = false});
      profile.dumps.push_back(std::move(dump));
    }
  }

  model::Profile profile;

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }

  std::string name() {
    constexpr std::array kParts = {"\"", " ", "#1", "tid=0x1", "é", "at ", "(", ")", "- ", "daemon", "\\"};
    std::string text;
    for (uint32_t i = below(5); i > 0; --i) text += kParts[below(kParts.size())];
    return text;
  }

  DumpedThread thread(uint32_t id, Locks locks) {
    DumpedThread made{.name = name(),
                      .java_id = id,
                      .is_daemon = below(2) == 0,
                      .is_virtual = below(3) == 0,
                      .state = ThreadState(below(model::index(model::kLastThreadState) + 1))};
    if (below(2) == 0) made.os_id = 1 + below(99999);
    if (below(2) == 0) made.priority = 1 + below(10);
    if (below(2) == 0) made.cpu = below(999999) * 10us;
    const bool is_waiting = made.state == ThreadState::kWaiting || made.state == ThreadState::kParked;
    made.has_timeout = is_waiting && below(2) == 0;

    std::vector<model::FrameId> frames(1 + below(4));
    for (model::FrameId& frame : frames) {
      const model::Function function{fmt::format("a.B$C.m{}", below(3)), below(2) == 0 ? "B.java" : ""};
      frame = profile.frames.intern(model::Frame{profile.frames.intern(function), below(3)});
    }
    if (made.state == ThreadState::kNative) {
      frames[0] = profile.frames.intern(model::Frame{profile.frames.intern(model::Function{"a.B.read"}), 0,
                                                     model::FrameKind::kNativeMethod});
    }
    made.stack = profile.stacks.intern(frames);

    if (locks == Locks::kNone) return made;
    const auto add = [&](LockUse::Kind kind, uint32_t frame) {
      made.locks.push_back({kind, frame, below(5), below(4) == 0 ? "" : "a.Sync"});
    };
    if (made.state == ThreadState::kBlocked) add(below(2) == 0 ? kEntering : kRelocking, 0);
    if (is_waiting) add(made.state == ThreadState::kParked ? kParkedOn : kWaitingOn, 0);
    if (made.state == ThreadState::kRunning && below(2) == 0) made.locks.push_back({kClassInit, 0, 0, "a.B"});
    for (uint32_t frame = below(3); frame < frames.size(); frame += below(3))
      add(below(4) == 0 ? kEliminated : kLocked, frame);
    if (below(2) == 0) add(kOwned, 0);
    return made;
  }

  std::mt19937 random_;
};

RC_GTEST_PROP(JstackFormat, ReadsBackAsTheSameDumps, (uint32_t seed)) {
  model::Profile profile = RandomDumps(seed).profile;
  const std::string text = as_jstack(profile);
  RC_LOG() << text;
  // Read into the same tables, equal stacks have equal ids.
  const std::vector<model::ThreadDump> written = std::exchange(profile.dumps, {});
  read_thread_dumps(text, profile);
  RC_ASSERT(profile.notes.empty());
  RC_ASSERT(profile.dumps == written);
}

RC_GTEST_PROP(JstackFormat, SurvivesAnyCutOrChangedByte,
              (uint32_t seed, uint32_t cut, uint32_t place, char byte)) {
  std::string text = as_jstack(RandomDumps(seed).profile);
  text[place % text.size()] = byte;
  text.resize(cut % text.size());
  const model::Profile profile = read_dumps(text);
  if (profile.dumps.empty()) return;
  RC_ASSERT(read_dumps(as_jstack(profile)).dumps.size() == profile.dumps.size());
}

}  // namespace
}  // namespace vmscope::formats
