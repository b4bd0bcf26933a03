// Users' includes, which the compiler follows through copies of the headers.

#include <fmt/format.h>

#include "core/compiler_input.hpp"
#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

class Includes : public Workspace {
 protected:
  [[nodiscard]] CompilerInput prepared(const std::string& source) const {
    write("k.cl", source);
    DeviceInfo device;
    device.language = Language::opencl;
    return prepare_source({"", {path("k.cl")}}, device, {.build_options = "", .use_cache = false});
  }
};

TEST_F(Includes, EachHeaderIsReadOnceAndDecidesTheDigest) {
  for (int index = 0; index < 60; ++index)
    write(fmt::format("{}.h", index),
          fmt::format("#pragma once\n#include \"{}.h\"\n#include \"{}.h\"\n", (index + 1) % 60,
                      (index + 2) % 60));
  const CompilerInput first = prepared("#include \"0.h\"\n");
  EXPECT_EQ(first.headers->scan().files.size(), 61U);
  EXPECT_FALSE(first.reads_unknown_files);
  write("59.h", "");
  EXPECT_NE(first.headers->folder().filename(),
            prepared("#include \"0.h\"\n").headers->folder().filename());
}

TEST_F(Includes, OnlyWhatTheScanMayHaveMissedKeepsABuildOutOfTheCache) {
  EXPECT_FALSE(prepared("#include \"lockstep/block_sort.cl\"\n// #include <absent.h>\n")
                   .reads_unknown_files);
  for (const char* source :
       {"#if __has_include(<a.h>)\n", "/* a\n */ # \\\n include NAME\n", "#include <absent.h>\n"})
    EXPECT_TRUE(prepared(source).reads_unknown_files) << source;
}

TEST_F(Includes, AHeaderMayBeUtf16OrLieInAFolderWithABlankInItsName) {
  ASSERT_EQ(shell("mkdir 'my headers' && echo '#include \"inner.h\"' >'my headers/outer.h' && "
                  "echo '#define SEVEN 7' | iconv -t UTF-16 >'my headers/inner.h'")
                .status,
            0);
  write("k.cl", "#define NAME <outer.h>\n#include NAME\n#if SEVEN != 7\n#error\n#endif\n" +
                    read_file(source_path("examples/my_wg_reduce.cl")));
  lockstep(
      "run --kernel k.cl -d opencl:portable --profile smoke -a n=5 -a wg=4 --no-time "
      "--build-options=\"-I'my headers'\"");
}

TEST(BuildOptions, AreSplitAsAShellSplits) {
  EXPECT_THAT(split_shell_words(R"( -I"a b" -DX='"y"' c\ d "" -DF(x)=$x)"),
              ElementsAre("-Ia b", "-DX=\"y\"", "c d", "", "-DF(x)=$x"));
  EXPECT_THROW(split_shell_words("-I'a"), UsageError);
}

}  // namespace
}  // namespace lockstep
