#include "formats/source_files.h"

#include <gmock/gmock.h>
#include <minizip/zip.h>
#include <sys/stat.h>

#include <filesystem>

#include "os/error.h"
#include "support/jdk.h"
#include "support/temp_dir.h"

namespace vmscope::formats {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Files = std::vector<std::pair<std::string, std::string>>;

class SourceFilesTest : public testing::Test {
 protected:
  std::string folder(const std::string& name, const Files& files) const {
    for (const auto& [path, content] : files) {
      fs::create_directories(fs::path(dir_ / name + '/' + path).parent_path());
      dir_.write(name + '/' + path, content);
    }
    return dir_ / name;
  }

  std::string archive(const std::string& name, const Files& files, int method = Z_DEFLATED) const {
    zipFile zip = zipOpen64((dir_ / name).c_str(), APPEND_STATUS_CREATE);
    for (const auto& [path, content] : files) {
      zipOpenNewFileInZip(zip, path.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr, method, 1);
      zipWriteInFileInZip(zip, content.data(), content.size());
    }
    zipClose(zip, nullptr);
    return dir_ / name;
  }

  /// The same files as a folder and as an archive.
  std::vector<std::string> both(const Files& files) const {
    return {folder("f", files), archive("a.jar", files)};
  }

  test::TempDir dir_;
};

TEST_F(SourceFilesTest, FindsAFileByPackageAndNameAtAnyDepth) {
  for (const std::string& root : both({{"a/b/Outer.java", "package a.b;\ndirect"},
                                       {"old/a/b/Outer.java", "package a.b;\nnested"},
                                       {"core/src/main/java/a/c/Outer.java", "package a.c;\nmaven"},
                                       {"java.base/a/d/Outer.java", "package a.d;\nmodule"},
                                       {"demo/Main.java", "class Main {}"}})) {
    SourceFiles files({root});
    EXPECT_THAT(files.lines_of({"a.b.Outer$Inner.run", "Outer.java"}), ElementsAre("package a.b;", "direct"));
    EXPECT_THAT(files.lines_of({"a.c.Helper.<init>", "Outer.java"}), ElementsAre("package a.c;", "maven"));
    EXPECT_THAT(files.lines_of({"a.d.Outer.run", "Outer.java"}), ElementsAre("package a.d;", "module"));
    EXPECT_THAT(files.lines_of({"Main.main", "Main.java"}), ElementsAre("class Main {}"));
    EXPECT_THAT(files.lines_of({"a.b.Outer.run", ""}), IsEmpty());
  }
}

TEST_F(SourceFilesTest, NeverGivesAFileOfAnotherPackage) {
  for (const std::string& root :
       both({{"src/com/example/A.java", "// package example;\npackage com.example;"}})) {
    SourceFiles files({root});
    for (const char* method : {"example.A.run", "A.run", "org.example.A.run", "src.com.example.A.run"})
      EXPECT_THAT(files.lines_of({method, "A.java"}), IsEmpty()) << method;
    EXPECT_EQ(files.lines_of({"com.example.A.run", "A.java"}).size(), 2);
  }
}

TEST_F(SourceFilesTest, ReadsThePackageInEachLanguage) {
  const Files sources{{"a/b/A.java", "/* package x; */ @Deprecated(since = \")\") package a . /**/ b ;"},
                      {"a/b/B.kt", "@file:JvmName(\"B\")\n@file:[X Y]\npackage a.`b`\nimport c"},
                      {"a/b/C.scala", "package a\npackage b\nclass C"},
                      {"a/b/package.scala", "package a\npackage object b {}"}};
  SourceFiles files({folder("f", sources)});
  for (const auto& source : sources)
    EXPECT_FALSE(files.lines_of({"a.b.X.run", source.first.substr(4)}).empty()) << source.first;
}

TEST_F(SourceFilesTest, GivesNoneOfTwoFilesThatDiffer) {
  for (const std::string& root : both({{"one/src/main/java/a/A.java", "package a;\n1"},
                                       {"two/a/A.java", "package a;\n2"},
                                       {"one/src/main/java/a/B.java", "package a;\nsame\n"},
                                       {"two/a/B.java", "package a;\r\nsame\r\n"}})) {
    SourceFiles files({root});
    EXPECT_THAT(files.lines_of({"a.A.run", "A.java"}), IsEmpty());
    EXPECT_THAT(files.lines_of({"a.B.run", "B.java"}), ElementsAre("package a;", "same"));
  }
  const std::string first = folder("first", {{"A.java", "1"}});
  EXPECT_THAT(SourceFiles({first, archive("2.jar", {{"A.java", "2"}})}).lines_of({"A.f", "A.java"}),
              IsEmpty());
  const std::string versions = archive("v.jar", {{"A.java", "1"}, {"META-INF/versions/11/A.java", "2"}});
  EXPECT_THAT(SourceFiles({versions}).lines_of({"A.f", "A.java"}), IsEmpty());
}

TEST_F(SourceFilesTest, StaysInsideTheRoots) {
  const std::string outside = folder("outside", {{"Secret.java", "secret"}, {"a/Secret.java", "package a;"}});
  const std::string root = folder("root", {{"A.java", "inside"}, {"notes.txt", "no source"}});
  fs::create_symlink(outside + "/Secret.java", root + "/Link.java");
  fs::create_directory_symlink(outside + "/a", root + "/a");
  ASSERT_EQ(mkfifo((root + "/Pipe.java").c_str(), 0600), 0);

  SourceFiles files({root});
  for (const model::Function& method :
       std::vector<model::Function>{{"A.f", "../outside/Secret.java"},
                                    {"A.f", outside + "/Secret.java"},
                                    {"../outside.A.f", "Secret.java"},
                                    {outside + ".A.f", "Secret.java"},
                                    {"A.f", std::string("notes.txt\0.java", 15)},
                                    {"A.f", "notes.txt"},
                                    {"A.f", "Link.java"},
                                    {"a.A.f", "Secret.java"},
                                    {"A.f", "Pipe.java"}}) {
    EXPECT_THAT(files.lines_of(method), IsEmpty()) << method.name << ' ' << method.file;
  }
  EXPECT_THAT(files.lines_of({"A.f", "A.java"}), ElementsAre("inside"));
}

TEST_F(SourceFilesTest, GivesTheSameLinesForAnyLineEnds) {
  for (const char* text :
       {"package a;\n\nx\n", "package a;\r\n\r\nx\r\n", "package a;\r\rx", "\xef\xbb\xbfpackage a;\n\rx"}) {
    EXPECT_THAT(SourceFiles({folder("f", {{"a/A.java", text}})}).lines_of({"a.A.f", "A.java"}),
                ElementsAre("package a;", "", "x"));
  }
}

TEST_F(SourceFilesTest, RefusesWhatItCannotRead) {
  std::string bytes = os::read_file(archive("a.jar", {{"A.java", "stored text"}}, 0)).value();
  for (const std::string& root :
       {dir_ / "absent", dir_.write("empty", ""), dir_.write("cut.jar", bytes.substr(0, 60))})
    EXPECT_THAT([&] { SourceFiles files({root}); }, testing::ThrowsMessage<Error>(HasSubstr(root)));

  bytes[bytes.find("stored")] = 'S';
  EXPECT_THAT(SourceFiles({dir_.write("damaged.jar", bytes)}).lines_of({"A.f", "A.java"}), IsEmpty());
}

TEST_F(SourceFilesTest, ReadsTheSourcesOfTheJdk) {
  if (const auto reason = test::default_jdk().absence()) GTEST_SKIP() << *reason;
  const std::string launcher = test::run({"sh", "-c", "readlink -nf \"$(command -v java)\""}).out;
  const fs::path zip = fs::path(launcher).parent_path().parent_path() / "lib/src.zip";
  if (!fs::exists(zip)) GTEST_SKIP() << zip << " is not installed";
  EXPECT_THAT(SourceFiles({zip.string()}).lines_of({"java.util.HashMap$Node.getKey", "HashMap.java"}),
              testing::Contains(HasSubstr("public class HashMap<K,V>")));
}

}  // namespace
}  // namespace vmscope::formats
