// Runs each form of forms.txt on edge and seeded operands, through CUDA's driver API, so that it
// runs on a GPU and under `lockstep exec` alike.
//
//   try-ptx-forms FORMS            prints a line for each: a digest of its results, or for an
//                                  approximate form some of the results themselves
//   try-ptx-forms FORMS RECORDED   compares them with such lines, and exits 1 if one differs
//
// A form that needs no other lane also runs in a loop that has few lanes at a time, which the
// checker turns into native code, and must give the same there. Any NaN counts as the same as any
// other.

#include <cuda.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

using u64 = std::uint64_t;

constexpr unsigned items = 4096;
constexpr unsigned group_size = 64;

struct Item {
  std::array<u64, 3> pairs;
  std::array<std::uint32_t, 4> words;  ///< the last gives the predicate
  u64 slot;
  u64 d64;
  std::array<std::uint32_t, 4> d32;
  std::array<std::uint16_t, 4> d16;  ///< and then q and r
};

constexpr const char* opening = R"(.version 8.2
.target sm_80
.address_size 64
.visible .entry form(.param .u64 items) {
.reg .b16 a16, b16, c16, d16, flag; .reg .b32 a32, b32, c32, d32, e32, f32, g32, row, n;
.reg .b64 a64, b64, c64, d64, item, slot; .reg .pred p, q, r; .shared .align 16 .b8 tile[1024];
mov.u32 n, %ctaid.x; mov.u32 row, %tid.x; mad.lo.u32 n, n, 64, row;
ld.param.u64 item, [items]; mad.wide.u32 item, n, 80, item; add.u64 slot, item, 40;
ld.b64 a64, [item]; ld.b64 b64, [item+8]; ld.b64 c64, [item+16]; st.b64 [slot], c64;
ld.v2.b32 {a32, b32}, [item+24]; ld.v2.b32 {c32, n}, [item+32]; setp.ne.u32 p, n, 0;
cvt.u16.u32 a16, a32; cvt.u16.u32 b16, b32; cvt.u16.u32 c16, c32;
mov.u32 n, tile; mad.lo.u32 row, row, 16, n; st.shared.v4.b32 [row], {a32, b32, c32, 7}; bar.sync 0;
mov.b16 d16, 0; mov.b32 d32, 0; mov.b32 e32, 0; mov.b32 f32, 0; mov.b32 g32, 0; mov.b64 d64, 0;
mov.pred q, 0; mov.pred r, 0;
)";
constexpr const char* closing = R"(
st.b64 [item+48], d64; st.v2.b32 [item+56], {d32, e32}; st.v2.b32 [item+64], {f32, g32};
st.b16 [item+72], d16; selp.b16 flag, 1, 0, q; st.b16 [item+74], flag; selp.b16 flag, 1, 0, r; st.b16 [item+76], flag;
ret;
})";

// Every eighth lane repeats the form, on the same operands, and then the next such lanes do.
constexpr const char* loop_opening = R"(
.reg .b16 x16, y16, z16; .reg .b32 x32, y32, z32, turn, trip, own; .reg .b64 x64, y64, z64;
.reg .pred kept, goes_on;
mov.b16 x16, a16; mov.b16 y16, b16; mov.b16 z16, c16; mov.b32 x32, a32; mov.b32 y32, b32;
mov.b32 z32, c32; mov.b64 x64, a64; mov.b64 y64, b64; mov.b64 z64, c64; mov.pred kept, p;
mov.u32 own, %tid.x; and.b32 own, own, 7; mov.u32 turn, 0;
next_turn: setp.ne.u32 goes_on, own, turn; @goes_on bra turn_ends; mov.u32 trip, 0;
next_trip: mov.b16 a16, x16; mov.b16 b16, y16; mov.b16 c16, z16; mov.b32 a32, x32; mov.b32 b32, y32;
mov.b32 c32, z32; mov.b64 a64, x64; mov.b64 b64, y64; mov.b64 c64, z64; mov.pred p, kept;
mov.b16 d16, 0; mov.b32 d32, 0; mov.b32 e32, 0; mov.b32 f32, 0; mov.b32 g32, 0; mov.b64 d64, 0;
mov.pred q, 0; mov.pred r, 0;
)";
constexpr const char* loop_closing = R"(
add.u32 trip, trip, 1; setp.lt.u32 goes_on, trip, 10; @goes_on bra next_trip;
turn_ends: add.u32 turn, turn, 1; setp.lt.u32 goes_on, turn, 8; @goes_on bra next_turn;
)";

bool can_be_looped(const std::string& form) {
  constexpr std::array joint_words = {"sync", "activemask", "bar", "slot", "row", "tile"};
  return std::ranges::none_of(
      joint_words, [&](const char* word) { return form.find(word) != std::string::npos; });
}

