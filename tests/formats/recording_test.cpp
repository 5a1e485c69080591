#include <fcntl.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "formats/recording/blocks.h"
#include "formats/recording/bytes.h"
#include "formats/recording/reader.h"
#include "formats/recording/sections.h"
#include "formats/recording/writer.h"
#include "formats/source.h"
#include "os/error.h"
#include "support/temp_dir.h"

namespace vmscope::formats {
namespace {

using namespace model;
using namespace recording;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

/// Grows a profile at random, and records it in memory.
class Recorder {
 public:
  explicit Recorder(uint32_t seed) : random_(seed) {
    profile_.origin = {42, "host", "app.Main", "VM 21", "timer", 1'700'000'000s, 10ms};
  }

  /// Makes this many changes of all kinds, then appends a block.
  void add_block(int changes) {
    std::vector<ThreadId> changed;
    for (int i = 0; i < changes; ++i) change(changed);
    profile_.totals = {profile_.totals.duration + 1s, Nanos(random_()), below(3)};
    for (CpuSample sample : profile_.cpu_samples) {
      sample.time -= sample.time % (profile_.origin.cpu_interval / 10);
      samples_.push_back(sample);
    }
    const auto keep = [](auto& all, const auto& rows) { all.insert(all.end(), rows.begin(), rows.end()); };
    const CodeMap& added = profile_.code;
    code_.setup = added.setup;
    code_.heaps = added.heaps;
    keep(code_.methods, added.methods);
    keep(code_.compilations, added.compilations);
    keep(code_.endings, added.endings);
    keep(code_.stubs, added.stubs);
    keep(code_.stub_endings, added.stub_endings);
    keep(code_.machine_code, added.machine_code);
    keep(code_.traps, added.traps);
    keep(code_.decisions, added.decisions);
    keep(activity_.wall, profile_.activity.wall);
    keep(activity_.lock_waits, profile_.activity.lock_waits);
    keep(activity_.events, profile_.activity.events);
    keep(dumps_, profile_.dumps);
    activity_.wall_interval = profile_.activity.wall_interval;
    writer_.append(profile_, changed);
  }

  /// What reading the file must give.
  Profile expected() const {
    Profile profile = profile_;
    profile.cpu_samples = samples_;
    profile.code = code_;
    profile.activity = activity_;
    profile.dumps = dumps_;
    return profile;
  }

  Profile& profile() { return profile_; }
  RecordingWriter& writer() { return writer_; }
  const os::Fd& file() const { return file_; }
  std::string bytes() const { return os::read_file(file_.path()).value(); }

 private:
  uint32_t below(size_t limit) { return random_() % limit; }

  std::string any_text() {
    std::string text(below(12), '\0');
    for (char& byte : text) byte = static_cast<char>(random_());
    return text;
  }

  FrameId any_frame() {
    Frames& frames = profile_.frames;
    if (frames.frame_count() > 0 && below(4) != 0) return FrameId{below(frames.frame_count())};
    if (frames.function_count() == 0 || below(2) == 0) frames.intern(Function{any_text(), any_text()});
    return frames.intern(Frame{FunctionId{below(frames.function_count())},
                               static_cast<uint32_t>(random_() >> below(32)),
                               static_cast<FrameKind>(below(index(kLastFrameKind) + 1))});
  }

  StackId any_stack() {
    // Stacks from the root give one node more successors than a list holds.
    StackId stack{below(2) == 0 ? 0 : below(profile_.stacks.size())};
    for (uint32_t left = below(6); left > 0; --left) stack = profile_.stacks.intern(stack, any_frame());
    return stack;
  }

  /// One row of every kind.
  CodePlace add_code() {
    CodeMap& code = profile_.code;
    if (!code.setup)
      code.setup = {.collector = any_text(), .compact_headers = true, .trap_reasons = {any_text()}};
    code.heaps = {{any_text(), random_(), random_()}};
    const auto row = static_cast<uint32_t>(code_.methods.size() + code.methods.size());
    const Nanos time(random_());
    const uint32_t size = 1 + below(5);
    code.methods.push_back({profile_.frames[any_frame()].function,
                            any_text(),
                            below(100),
                            below(2) == 0,
                            {{{below(9), below(9)}}}});
    code.compilations.push_back({below(99),
                                 below(5),
                                 below(2) == 0 ? std::optional(below(9)) : std::nullopt,
                                 true,
                                 uint64_t{random_()} << 15,
                                 size,
                                 time,
                                 {{JavaMethodId{row}}, {JavaMethodId{below(row + 1)}, 0, -1}}});
    code.endings.push_back({CompilationId{below(row + 1)}, CodeEnding::Kind::kFreed, time});
    code.stubs.push_back({any_text(), random_(), size});
    code.stub_endings.push_back({row, time});
    code.machine_code.push_back({CompilationId{row},
                                 any_text(),
                                 std::string(size, 'x'),
                                 1,
                                 2,
                                 3,
                                 4,
                                 5,
                                 6,
                                 7,
                                 {{size, 1, -1, any_text()}},
                                 {{0, MachineCode::Mark::kLastKind, any_text()}}});
    code.traps.push_back({JavaMethodId{row}, 0, below(256)});
    code.decisions.push_back({below(99), any_text(), below(99), any_text(), any_text()});
    return {CompilationId{row}, below(size)};
  }

  void add_activity(ThreadId thread) {
    ThreadActivity& activity = profile_.activity;
    const Nanos time(random_());
    activity.wall_interval = 100ms;
    activity.wall.push_back(
        {time, thread, below(2) == 0 ? std::optional(kLastThreadState) : std::nullopt, any_stack()});
    activity.lock_waits.push_back({time, 2 * time, thread, any_stack(), profile_.frames[any_frame()].function,
                                   true, thread, any_stack()});
    activity.events.push_back({time, thread, ThreadEvent::Kind::kRename, any_text()});
    profile_.dumps.push_back({time,
                              false,
                              ThreadDump::Locks::kAll,
                              {{any_text(),
                                random_(),
                                below(9),
                                5,
                                true,
                                true,
                                true,
                                0,
                                kLastThreadState,
                                true,
                                time,
                                any_stack(),
                                {{LockUse::kLastKind, below(9), random_(), any_text()}}}}});
  }

  void change(std::vector<ThreadId>& changed) {
    const auto any_thread = [this] { return ThreadId{below(profile_.threads.size())}; };
    switch (profile_.threads.size() == 0 ? 0 : below(16)) {
      case 0:
        profile_.threads.add(
            {below(1 << 22), any_text(), static_cast<ThreadKind>(below(index(kLastThreadKind) + 1))});
        break;
      case 1:
        profile_.threads[changed.emplace_back(any_thread())].name = any_text();
        break;
      case 2:
        profile_.notes.push_back(any_text());
        break;
      case 3:
        profile_.origin.runtime = any_text();
        break;
      case 4:
        any_stack();
        break;
      case 5:
        add_activity(any_thread());
        break;
      default:
        const Nanos weight = below(8) == 0 ? Nanos(random_()) : 4ms * below(4);
        profile_.cpu_samples.push_back({profile_.totals.duration + Nanos(random_()) - 1s, weight,
                                        any_thread(), any_stack(), below(8) == 0 ? add_code() : CodePlace()});
    }
  }

  std::mt19937 random_;
  Profile profile_;
  std::vector<CpuSample> samples_;
  CodeMap code_;
  ThreadActivity activity_;
  std::vector<ThreadDump> dumps_;
  os::Fd file_{memfd_create("recording", MFD_ALLOW_SEALING | MFD_CLOEXEC)};
  RecordingWriter writer_{os::Fd(dup(file_.get())), "test.vmscope"};
};

template <typename Id, typename Rows>
bool same_rows(const Rows& left, const Rows& right, size_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (left[Id{i}] != right[Id{i}]) return false;
  }
  return true;
}

/// Compares all but the notes.
bool same_data(const Profile& left, const Profile& right) {
  if (left.stacks.size() != right.stacks.size() || left.frames.frame_count() != right.frames.frame_count() ||
      left.frames.function_count() != right.frames.function_count()) {
    return false;
  }
  for (StackId id{1}; index(id) < left.stacks.size(); id = StackId{index(id) + 1}) {
    if (left.stacks.parent(id) != right.stacks.parent(id) || left.stacks.leaf(id) != right.stacks.leaf(id))
      return false;
  }
  return left.origin == right.origin && left.totals == right.totals &&
         left.cpu_samples == right.cpu_samples && left.code == right.code &&
         left.activity == right.activity && left.dumps == right.dumps &&
         std::ranges::equal(left.threads, right.threads) &&
         same_rows<FunctionId>(left.frames, right.frames, left.frames.function_count()) &&
         same_rows<FrameId>(left.frames, right.frames, left.frames.frame_count());
}

bool has_valid_ids(const Profile& profile) {
  bool valid = std::ranges::all_of(profile.cpu_samples, [&](const CpuSample& sample) {
    return index(sample.thread) < profile.threads.size() && index(sample.stack) < profile.stacks.size() &&
           sample.weight >= 0ns &&
           (!sample.place || index(sample.place.compilation) < profile.code.compilations.size());
  });
  for (uint32_t id = 1; id < profile.stacks.size(); ++id) {
    valid = valid && index(profile.stacks.parent(StackId{id})) < id &&
            index(profile.stacks.leaf(StackId{id})) < profile.frames.frame_count();
  }
  for (uint32_t id = 0; id < profile.frames.frame_count(); ++id) {
    const Frame& frame = profile.frames[FrameId{id}];
    valid = valid && index(frame.function) < profile.frames.function_count() && frame.kind <= kLastFrameKind;
  }
  return valid;
}

Profile read(std::string_view bytes) {
  return read_recording(bytes, "test.vmscope");
}

template <typename Action>
std::string failure(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no failure";
}

/// A finished recording, and what it holds up to each offset at which a block starts.
struct Example {
  Example() {
    Recorder recorder(1);
    states[recorder.bytes().size()] = {};
    for (const int changes : {15, 0, 15}) {
      recorder.add_block(changes);
      states[recorder.bytes().size()] = recorder.expected();
    }
    recorder.writer().finish();
    bytes = recorder.bytes();
  }

