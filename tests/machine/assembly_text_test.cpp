#include "machine/x86_64/assembly_text.h"

#include <gtest/gtest.h>

#include <sstream>

#include "support/child.h"
#include "support/temp_dir.h"

namespace vmscope::machine {
namespace {

// What HotSpot emits, and a case for each rule of spelling.
constexpr std::string_view kSource = R"(
top:
  mov %eax,-0x14000(%rsp); push %rbp; sub $0x30,%rsp; and $-16,%rsp; add $-1,%eax; cmp $0xff,%al
  mov 0x10(%rsi),%eax; mov 0x10(%r12,%r10,8),%r11d; lea 0x0(,%r10,8),%rax; lea (%rdi,%rsi,1),%eax
  movabs $0x7f0012345678,%r10; mov $0xffffff45,%esi; mov %rbx,0x0; mov %fs:0x28,%rax
  movb $0,(%rsi); movw $-2,(%rsi); movl $1,8(%rsp); movq $-1,8(%rsp); cmpb $0,0x40(%r15); testl $8,(%rax)
  movzbl (%rax),%ecx; movzwl %ax,%ecx; movsbq (%rax),%rcx; movswl (%rax),%ecx; movslq %edx,%rdx
  incl (%rax); negq (%rax); idivl (%rax); idiv %r11; imul $0x1f,%eax,%ecx; shll %cl,(%rax); sar $0x1f,%edx
  cltd; cqto; cltq; cwtl; leave; ret; hlt; int3; ud2; pause; pushf; popf; push 8(%rax); push $-1; pop (%rax)
  call top; call *%r10; call *0x40(%rbx); jmp top; jmp *(%r10,%rbx,8); jmp *%rax
  je top; jne top; ja top; jae top; jb top; jbe top; jg top; jge top; jl top; jle top; jp top; jo top
  setne %al; sete (%rax); cmovge %ecx,%eax; cmova (%rax),%rcx
  lock addl $0,-0x40(%rsp); lock cmpxchg %rsi,(%rdi); lock xadd %eax,(%rdi); xchg %rax,(%rbx)
  rep stosq; repnz scasq; rep movsb; repz cmpsb
  nop; xchg %ax,%ax; .byte 0x66,0x66,0x90; nopl 0x100(%rax,%rax,1); nopw 1(%rax,%rax,1)
  .byte 0x66,0x66,0x0f,0x1f,0x84,0,0,0,0,0
  prefetchw 0xc0(%r10); prefetchnta (%rax); clflush (%rdi); mfence; crc32b (%rax),%ecx; popcnt %rax,%rcx
  test %eax,0x1000(%rip); vmovsd 0x20(%rip),%xmm0; cmpl $7,0x20(%rip); jmp *8(%rip)
  cvtsi2sdl (%rax),%xmm0; vcvtsi2sdq (%rax),%xmm0,%xmm0; cvttsd2si %xmm0,%rax; vcvtpd2psy (%rax),%xmm0
  movsd (%rax),%xmm0; cmpltsd %xmm1,%xmm0; vcmpgt_oqps %ymm1,%ymm2,%ymm3; pblendvb %xmm0,%xmm1,%xmm2
  vpclmulqdq $0x10,%xmm1,%xmm2,%xmm3; vpclmulqdq $1,%xmm1,%xmm2,%xmm3; pshufd $0xee,%xmm1,%xmm2
  vpaddd 0x10(%rsi,%r11,4),%ymm0,%ymm1; vpblendvb %ymm1,%ymm2,%ymm3,%ymm4; vpbroadcastd (%rax),%ymm0
  vpgatherdd %ymm1,(%rax,%ymm2,4),%ymm3; vfmadd231sd %xmm1,%xmm2,%xmm3; vzeroupper; shlx %eax,(%rbx),%ecx
  fldl (%rsp); fstps (%rsp); fldt (%rsp); fildll (%rsp); fprem; fnstsw %ax; fxch %st(1); fstp %st(0)
  fsub %st(1),%st; fsubr %st,%st(1); fdivp %st,%st(1); fucomip %st(1),%st; fucomp %st(1)

