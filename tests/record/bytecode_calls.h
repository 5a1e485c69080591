#pragma once

#include "harness.h"

namespace vmscope::test {

/// Holds sampled stacks against the calls that `javap` finds in the class files.
struct CallCheck {
  size_t distinct_calls = 0;
  Words impossible;  ///< `caller:line -> callee`, for each call that the caller does not make on that line.
};

/// Checks every call from a method whose name starts with `prefix`. Stubs between two methods are passed
/// over.
CallCheck check_calls(const Recording& recording, std::string_view prefix, const Jdk& jdk,
                      const std::string& class_path);

}  // namespace vmscope::test
