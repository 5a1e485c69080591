#include "analysis/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "analysis/lanes.h"
#include "support/contended_shop.h"
#include "support/random_samples.h"

namespace vmscope::analysis {
namespace {

using namespace std::chrono_literals;
using model::FrameKind;
using test::marker_frame;
using test::sketch;
using test::SketchSample;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

using Times = std::map<std::string, int64_t>;

std::vector<std::string> group_names(const std::vector<std::string>& thread_names) {
  std::vector<SketchSample> samples;
  samples.reserve(thread_names.size());
  for (const std::string& name : thread_names) samples.push_back({name, {"run"}});
  const model::Profile profile = sketch(samples);
  const Report report(profile);
  std::vector<std::string> names;
  for (const ThreadGroup& group : report.thread_groups) names.push_back(group.name);
  return names;
}

template <typename Kind>
bool finds(const model::Profile& profile) {
  return std::ranges::any_of(Report(profile).findings,
                             [](const Finding& finding) { return std::holds_alternative<Kind>(finding); });
}

/// 1,000 samples, spread evenly over ten methods.
model::Profile healthy_profile() {
  std::vector<SketchSample> samples;
  for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}) {
    samples.push_back({"main", {"run", name}, 10ms, 100});
  }
  return sketch(samples);
}

TEST(HotMethods, AgreeWithAWalkOverEverySample) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<SketchSample> samples = test::random_samples();
    Times expected_self;
    Times expected_total;
    for (const SketchSample& sample : samples) {
      std::set<std::string> names;
      for (const test::SketchFrame& frame : sample.root_first) names.insert(frame.name);
      for (const std::string& name : names) expected_total[name] += sample.weight.count();
      expected_self[sample.root_first.back().name] += sample.weight.count();
    }

    const model::Profile profile = sketch(samples);
    const Report report(profile);
    Times self;
    Times total;
    for (const MethodTime& time : report.methods) {
      if (time.self > 0ns) self[report.tree.methods[time.method]] = time.self.count();
      total[report.tree.methods[time.method]] = time.total.count();
    }
    RC_ASSERT(self == expected_self);
    RC_ASSERT(total == expected_total);
    RC_ASSERT(std::ranges::is_sorted(report.methods, std::greater(), &MethodTime::self));
  }));
}

TEST(HotMethods, CountDeepRecursionOnce) {
  const model::Profile profile = sketch({{"main", std::vector<test::SketchFrame>(200'000, "descend")}});
  const Report report(profile);
  ASSERT_EQ(report.methods.size(), 1);
  EXPECT_EQ(report.methods[0].self, 10ms);
  EXPECT_EQ(report.methods[0].total, 10ms);
}

TEST(HotMethods, TellWhichOnlyDelegate) {
  const model::Profile profile = sketch({{"main", {"start", {"serve", FrameKind::kBaseline}, "read"}},
                                         {"main", {"start", {"serve", FrameKind::kOptimized}, "write"}}});
  const Report report(profile);
  for (const MethodTime& time : report.methods) {
    EXPECT_EQ(time.only_delegates, report.tree.methods[time.method] == "start");
  }
}

TEST(CallTree, LeadsFromEachSampleBackThroughItsFrames) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<SketchSample> samples = test::random_samples();
    const CallTree tree = build_call_tree(sketch(samples));
    for (size_t i = 0; i < samples.size(); ++i) {
      NodeId node = tree.sample_nodes[i];
      for (size_t depth = samples[i].root_first.size(); depth-- > 0; node = tree.nodes[node].parent) {
        RC_ASSERT(tree.methods[tree.nodes[node].method] == samples[i].root_first[depth].name);
        RC_ASSERT(tree.nodes[node].kind == samples[i].root_first[depth].kind);
        RC_ASSERT(node <= tree.sample_nodes[i] && tree.sample_nodes[i] < tree.nodes[node].end);
      }
      RC_ASSERT(node == CallTree::kRoot);
    }
  }));
}

