#pragma once

#include <vector>

#include "analysis/findings.h"
#include "analysis/waiting.h"

namespace vmscope::analysis {

/// Everything that `vmscope report` shows of a profile, in any of its forms.
struct Report {
  explicit Report(const model::Profile& source)
      : profile(source),
        tree(build_call_tree(profile)),
        methods(hot_methods(tree)),
        threads(thread_times(profile, tree)),
        thread_groups(group_threads(profile, tree, threads)),
        coverage(measure_coverage(profile, threads)),
        wall_groups(analysis::wall_groups(profile)),
        locks(lock_times(profile)),
        findings(find_findings(profile, tree, methods, coverage)) {}
  /// The profile must outlive the report.
  explicit Report(model::Profile&&) = delete;

  const model::Profile& profile;
  CallTree tree;
  std::vector<MethodTime> methods;
  std::vector<ThreadTime> threads;
  std::vector<ThreadGroup> thread_groups;
  Coverage coverage;
  std::vector<WallGroup> wall_groups;
  std::vector<LockTime> locks;
  std::vector<Finding> findings;
};

}  // namespace vmscope::analysis