/// The first two operands go through all pairs of edge values, and then are random.
std::vector<Item> make_operands() {
  const std::vector<u64> words = {
      0,          1,          2,          7,          16,         31,         32,
      33,         64,         127,        128,        255,        256,        0x7fff,
      0x8000,     0xffff,     0x7fffff,   0x800000,   0xffffff,   0x1000001,  0x7fffffff,
      0x80000000, 0x80000001, 0xffffffff, 0xfffffffe, 0x3f800000, 0xbf800000, 0x3f000000,
      0x3fc00000, 0xc0200000, 0x3f7fffff, 0x7f7fffff, 0x7f800000, 0xff800000, 0x7fc00000,
      0x4f000000, 0x5f000000, 0x477ff000, 0x33000001, 0x3c003c00, 0x7c00fc00, 0x7e007bff,
      0x040083ff, 0x41003e00, 0x7f803f80};
  const std::vector<double> reals = {
      1,      -1,    0.5,       1.5,      -2.5,          0x1p31, -0x1p31,  0x1p32,    0x1p63,
      0x1p64, 65520, 0x1p-1022, 0x1p-127, 0x1.0000001p0, 1e300,  HUGE_VAL, -HUGE_VAL, NAN};
  std::vector<u64> pairs(words.begin(), words.begin() + 24);
  pairs.insert(pairs.end(), {u64{1} << 63U, ~u64{0}, ~u64{0} >> 1U});
  for (const double real : reals) pairs.push_back(std::bit_cast<u64>(real));
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the operands must repeat
  const auto ordinary = [&] {
    return std::ldexp(static_cast<double>(static_cast<std::int64_t>(random())),
                      static_cast<int>(random() % 16) - 71);
  };
  std::vector<Item> all(items);
  for (size_t at = 0; at < items; ++at) {
    const std::array<size_t, 3> edges = {at % words.size(), at / words.size(),
                                         random() % words.size()};
    for (size_t operand = 0; operand < 3; ++operand) {
      const bool is_edge = edges[1] < words.size();
      all[at].pairs.at(operand) = is_edge       ? pairs.at(edges.at(operand))
                                  : at % 2 == 0 ? random()
                                                : std::bit_cast<u64>(ordinary());
      all[at].words.at(operand) = static_cast<std::uint32_t>(
          is_edge       ? words[edges.at(operand)]
          : at % 2 == 0 ? random()
                        : std::bit_cast<std::uint32_t>(static_cast<float>(ordinary())));
    }
    all[at].words[3] = static_cast<std::uint32_t>(
        at / group_size % 3 == 0 ? random() % 2 : at / group_size % 3 - 1);
  }
  return all;
}

void expand(const std::string& pattern, std::vector<std::string>& forms) {
  const size_t open = pattern.find('<');
  if (open == std::string::npos) return forms.push_back(pattern);
  const size_t close = pattern.find('>', open);
  std::istringstream choices(pattern.substr(open + 1, close - open - 1));
  for (std::string choice; std::getline(choices, choice, '|');)
    expand(pattern.substr(0, open) + choice + pattern.substr(close + 1), forms);
}

std::string as_kernel(std::string form, bool is_looped) {
  for (char& letter : form) letter = letter == '\\' ? '|' : letter;
  if (form.starts_with("SMALL")) {
    form.erase(0, 5);
    form.insert(0,
                "rem.u32 a32, a32, 7; cvt.rn.f32.u32 a32, a32; rem.u32 b32, b32, 7; cvt.rn.f32.u32 "
                "b32, b32;"
                "rem.u32 c32, c32, 7; cvt.rn.f32.u32 c32, c32;");
  }
  return opening + (is_looped ? loop_opening + form + loop_closing : form) + closing;
}

/// Empty if the driver refuses it.
std::vector<Item> run_form(const std::string& form, bool is_looped, std::vector<Item> data) {
  static CUdeviceptr buffer = 0;
  const size_t bytes = data.size() * sizeof(Item);
  CUmodule module = nullptr;
  CUfunction kernel = nullptr;
  std::array<void*, 1> arguments = {&buffer};
  const bool ran = (buffer != 0 || cuMemAlloc(&buffer, bytes) == CUDA_SUCCESS) &&
                   cuModuleLoadData(&module, as_kernel(form, is_looped).c_str()) == CUDA_SUCCESS &&
                   cuModuleGetFunction(&kernel, module, "form") == CUDA_SUCCESS &&
                   cuMemcpyHtoD(buffer, data.data(), bytes) == CUDA_SUCCESS &&
                   cuLaunchKernel(kernel, items / group_size, 1, 1, group_size, 1, 1, 0, nullptr,
                                  arguments.data(), nullptr) == CUDA_SUCCESS &&
                   cuMemcpyDtoH(data.data(), buffer, bytes) == CUDA_SUCCESS;
  return ran ? data : std::vector<Item>();
}

