#include <gtest/gtest.h>

#include "model/java_names.h"

namespace vmscope::model {
namespace {

TEST(ClassName, LeavesOutWhatDiffersFromRunToRun) {
  EXPECT_EQ(class_display_name("java/util/Map$Entry"), "java.util.Map$Entry");
  EXPECT_EQ(class_display_name("a/B$$Lambda$14"), "a.B$$Lambda");
  EXPECT_EQ(class_display_name("a/B$$Lambda$14+0x0000000800c03000"), "a.B$$Lambda");
  EXPECT_EQ(class_display_name("a/B$$Lambda+0x800000012"), "a.B$$Lambda");
  EXPECT_EQ(class_display_name("java/lang/invoke/LambdaForm$MH+0x00007f3c2c004400"),
            "java.lang.invoke.LambdaForm$MH");
  EXPECT_EQ(class_display_name("a/B$$LambdaHelper$1"), "a.B$$LambdaHelper$1");
}

TEST(ModifiedUtf8, JoinsSurrogates) {
  EXPECT_EQ(from_modified_utf8("gr\xC3\xBC\xE4\xB8\x96\xED\xA0\xBD\xED\xB8\x80"), "grü世😀");
}

}  // namespace
}  // namespace vmscope::model