TEST(CallTree, MergesLinesAndLeavesOutUnsampledStacks) {
  const CallTree tree = build_call_tree(sketch({{"main", {{"run", FrameKind::kOptimized, 1}}},
                                                {"main", {{"run", FrameKind::kOptimized, 2}}},
                                                {"main", {"run", "idle"}, 10ms, 0}}));
  ASSERT_EQ(tree.nodes.size(), 2);
  EXPECT_EQ(tree.nodes[NodeId{1}].self, 20ms);
}

TEST(Threads, GroupPoolsButNotWordsWithDigits) {
  EXPECT_THAT(group_names({"main", "pool-1-thread-1", "pool-1-thread-12", "pool-2-thread-1",
                           "pool-2-thread-2", "http-8080-exec-7", "C1 CompilerThre", "C2 CompilerThre",
                           "GC Thread#0", "GC Thread#1", "worker1", "worker2"}),
              UnorderedElementsAre("main", "pool-1-thread-*", "pool-2-thread-*", "http-8080-exec-7",
                                   "C1 CompilerThre", "C2 CompilerThre", "GC Thread#*", "worker*"));
}

TEST(Threads, FoldAHundredThousandShortLivedPools) {
  std::vector<std::string> names(100'000);
  for (size_t i = 0; i < names.size(); ++i) names[i] = "pool-" + std::to_string(i) + "-thread-1";
  EXPECT_THAT(group_names(names), ElementsAre("pool-*-thread-*"));
}

TEST(Threads, SumWeightsAndRankTheirMethods) {
  const model::Profile profile = sketch({{"main", {"start"}, 1ms, 9},
                                         {"worker-1", {"run", "read"}, 4ms},
                                         {"worker-2", {"run", "read"}, 10ms},
                                         {"worker-2", {"run", "write"}, 12ms}});
  const Report report(profile);
  const ThreadGroup& workers = report.thread_groups.at(0);
  EXPECT_EQ(workers.cpu, 26ms);
  EXPECT_EQ(profile.threads[workers.threads.at(0)].name, "worker-2");
  EXPECT_EQ(report.tree.methods[workers.hottest_methods.at(0).method], "read");
  EXPECT_EQ(workers.hottest_methods.at(0).self, 14ms);
}

TEST(Coverage, CountsStacksThatLackTheirRoot) {
  const model::Profile profile = sketch({{"a", {marker_frame(model::marker::kIncomplete), "f"}, 4ms, 2},
                                         {"a", {marker_frame(model::marker::kTruncated), "f"}},
                                         {"b", {}},
                                         {"b", {"run", marker_frame(model::marker::kUnknownMethod), "f"}}});
  const Coverage coverage = Report(profile).coverage;
  EXPECT_EQ(coverage.samples, 5);
  EXPECT_EQ(coverage.incomplete_stacks, 3);
  EXPECT_EQ(coverage.truncated_stacks, 1);
  EXPECT_EQ(coverage.sampled_cpu, 38ms);
}

TEST(Coverage, HasAWiderMarginForUnequalWeights) {
  const model::Profile equal = sketch({{"a", {"f"}, 10ms, 400}});
  const model::Profile unequal = sketch({{"a", {"f"}, 10ms, 399}, {"a", {"f"}, 1s}});
  EXPECT_NEAR(Report(equal).coverage.margin, 0.049, 1e-9);
  EXPECT_GT(Report(unequal).coverage.margin, 0.15);
}

TEST(Findings, AreNoneForAHealthyProfile) {
  const model::Profile profile = healthy_profile();
  EXPECT_THAT(Report(profile).findings, IsEmpty());
}

TEST(Findings, DoubtAProfileWithGaps) {
  EXPECT_TRUE(finds<TooFewSamples>(sketch({})));
  model::Profile profile = healthy_profile();
  profile.totals.lost_samples = 5;
  profile.totals.process_cpu += 500ms;
  EXPECT_FALSE(finds<LostSamples>(profile) || finds<UncoveredCpu>(profile));
  profile.totals.lost_samples = 50;
  profile.totals.process_cpu += 2s;
  EXPECT_TRUE(finds<LostSamples>(profile) && finds<UncoveredCpu>(profile));
}

TEST(Findings, DoubtAProfileOfBrokenStacks) {
  const auto with_broken = [](size_t count) {
    return sketch({{"main", {"run", "f"}, 10ms, 1000},
                   {"main", {marker_frame(model::marker::kIncomplete), "f"}, 10ms, count}});
  };
  EXPECT_FALSE(finds<BrokenStacks>(with_broken(10)));
  EXPECT_TRUE(finds<BrokenStacks>(with_broken(100)));
}

TEST(Findings, NameADominantMethodWithTheCallersOfMostOfItsTime) {
  const model::Profile profile = sketch({{"main", {"left", "scan", "equals"}, 10ms, 400},
                                         {"main", {"right", "scan", "equals"}, 10ms, 400},
                                         {"main", {"left", "equals"}, 10ms, 200}});
  const Report report(profile);
  const auto& finding = std::get<DominantMethod>(report.findings.at(0));
  EXPECT_EQ(report.tree.methods[finding.time.method], "equals");
  ASSERT_EQ(finding.callers.size(), 1);
  EXPECT_EQ(report.tree.methods[finding.callers[0]], "scan");
}

TEST(Findings, BlameNeitherChanceNorAMarker) {
  EXPECT_FALSE(finds<DominantMethod>(sketch({{"main", {"a"}, 10ms, 3}, {"main", {"b"}, 10ms, 2}})));
  EXPECT_FALSE(finds<DominantMethod>(sketch({{"main", {}, 10ms, 1000}})));
}

TEST(Lanes, KeepEachStatesTimeWhenTheyMergeToFitTheLimits) {
  model::Profile profile = test::contended_shop();
  const model::ThreadId flicker = profile.threads.add({.name = "flicker"});
  for (Nanos time{}; time < 10s; time += 40ms) {
    profile.activity.wall.push_back({time, flicker, model::ThreadState::kRunning});
    profile.activity.wall.push_back({time + 10ms, flicker, model::ThreadState::kSleeping});
  }
  const std::vector<WallGroup> groups = wall_groups(profile);
  EXPECT_EQ(thread_lanes(profile, groups).lanes[2].spans.size(), 500);

  const Lanes lanes = thread_lanes(profile, groups, {.lanes = 4, .spans = 40});
  EXPECT_EQ(lanes.left_out, 3);
  EXPECT_EQ(lanes.resolution, 400ms);
  ASSERT_EQ(lanes.lanes[2].spans.size(), 25);
  for (const Lane::Span& span : lanes.lanes[2].spans)
    EXPECT_EQ(span.states, (StateTimes{0ms, 100ms, 0ms, 0ms, 0ms, 0ms, 300ms}));
  EXPECT_EQ(lanes.lanes[3].spans.size(), 2);
  EXPECT_EQ(lanes.lanes[3].end, 8s);
}

TEST(Lanes, ShowNoStateOutsideAThreadsLife) {
  model::Profile profile = test::contended_shop();
  profile.activity.events[0].time = 5s;
  profile.activity.events[1].time = 7s;
  const Lanes lanes = thread_lanes(profile, wall_groups(profile));
  EXPECT_EQ(lanes.lanes[1].spans.front().start, 5s);
  EXPECT_EQ(lanes.lanes[2].spans.back().states[model::index(model::ThreadState::kSleeping)], 5s);
}

TEST(WallGroups, CountAThreadThatIsStuckOnALockAsNotIdle) {
  model::Profile profile = test::contended_shop(1);
  EXPECT_TRUE(wall_groups(profile).back().is_idle);
  profile.activity.lock_waits.push_back({.duration = 10s, .thread = model::ThreadId{3}});
  EXPECT_FALSE(wall_groups(profile).back().is_idle);
}

}  // namespace
}  // namespace vmscope::analysis
