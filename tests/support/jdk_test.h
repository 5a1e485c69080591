#pragma once

#include <gtest/gtest.h>

#include "support/jdk.h"

namespace vmscope::test {

/// A fixture for tests that run once on the JDK on PATH, and skip without one.
class DefaultJdkTest : public testing::Test {
 protected:
  virtual const Jdk& jdk() const { return default_jdk(); }

  void SetUp() override {
    if (const auto reason = jdk().absence()) GTEST_SKIP() << *reason;
  }
};

/// A fixture for tests that run on each JDK, and skip for an absent one:
///
///     using Attach = test::JdkTest;
///     VMSCOPE_ON_EVERY_JDK(Attach);
///     TEST_P(Attach, Works) { test::Child jvm(jdk().command({"Idle"})); }
class JdkTest : public DefaultJdkTest, public testing::WithParamInterface<Jdk> {
 protected:
  const Jdk& jdk() const override { return GetParam(); }
};

inline std::ostream& operator<<(std::ostream& out, const Jdk& jdk) {
  return out << jdk.name();
}

}  // namespace vmscope::test

#define VMSCOPE_ON_EVERY_JDK(suite)                                           \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(vmscope::test::jdks()), \
                           testing::PrintToStringParamName())