  /// Checks that `profile` has all that precedes the block with this byte, and one more note.
  void expect_sound_up_to(size_t offset, const Profile& profile) const {
    const Profile& expected = std::prev(states.upper_bound(offset))->second;
    EXPECT_TRUE(same_data(profile, expected)) << offset;
    EXPECT_EQ(profile.notes.size(), expected.notes.size() + 1) << offset;
  }

  std::string bytes;
  std::map<size_t, Profile> states;
};

/// A file with one well-framed block of this content.
std::string file_with(std::string_view content) {
  return file_header() + BlockPacker().pack(content);
}

std::string section(Section tag, const Encoder& body) {
  Encoder block;
  block.number(static_cast<uint64_t>(tag));
  block.column(body);
  return std::string(block.bytes());
}

TEST(Recording, GivesBackWhatWasAppendedOnAnySchedule) {
  setenv("RC_PARAMS", "seed=1 max_success=60 max_size=20", 0);
  EXPECT_TRUE(rc::check([] {
    Recorder recorder(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
    recorder.add_block(0);
    for (const int changes : *rc::gen::container<std::vector<int>>(rc::gen::element(0, 1, 2, 10, 300))) {
      recorder.add_block(changes);
      RC_ASSERT(recorder.profile().cpu_samples.empty());
    }
    recorder.writer().finish();
    const Profile profile = read(recorder.bytes());
    RC_ASSERT(same_data(profile, recorder.expected()));
    RC_ASSERT(profile.notes == recorder.expected().notes);
  }));
}

TEST(Recording, OpensUpToTheLastWholeBlockWhereverItIsCut) {
  const Example example;
  for (size_t size = file_header().size(); size < example.bytes.size(); ++size) {
    const Profile profile = read(example.bytes.substr(0, size));
    example.expect_sound_up_to(size, profile);
    EXPECT_THAT(profile.notes.back(), HasSubstr(example.states.contains(size) ? "unfinished" : "cut off"));
  }
}

TEST(Recording, OpensUpToTheBlockWithAFlippedBit) {
  const Example example;
  for (size_t offset = file_header().size(); offset < example.bytes.size(); ++offset) {
    std::string bytes = example.bytes;
    bytes[offset] = static_cast<char>(bytes[offset] ^ 1 << offset % 8);
    const Profile profile = read(bytes);
    example.expect_sound_up_to(offset, profile);
    EXPECT_THAT(profile.notes.back(), HasSubstr("damaged"));
  }
}

TEST(Recording, NoticesAMissingBlock) {
  const Example example;
  const size_t second = std::next(example.states.begin())->first;
  const size_t third = std::next(example.states.begin(), 2)->first;
  example.expect_sound_up_to(second, read(example.bytes.substr(0, second) + example.bytes.substr(third)));
}

TEST(Recording, DistrustsContentThatHasARightChecksum) {
  const Example example;
  const std::string content = BlockUnpacker(example.bytes, "").next().value();
  for (size_t offset = 0; offset < content.size(); ++offset) {
    for (const char byte : {'\x00', '\x01', '\x7f', '\xff', static_cast<char>(content[offset] + 1)}) {
      std::string changed = content;
      changed[offset] = byte;
      EXPECT_TRUE(has_valid_ids(read(file_with(changed)))) << offset;
    }
  }
}

TEST(Recording, RejectsDuplicateRows) {
  Encoder functions;
  for (const char* text : {"name", "file", "name", "file"}) functions.text(text);
  const Profile profile = read(file_with(section(Section::kFunctions, functions)));
  EXPECT_EQ(profile.frames.function_count(), 1);
  EXPECT_THAT(profile.notes, ElementsAre(HasSubstr("a function twice")));
}

TEST(Recording, SkipsSectionsOfANewerWriter) {
  Encoder body;
  body.text("note");
  const Profile profile = read(
      file_with(section(Section{100}, body) + section(Section::kNotes, body) + section(Section::kEnd, {})));
  EXPECT_THAT(profile.notes, ElementsAre("note", HasSubstr("newer vmscope")));
}

TEST(Recording, NeverExpandsWithoutBound) {
  Recorder recorder(1);
  recorder.profile().notes.emplace_back(1 << 20, 'x');
  recorder.add_block(0);
  recorder.writer().finish();
  EXPECT_GE(recorder.bytes().size(), (1 << 20) / 64);
  EXPECT_TRUE(read(recorder.bytes()).notes == recorder.profile().notes);
}

TEST(Recording, StaysReadableWhenAWriteFails) {
  Recorder recorder(1);
  recorder.add_block(20);
  const Profile written = recorder.expected();
  // The file may fill its page, but gain no other: the next block is written in part.
  ASSERT_EQ(ftruncate(recorder.file().get(), 4096), 0);
  ASSERT_EQ(fcntl(recorder.file().get(), F_ADD_SEALS, F_SEAL_GROW), 0);
  EXPECT_THAT(failure([&] { recorder.add_block(2000); }), HasSubstr("cannot write test.vmscope"));
  EXPECT_THAT(failure([&] { recorder.writer().finish(); }), HasSubstr("cannot write test.vmscope"));
  EXPECT_TRUE(same_data(read(recorder.bytes()), written));

  EXPECT_THAT(failure([] { RecordingWriter(os::Fd(open("/dev/full", O_WRONLY | O_CLOEXEC)), "full"); }),
              HasSubstr("No space left"));
}

TEST(Source, IsToldFromItsContent) {
  const test::TempDir folder;
  const Example example;
  EXPECT_TRUE(
      same_data(read_source(folder.write("any.txt", example.bytes)), example.states.rbegin()->second));

  const auto refusal = [](const std::string& path) { return failure([&] { read_source(path); }); };
  std::string newer = example.bytes;
  newer[kMagic.size()] = 2;
  EXPECT_THAT(refusal(folder.write("newer", newer)), HasSubstr("format version 2"));
  EXPECT_THAT(refusal(folder.write("short", example.bytes.substr(0, 10))), HasSubstr("cut off"));
  EXPECT_THAT(refusal(folder.write("empty", "")), HasSubstr("is empty"));
  EXPECT_THAT(refusal(folder.write("a.vmscope", "some text")),
              HasSubstr("neither a vmscope recording nor a thread dump"));
  EXPECT_THAT(refusal("/dev/zero"), HasSubstr("neither a vmscope recording nor a thread dump"));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("is a folder"));
  EXPECT_THAT(refusal(folder / "absent"), HasSubstr("No such file"));
}

}  // namespace
}  // namespace vmscope::formats