  vmovdqu32 0x40(%rsi,%r11,4),%zmm16; vmovdqu8 (%rax),%zmm0{%k7}{z}; vmovdqu64 %zmm31,-0x80(%rdi){%k1}
  vpaddd 8(%rax){1to16},%zmm1,%zmm2; vmulpd (%rax){1to4},%ymm17,%ymm2{%k2}; vpbroadcastb %eax,%zmm0
  vpbroadcastq (%rax),%zmm1; vbroadcasti32x4 (%rax),%zmm1; vextracti64x4 $1,%zmm0,%ymm1
  kmovq %rax,%k1; kmovw %k1,(%rsp); kmovd %k2,%eax; kortestq %k1,%k1; kxnorw %k0,%k0,%k1; kshiftrq $8,%k1,%k2
  vpternlogd $0x96,%zmm1,%zmm2,%zmm3; vpternlogq $0xff,(%rax){1to8},%zmm2,%zmm3{%k1}
  vpcompressd %zmm1,%zmm2{%k1}{z}; vpcompressb %zmm1,3(%rax){%k1}; vpexpandq (%rax),%zmm1{%k1}
  vpcmpeqb (%rax),%zmm1,%k1{%k2}; vpcmpltud %zmm1,%zmm2,%k3; vpcmpnleb %zmm1,%zmm2,%k3; vptestmb %zmm1,%zmm1,%k1
  vpgatherdd (%rax,%zmm2,4),%zmm3{%k1}; vpscatterdq %zmm3,8(%rax,%ymm2,8){%k1}; vpblendmd %zmm1,%zmm2,%zmm3{%k1}
  vaddps {rz-sae},%zmm1,%zmm2,%zmm3; vcmpunordpd {sae},%zmm1,%zmm2,%k1; vrndscalepd $1,%zmm1,%zmm2
  vpmovwb %zmm0,(%rax); vprold $7,%zmm1,%zmm2; vpopcntq %zmm1,%zmm2; vpermt2b %zmm1,%zmm2,%zmm3
)";

std::span<const std::byte> bytes_of(std::string_view bytes) {
  return std::as_bytes(std::span(bytes));
}

class AgainstBinutils : public testing::TestWithParam<Syntax> {};

TEST_P(AgainstBinutils, GivesTheSameBoundariesAndText) {
  const test::TempDir dir;
  const auto assembled = test::run({"as", "-o", dir / "code.o", dir.write("code.s", kSource)});
  if (assembled.status == 127) GTEST_SKIP() << "binutils is not installed";
  ASSERT_EQ(assembled.status, 0) << assembled.err;
  ASSERT_EQ(test::run({"objcopy", "-Obinary", "-j.text", dir / "code.o", dir / "code"}).status, 0);
  const std::string code = os::read_file(dir / "code").value();
  std::istringstream listing(test::run({"objdump", "-D", "-bbinary", "-mi386:x86-64", "--no-show-raw-insn",
                                        GetParam() == Syntax::kAtt ? "-Matt" : "-Mintel", dir / "code"})
                                 .out);
  size_t offset = 0;
  for (std::string line; std::getline(listing, line);) {
    const size_t tab = line.find(":\t");
    if (tab == std::string::npos) continue;
    ASSERT_EQ(offset, std::stoul(line, nullptr, 16)) << line;
    const auto ours = assembly_text(bytes_of(code).subspan(offset), offset, GetParam());
    ASSERT_TRUE(ours) << line;
    EXPECT_EQ(ours->text, line.substr(tab + 2));
    offset += ours->length;
  }
  EXPECT_EQ(offset, code.size());
}

INSTANTIATE_TEST_SUITE_P(, AgainstBinutils, testing::Values(Syntax::kAtt, Syntax::kIntel),
                         [](const auto& syntax) { return syntax.param == Syntax::kAtt ? "Att" : "Intel"; });

TEST(AssemblyText, GivesTheTargetOfBranchesAndRipRelativeOperands) {
  constexpr uint64_t kAddress = 0x7f0000001000;
  const auto jump = assembly_text(bytes_of("\x74\xee"), kAddress, Syntax::kAtt).value();
  EXPECT_EQ(jump.text, "je     0x7f0000000ff0");
  EXPECT_EQ(jump.target, 0x7f0000000ff0);
  EXPECT_EQ(jump.text_before_target(), "je     ");

  const auto load = assembly_text(bytes_of("\x8b\x05\xea\xff\xff\xff"), kAddress, Syntax::kIntel).value();
  EXPECT_EQ(load.target, 0x7f0000000ff0);
  EXPECT_EQ(load.text_before_target(), "mov    eax,DWORD PTR [rip-0x16]        # ");

  const auto indirect = assembly_text(bytes_of("\xff\x50\x10"), kAddress, Syntax::kAtt).value();
  EXPECT_EQ(indirect.target, std::nullopt);
  EXPECT_EQ(indirect.text_before_target(), "call   *0x10(%rax)");
}

TEST(AssemblyText, ShowsTheCountOfAShiftByOne) {
  EXPECT_EQ(assembly_text(bytes_of("\xd1\xe0"), 0, Syntax::kAtt).value().text, "shl    $1,%eax");
  EXPECT_EQ(assembly_text(bytes_of("\xd1\xe0"), 0, Syntax::kIntel).value().text, "shl    eax,1");
}

TEST(AssemblyText, RefusesWhatIsNoWholeInstruction) {
  for (const std::string_view bytes : {"", "\x06", "\x48", "\xe8\x01\x02"})
    EXPECT_FALSE(assembly_text(bytes_of(bytes), 0, Syntax::kAtt));
}

}  // namespace
}  // namespace vmscope::machine
