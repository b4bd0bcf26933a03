#include "support/text_file.hpp"

#include "support/errors.hpp"
#include "support/text.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using TextFile = Workspace;

TEST_F(TextFile, EveryUnicodeEncodingGivesTheSameText) {
  const std::string text = "a;\u00b5\n1;\U0001f600\n";
  write("plain", text);
  write("marked", "\ufeff" + replaced(text, "\n", "\r\n"));
  for (const std::string encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    for (const std::string file : {"plain", "marked"}) {
      ASSERT_EQ(
          shell(
              join(std::array<std::string, 4>{"iconv -f UTF-8 -t", encoding, file, ">saved"}, " "))
              .status,
          0);
      EXPECT_EQ(read_text_file(path("saved")), text) << encoding << " " << file;
    }
  }
}

TEST_F(TextFile, ShortFilesAndOtherBytesAreKept) {
  using std::string_literals::operator""s;
  for (const auto& [bytes, text] :
       std::vector<std::pair<std::string, std::string>>{{"", ""},
                                                        {"1", "1"},
                                                        {"12", "12"},
                                                        {"\xff\xfe\x31\0"s, "1"},
                                                        {"\xef\xbb\xbf", ""},
                                                        {"\xff\xfe", ""},
                                                        {"\xb5s\n1\n", "\xb5s\n1\n"}}) {
    write("saved", bytes);
    EXPECT_EQ(read_text_file(path("saved")), text);
  }
  for (const std::string& damaged :
       {"abcd\0e"s, "\xff\xfex\0y"s, "\xff\xfex\0\0\xd8x\0"s, "\xff\xfex\0\0\0y\0"s}) {
    write("saved", damaged);
    EXPECT_THROW(read_text_file(path("saved")), UsageError);
  }
}

TEST_F(TextFile, AnEndlessFileStopsAtTheLimit) {
  EXPECT_THAT([] { read_text_file("/dev/zero", 1 << 20); },
              testing::ThrowsMessage<UsageError>(HasSubstr("limited to 1 MiB")));
}

}  // namespace
}  // namespace lockstep
