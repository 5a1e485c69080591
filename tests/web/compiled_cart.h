#pragma once

#include "support/sketch.h"

namespace vmscope::test {

constexpr const char* kHostileText = "</script><img src=x onerror=\"document.title='run'\">\n\x1bé";

/// Of `shop.Cart.total`: a hot loop, 10,000 cold instructions, and a return.
inline model::MachineCode cart_machine_code() {
  model::MachineCode code;
  code.bytes.assign(
      "\x31\xc0"                   // 00  xor eax, eax     Cart.total:10
      "\x0f\xaf\xc1"               // 02  imul eax, ecx    Item.price:21 in Cart.total:11
      "\x01\xd0"                   // 05  add eax, edx
      "\xff\xc9"                   // 07  dec ecx          Cart.total:13
      "\x75\xf7"                   // 09  jnz 02
      "\x0f\x84\x20\x4e\x00\x00",  // 0b  jz to the return
      17);
  for (int i = 0; i < 10'000; ++i) code.bytes += "\xff\xc2";  // inc edx   hostile:40 in Cart.total:20
  code.bytes += "\xc3";
  code.stubs = static_cast<uint32_t>(code.bytes.size());
  code.positions = {{2, 0, 0}, {7, 1, 0, "imul"}, {17, 0, 8}, {code.stubs - 1, 2, 0}, {code.stubs, 0, 12}};
  return code;
}

/// 10 s in all: 5 s in C2's `Cart.total`, 2 s in the coarse `Tax.rate` that it calls, and 3 s interpreted.
inline model::Profile compiled_cart() {
  using namespace std::chrono_literals;
  using namespace model;
  const SketchFrame main{"shop.Main.main", FrameKind::kInterpreted, 5};
  const auto total = [](uint32_t line) {
    return SketchFrame{"shop.Cart.total", FrameKind::kOptimized, line};
  };
  Profile profile = sketch({
      {"main", {main, total(11), {"shop.Item.price", FrameKind::kInlined, 21}}, 10ms, 300},
      {"main", {main, total(13)}, 10ms, 100},
      {"main", {main, total(13)}, 20ms, 50},
      {"main", {main, total(20), {"shop.Tax.rate", FrameKind::kOptimized, 30}}, 10ms, 200},
      {"main", {main}, 10ms, 300},
  });
  auto sample = profile.cpu_samples.begin();
  const auto place = [&](int count, uint32_t compilation, uint32_t offset) {
    for (; count > 0; --count) (sample++)->place = {CompilationId{compilation}, offset};
  };
  place(300, 0, 5);
  place(100, 0, 7);
  place(50, 0, 9);
  place(200, 1, 0);

  CodeMap& code = profile.code;
  code.setup = {.collector = "G1", .feature_version = 21, .max_inline_size = 35, .freq_inline_size = 325};
  const auto method = [&](const char* name, uint32_t size, std::vector<LineTable::Start> lines) {
    code.methods.push_back({profile.frames.intern(Function{name}), "(I)I", size, false, {std::move(lines)}});
    return static_cast<JavaMethodId>(code.methods.size() - 1);
  };
  const JavaMethodId cart = method("shop.Cart.total", 20, {{0, 10}, {4, 11}, {8, 13}, {12, 20}});
  const JavaMethodId price = method("shop.Item.price", 5, {{0, 21}});
  const JavaMethodId hostile = method(kHostileText, 5, {{0, 40}});
  const JavaMethodId tax = method("shop.Tax.rate", 400, {{0, 30}});
  code.machine_code = {cart_machine_code(),
                       {.compilation = CompilationId{1}, .bytes = "\x31\xc0\xc3", .stubs = 3}};
  code.compilations = {
      {.compile_id = 70,
       .tier = 4,
       .is_precise = true,
       .start = 0x10000,
       .size = code.machine_code[0].stubs,
       .scopes = {{cart}, {price, 0, 4}, {hostile, 0, 12}}},
      {.compile_id = 50, .tier = 4, .start = 0x20000, .size = 3, .scopes = {{tax}}},
      {.compile_id = 30, .tier = 3, .is_precise = true, .start = 0x30000, .size = 512, .scopes = {{cart}}},
  };
  code.endings = {{CompilationId{2}, CodeEnding::Kind::kRetired}};
  return profile;
}

}  // namespace vmscope::test