/// The results of one item, with every NaN of the form's type made the same.
std::vector<u64> results_of(const Item& item, const std::string& type) {
  const auto plain = [&](u64 bits, const char* of_type, u64 infinity) {
    const u64 magnitude = infinity | (infinity - 1);
    return type == of_type && (bits & magnitude) > infinity ? magnitude : bits;
  };
  const auto half = [&](u64 bits) {
    return plain(plain(bits & 0xffffU, "f16", 0x7c00), "bf16", 0x7f80);
  };
  const u64 word = plain(item.d32[0], "f32", 0x7f800000);
  return {plain(item.d64, "f64", u64{0x7ff} << 52U),
          half(word) | half(word >> 16U) << 16U,
          half(item.d16[0]),
          item.d16[1],
          item.d16[2],
          type == "bits" ? item.d32[1] : 0,
          item.d32[2],
          item.d32[3],
          item.slot};
}

double number_of(const Item& item, const std::string& type) {
  if (type == "f64") return std::bit_cast<double>(item.d64);
  if (type == "f32") return std::bit_cast<float>(item.d32[0]);
  const int exponent = item.d16[0] >> 10 & 31;
  const int mantissa = item.d16[0] & 1023;
  const double size = exponent == 31 ? (mantissa != 0 ? NAN : HUGE_VAL)
                                     : std::ldexp(mantissa + (exponent != 0 ? 1024 : 0),
                                                  std::max(exponent, 1) - 25);
  return item.d16[0] >> 15 != 0 ? -size : size;
}

std::string summary_of(const std::vector<Item>& data, const std::string& type,
                       bool is_approximate) {
  std::ostringstream text;
  u64 digest = 0;
  for (size_t at = 0; at < data.size(); ++at) {
    for (const u64 bits : results_of(data[at], type))
      digest = std::rotl((digest ^ bits) * 0x9e3779b97f4a7c15, 29);
    if (is_approximate && at % 47 == 0) text << std::hexfloat << number_of(data[at], type) << ' ';
  }
  if (!is_approximate) text << std::hex << (data.empty() ? 0 : digest >> 16U) << ' ';
  return text.str();
}

/// The manual bounds the error of a sine or a logarithm absolutely, and that of the others
/// relatively.
bool is_close(const std::string& got, const std::string& recorded, int bits,
              const std::string& form) {
  const bool is_absolute = form.find("sin.") != std::string::npos ||
                           form.find("cos.") != std::string::npos || form.starts_with("lg2");
  const double least_scale = is_absolute                             ? 1
                             : form.find("f16") != std::string::npos ? 0x1p-14
                             : form.find("f32") != std::string::npos ? 0x1p-126
                                                                     : 0;
  std::istringstream own(got);
  std::istringstream other(recorded);
  for (std::string a, b; other >> b;) {
    if (!(own >> a)) return false;
    const double x = std::strtod(a.c_str(), nullptr);
    const double y = std::strtod(b.c_str(), nullptr);
    if (x != y && !(std::isnan(x) && std::isnan(y)) &&
        !(std::abs(x - y) <= std::ldexp(std::max(std::abs(x), least_scale), -bits) &&
          std::isfinite(x)))
      return false;
  }
  return !recorded.empty();
}

}  // namespace

int main(int count, char** words) {
  CUcontext context = nullptr;
  if (count < 2 || cuInit(0) != CUDA_SUCCESS ||
      cuDevicePrimaryCtxRetain(&context, 0) != CUDA_SUCCESS ||
      cuCtxSetCurrent(context) != CUDA_SUCCESS)
    return 2;
  std::ifstream patterns(words[1]);
  std::ifstream recording(count > 2 ? words[2] : "");
  const std::vector<Item> operands = make_operands();
  size_t tried = 0;
  size_t differing = 0;
  for (std::string line; std::getline(patterns, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::string kind = line.substr(0, line.find(' '));
    const size_t tilde = kind.find('~');
    std::vector<std::string> forms;
    expand(line.substr(kind.size() + 1), forms);
    for (const std::string& form : forms) {
      const auto summarise = [&](bool is_looped) {
        return summary_of(run_form(form, is_looped, operands), kind.substr(0, tilde),
                          tilde != std::string::npos);
      };
      const std::string summary = summarise(false);
      if (can_be_looped(form) && summarise(true) != summary) {
        std::cerr << "in a loop, this gives other results: " << form << '\n';
        ++differing;
      }
      std::string recorded;
      std::getline(recording, recorded);
      recorded = recorded.substr(0, recorded.find("# "));
      const bool agrees =
          tilde == std::string::npos
              ? summary == recorded
              : is_close(summary, recorded, std::stoi(kind.substr(tilde + 1)), form);
      if (count == 2 || !agrees) std::cout << summary << "# " << form << '\n';
      ++tried;
      differing += count > 2 && !agrees ? 1 : 0;
    }
  }
  std::cerr << tried << " forms, of which " << differing << " differ\n";
  return differing == 0 && tried > 0 ? 0 : 1;
}
