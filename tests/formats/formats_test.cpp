// Input files as people save them.

#include "formats/array_file.hpp"
#include "formats/npy.hpp"
#include "support/json_view.hpp"
#include "support/random.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/workspace.hpp"

namespace lockstep {
namespace {

using std::string_literals::operator""s;

class Formats : public Workspace {
 protected:
  /// The type and items, or the error.
  std::string load(const std::string& name, const std::string& bytes,
                   const std::string& column = "", std::optional<ElementType> type = {}) {
    write(name, bytes);
    try {
      const HostArray items = ArrayFile(path(name)).load({column}, type).items;
      return name_of(items.type()) + ": " + text_of(items);
    } catch (const UsageError& error) {
      return error.what();
    }
  }
};

std::string npy(const std::string& fields, const std::string& items) {
  const std::string header = "{" + fields + "}\n";
  return "\x93NUMPY\x02\0"s + static_cast<char>(header.size()) + "\0\0\0"s + header + items;
}

TEST_F(Formats, EveryWayOfSavingATableGivesTheSameColumn) {
  for (const std::string& text :
       {"a,b\n1,2.5\n2,-300\n"s, "\xef\xbb\xbf"s + "a,b\r\n1,2.5\r\n2,-3E2\r\n\r\n",
        "a,b\r1,2.5\r2,-300"s, "a;b\n1;2,5\n2;-300\n"s, "sep=;\na;b\n1;2,5\n2;-300\n"s,
        "a\tb\n1\t2.5\n2\t-300\n"s,
        "A title, with a comma\n\n\"a\",\"b\"\n\"x,\"\"y\"\"\n\",\"2,5\"\n\n2, -300 \n"s,
        "a  b\n 1  2.5\n 2 -300\n"s}) {
    EXPECT_EQ(load("t.csv", text, "b"), "f64: 2.5 -300") << text;
    EXPECT_EQ(load("t.csv", text, "1"), "f64: 2.5 -300") << text;
  }
  EXPECT_EQ(load("t.txt", "\xff\xfe"s + "1\0\r\0\n\0"s + "2\0"s), "i64: 1 2");
  EXPECT_EQ(load("t.txt", "NaN\n-INF\n+Infinity\n"), "f64: nan -inf inf");
  EXPECT_EQ(load("t.txt", "9007199254740993\n2.0\n"), "i64: 9007199254740993 2");
  EXPECT_EQ(load("t.txt", ""), "i64: ");
  EXPECT_EQ(load("t.csv", "A,B\n1,2\n", "b"), "i64: 2");
  EXPECT_EQ(load("t.csv", "B,b\n1,2\n", "b"), "i64: 2");
  EXPECT_THAT(load("t.csv", "", "b"), HasSubstr("the file is empty"));
}

TEST_F(Formats, NumbersMayHaveMarksBetweenTheirThousands) {
  for (const char* text :
       {"a;b\n1;1,234.5\n2;-30\n", "a;b\n1;1.234,5\n2;\u221230\n", "a,b\n1,\"1,234.5\"\n2,-30\n",
        "b\n1,234.5\n-30\n", "a;b\n1;1\u202f234,5\n2;-30\n", "a;b\n1;1'234.5\n2;-30\n",
        "a   b\nx   1,234.5\ny   -30\n"}) {
    EXPECT_EQ(load("t.csv", text, "b"), "f64: 1234.5 -30") << text;
  }
  EXPECT_EQ(load("t.csv", "a;b\n1;1.234.567\n2;1.200\n", "b"), "i64: 1234567 1200");
  EXPECT_EQ(load("t.csv", "1.200\n15.000\n"), "f64: 1.2 15");
  EXPECT_EQ(load("t.csv", "1.125\n30\n"), "f64: 1.125 30");
  EXPECT_THAT(load("t.csv", "a;b\nx;1.200\ny;15.000\nz;30\n", "b"),
              HasSubstr("line 2: the point in '1.200'"));
  EXPECT_THAT(load("t.csv", "a;b\n0,5;1.234\n", "b"), HasSubstr("line 2: the point in '1.234'"));
  EXPECT_THAT(load("t.csv", "a;b\n1;1,5\n2;2.5\n", "b"), HasSubstr("use one mark throughout"));
}

TEST_F(Formats, ATableAlignedBySpacesIsReadByItsColumns) {
  const std::string table =
      "Sales in 2024\n"
      "city name    count   mean size\n"
      "New York        12        2.5\n"
      "Z\u00fcrich                    3.5\n"
      "Rome             7\n";
  EXPECT_EQ(load("t.txt", table, "count"), "i64: 12 7");
  EXPECT_EQ(load("t.txt", table, "mean size"), "f64: 2.5 3.5");
  EXPECT_EQ(load("t.txt", "name size\nab 1\ncdef 22\n", "size"), "i64: 1 22");
  EXPECT_THAT(load("t.txt", "1 22 333\n4444 5\n66 7 8\n", "1"),
              HasSubstr("line 2: 2 cells where others have 3"));
}

TEST_F(Formats, NothingIsAddedOrRoundedInSilence) {
  EXPECT_THAT(load("t.csv", "a,b\nx,1\ny,2\n,3\n", "b"), HasSubstr("line 4: 3 has no label"));
  EXPECT_THAT(load("t.csv", "1.5\n2\n\n3.5\n"), HasSubstr("line 4: 3.5 has no label"));
  EXPECT_EQ(load("t.csv", "a,b\nx,1\ny,2\n,4\n", "b"), "i64: 1 2 4");
  EXPECT_EQ(load("t.csv", "a,b\nx,1\ny,2\nz,3\n", "b"), "i64: 1 2 3");
  const std::string wide = "9007199254740993\n0.5\n";
  EXPECT_THAT(load("t.csv", wide), HasSubstr("would round 9007199254740993 to 9007199254740992"));
  EXPECT_EQ(load("t.csv", wide, "", ElementType::f64), "f64: 9007199254740992 0.5");
}

TEST_F(Formats, AMarkInsideACellIsNoSeparator) {
  for (const char* text :
       {"id,v,tags\n1,10,7|100\n2,20,5|200\n", "id,v,tags\n1,10,a;b\n2,20,c;d\n",
        "id;v;name\n1;10;Doe, J\n2;20;Roe, R\n", "id\tv\ttags\n1\t10\ta|b,c\n2\t20\td|e,f\n"})
    EXPECT_EQ(load("t.csv", text, "1"), "i64: 10 20") << text;
  EXPECT_THAT(load("t.csv", "1,10,7|100\n2,20,5|200\n", "1"), HasSubstr("either '|' or ','"));
  EXPECT_THAT(load("t.csv", "id,tags\n1,7;100\n2,5;200\n", "1"), HasSubstr("either ';' or ','"));
  EXPECT_EQ(load("t.csv", "sep=,\n1,10,7|100\n2,20,5|200\n", "1"), "i64: 10 20");
}

TEST_F(Formats, AHeadingThatIsANumberIsNotSummed) {
  const std::string years = "country,2023,2024\nFR,10,11\nDE,20,21\n";
  EXPECT_EQ(load("t.csv", years, "2024"), "i64: 11 21");
  EXPECT_THAT(load("t.csv", years, "2"), HasSubstr("line 1: '2024' could be a column's header"));
  EXPECT_THAT(load("t.csv", "2024\n1\n2\n"), HasSubstr("could be a column's header"));
  EXPECT_THAT(load("t.csv", "id,64\n1,10\n2,20\n", "1"), HasSubstr("could be a column's header"));
  EXPECT_EQ(load("t.csv", "id,64\n1,10\n2,20\n", "64"), "i64: 10 20");
  EXPECT_EQ(load("t.csv", "2024\n2023\n"), "i64: 2024 2023");
}

TEST_F(Formats, TextUnderAnotherExtensionIsNotTakenForBytes) {
  EXPECT_EQ(load("t.dat", "1.5\n2\n"), "f64: 1.5 2");
  EXPECT_THAT(load("t.dat", "chapter 1\nwords\n"), HasSubstr("name it .bin"));
  EXPECT_THAT(load("t.dat", "1\n", "", ElementType::u8), HasSubstr("name it .bin"));
  EXPECT_EQ(load("t.bin", "1\n"), "u8: 49 10");
  EXPECT_EQ(load("t.dat", "1\0\0\0"s, "", ElementType::u32), "u32: 49");
}

TEST_F(Formats, EmptyCellsAreCounted) {
  write("t.csv", "a,b\n1,\n2,5\n3,\n");
  EXPECT_THAT(ArrayFile(path("t.csv")).load({"b"}, {}).warnings,
              testing::Contains("left out 2 empty cells"));
}

TEST_F(Formats, DoubtIsAnErrorThatNamesTheLine) {
  EXPECT_THAT(load("t.csv", "a,b\n1,2\n"), HasSubstr("or one of: a, b"));
  EXPECT_THAT(load("t.csv", "a,a\n1,2\n", "a"), HasSubstr("line 1: several columns"));
  EXPECT_THAT(load("t.csv", "a\n1\nx\n"), HasSubstr("line 3: 'x' is not a number"));
  EXPECT_THAT(load("t.csv", "a;b\n1;1,234\n", "b"), HasSubstr("line 2: the comma"));
  EXPECT_THAT(load("t.csv", "a,b\n1,2,5\n", "b"), HasSubstr("line 2: 3 cells"));
  EXPECT_THAT(load("t.csv", "a,b\nx,2\ny,3\nTotal,5\n", "b"), HasSubstr("line 4: 'Total'"));
  EXPECT_THAT(load("t.csv", "1\n\"2\n"), HasSubstr("line 2: a quote"));
  EXPECT_THAT(load("t.csv", "1\n256\n", "", ElementType::u8),
              HasSubstr("line 2: 256 does not fit u8"));
  EXPECT_THAT(load("t.csv", "18446744073709551615\n"), HasSubstr("does not fit i64"));
  EXPECT_THAT(load("t.bin", "abc", "", ElementType::u16), HasSubstr("not whole items"));
}

TEST_F(Formats, NpyIsReadInAnyOrder) {
  const std::string items = "\0\1\0\2\0\3\0\4"s;
  const auto fields = [](const std::string& fortran) {
    return "'descr': '>i2', 'fortran_order': " + fortran + ", 'shape': (2, 2)";
  };
  EXPECT_EQ(load("t.npy", npy(fields("False"), items), "1"), "i16: 2 4");
  EXPECT_EQ(load("t.npy", npy(fields("True"), items), "1", ElementType::f32), "f32: 3 4");
  EXPECT_THAT(load("t.npy", npy(fields("True"), items)), HasSubstr("2 columns"));
  EXPECT_THAT(load("t.npy", npy(fields("True"), "\0"s), "0"), HasSubstr("declares 8 bytes"));
  EXPECT_THAT(load("t.npy", npy("'descr': '<U3'", "")), HasSubstr("dtype '<U3'"));
}

TEST_F(Formats, NpyColumnsAreFoundInTheMachinesOwnByteOrder) {
  const auto file = [](const std::string& fortran) {
    return npy("'descr': '<i2', 'fortran_order': " + fortran + ", 'shape': (2, 2)",
               "\1\0\2\0\3\0\4\0"s);
  };
  EXPECT_EQ(load("t.npy", file("False"), "1"), "i16: 2 4");
  EXPECT_EQ(load("t.npy", file("True"), "0"), "i16: 1 2");
  EXPECT_EQ(load("t.npy", file("True"), "1"), "i16: 3 4");
}

TEST_F(Formats, NpyMayBeComplexOrExtendedIfNothingIsLost) {
  const auto one = [](const std::string& descr, auto value) {
    return npy("'descr': '" + descr + "', 'fortran_order': False, 'shape': (1,)",
               {reinterpret_cast<const char*>(&value), sizeof value});
  };
  EXPECT_EQ(load("t.npy", one("<c8", std::array{2.5F, 0.0F})), "f32: 2.5");
  EXPECT_THAT(load("t.npy", one("<c16", std::array{2.5, 1.0})),
              HasSubstr("item 0 has an imaginary part"));
  EXPECT_EQ(load("t.npy", one("<f16", -1.25L)), "f64: -1.25");
  EXPECT_THAT(load("t.npy", one("<f16", 1e400L)), HasSubstr("item 0 does not fit f64"));
}

TEST_F(Formats, WhatIsSavedLoadsAgain) {
  const HostArray items = array_of("f32", "0.1 -0 inf 1e-45 16777216");
  for (const char* name : {"t.npy", "t.csv", "t.raw"}) {
    save_array(path(name), items);
    EXPECT_EQ(text_of(ArrayFile(path(name)).load({}, items.type()).items), text_of(items));
  }
}

TEST_F(Formats, DamagedFilesGiveItemsOrAUsageError) {
  const std::vector<std::pair<std::string, std::string>> samples = {
      {"t.npy", npy("'descr': '<u2', 'fortran_order': False, 'shape': (2, 2)", "abcdefgh")},
      {"t.csv", "title\n\"a\";b\n1,5;\"2\"\n\n3;4e1\n"}};
  const std::string letters = "\0\n\"',;:()[ 019-e\xff"s;
  Random random(1);
  for (size_t round = 0; round < 1000; ++round) {
    auto [name, bytes] = samples[round % samples.size()];
    for (u64 edits = 1 + random.below(4); edits > 0 && !bytes.empty(); --edits) {
      bytes.replace(random.below(bytes.size()), random.below(3), random.below(2),
                    letters[random.below(letters.size())]);
    }
    ASSERT_NO_THROW(load(name, bytes, "1")) << bytes;
  }
}

TEST(Json, ErrorsNameTheFileAndTheKey) {
  const auto error_of = [](const std::string& text) -> std::string {
    try {
      return std::to_string(JsonView::parse(text, "f.json")["a"].items().at(0)["b"].count());
    } catch (const UsageError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(error_of(R"(/* [[[ */ {"a": [{"b": 7}]} // a comment)"), "7");
  EXPECT_EQ(error_of(R"({"a": [{"b": 7.0}]})"), "7");
  EXPECT_THAT(error_of(R"({"a": [{"b": 7.5}]})"), HasSubstr("expected a whole number"));
  EXPECT_THAT(error_of(R"({"a": [{"b": -1}]})"),
              StartsWith("f.json: a[0].b: expected a whole number"));
  EXPECT_EQ(error_of(R"({"a": [{"b": 1, "c": NaN, "b": 2}]})"), "2");
  EXPECT_THAT(error_of("{\n,"), StartsWith("f.json: parse error at line 2"));
  EXPECT_THAT(error_of(std::string(100000, '[')), HasSubstr("nested more than"));
}

}  // namespace
}  // namespace lockstep
