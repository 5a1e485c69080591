// Real code is run one instruction at a time, and must give its caller at every one.

#include <gtest/gtest.h>
#include <ucontext.h>

#include <csignal>

#include "machine/demangle.h"
#include "machine/native_modules.h"
#include "machine/x86_64/exit_path.h"

asm(R"(
  .text
# single_step(routine) calls it with the trap flag set, and with a known frame pointer.
single_step:
  push %rbp
  mov $0x1234, %ebp
  pushf
  orl $0x100, (%rsp)
  popf
  call *%rdi
after_single_step:
  pushf
  andl $~0x100, (%rsp)
  popf
  pop %rbp
  ret

routines_begin:
# As C2 builds a frame, with a push in the middle, a loop, and a path that traps.
fixed_frame:
  sub $40, %rsp
  mov %rbp, 32(%rsp)
  mov $3, %ebp
1:
  pushf
  popf
  dec %ebp
  jns 2f
  hlt
2:
  jnz 1b
  add $32, %rsp
  pop %rbp
  ret

# As digest stubs do: the old stack pointer is kept only in the realigned frame.
realigned:
  push %rbp
  mov %rsp, %rax
  sub $200, %rsp
  and $-64, %rsp
  mov %rax, 16(%rsp)
  xor %eax, %eax
  xor %ebp, %ebp
  mov 16(%rsp), %rsp
  pop %rbp
  ret

# As adapters do: the return address moves through a register.
moved_return:
  pop %rax
  push %rbx
  push %rax
  push %rbp
  mov %rsp, %rbp
  sub %rdi, %rdi
  sub %rdi, %rsp
  leave
  pop %rdx
  pop %rbx
  push %rdx
  ret
routines_end:

  .type with_tables, @function
with_tables:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  and $-64, %rsp
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size with_tables, . - with_tables
)");
extern "C" {
void single_step(void (*routine)());
void after_single_step();
void routines_begin();
void fixed_frame();
void realigned();
void moved_return();
void routines_end();
void with_tables();
}

namespace vmscope::machine {
namespace {

uint64_t address_of(void (*code)()) {
  return reinterpret_cast<uint64_t>(code);
}

struct Step {
  Registers registers;
  std::array<std::byte, 512> bytes;

  os::CopiedBytes stack() const { return {registers.sp(), bytes}; }
};

const os::RemoteMemory& own_memory() {
  static const os::RemoteMemory memory(getpid());
  return memory;
}

/// Every instruction of the routine, and last the one after its return.
std::vector<Step> trace(void (*routine)()) {
  static std::vector<Step> steps;
  steps.clear();
  steps.reserve(100);
  own_memory();
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    if (!steps.empty() && steps.back().registers.pc() == address_of(after_single_step)) return;
    Step& step = steps.emplace_back();
    step.registers = Registers::from_signal_context(
        std::as_bytes(std::span(static_cast<ucontext_t*>(context)->uc_mcontext.gregs)));
    own_memory().read_some(step.registers.sp(), step.bytes);
  };
  sigaction(SIGTRAP, &action, nullptr);
  single_step(routine);
  return steps;
}

void expect_same_frame(const Registers& found, const Registers& truth) {
  EXPECT_EQ(found.pc(), truth.pc());
  EXPECT_EQ(found.sp(), truth.sp());
  EXPECT_EQ(found.fp(), truth.fp());
}

TEST(ExitPath, GivesTheCallerAtEveryInstruction) {
  os::PageCache code(own_memory(), 512);
  for (const auto routine : {fixed_frame, realigned, moved_return}) {
    const std::vector<Step> steps = trace(routine);
    ASSERT_GT(steps.size(), 10);
    for (const Step& step : std::span(steps).first(steps.size() - 1)) {
      SCOPED_TRACE(step.registers.pc() - address_of(routines_begin));
      const auto path =
          ExitPath::find(code, step.registers.pc(), {address_of(routines_begin), address_of(routines_end)});
      ASSERT_TRUE(path && path->end() == ExitPath::End::kReturn);
      const os::CopiedBytes stack = step.stack();
      ExitPath::State state = path->run(step.registers, stack);
      state.pop(kPc);
      expect_same_frame(state.registers, steps.back().registers);
    }
  }
}

TEST(ExitPath, FindsNoneInUnreadableMemory) {
  os::PageCache code(own_memory(), 512);
  EXPECT_FALSE(ExitPath::find(code, 64, {0, 4096}));
}

TEST(ReturnAddress, FollowsACall) {
  os::PageCache code(own_memory(), 512);
  EXPECT_TRUE(follows_call(code, address_of(after_single_step)));
  EXPECT_FALSE(follows_call(code, address_of(realigned)));
}

TEST(CallFrameRule, GivesTheCallerAndNameAtEveryInstruction) {
  const os::Process self(getpid());
  auto module = NativeModules(self, own_memory()).load(address_of(with_tables));
  ASSERT_TRUE(module && module->image);
  const std::vector<Step> steps = trace(with_tables);
  ASSERT_EQ(steps.size(), 6);
  for (const Step& step : std::span(steps).first(steps.size() - 1)) {
    const uint64_t address = step.registers.pc() - module->bias;
    EXPECT_EQ(module->image->function_at(address, self), "with_tables");
    Registers registers = step.registers;
    StackReader stack(step.stack());
    ASSERT_TRUE(module->image->rule_at(address).value().step(registers, stack));
    expect_same_frame(registers, steps.back().registers);
  }
  EXPECT_EQ(module->image->function_at(address_of(realigned) - module->bias, self), "")
      << "not its neighbour's name";
}

TEST(FunctionName, KeepsOnlyTheQualifiedName) {
  for (const auto& [symbol, name] : std::initializer_list<std::pair<const char*, const char*>>{
           {"_ZNK3Foo3barEPFviEi", "Foo::bar"},
           {"_ZN3Foo3barEv.part.0", "Foo::bar"},
           {"_ZN3Foo3getIPKcEESt4pairIiiET_", "Foo::get<char const*>"},
           {"_ZN12_GLOBAL__N_13runEv", "(anonymous namespace)::run"},
           {"_ZN3FooclEi", "Foo::operator()"},
           {"_Znwm", "operator new"},
           {"memcpy@@GLIBC_2.14", "memcpy"},
           {"inflate.cold", "inflate"},
           {"runtime.mallocgc", "runtime.mallocgc"},
           {"_Zebra", "_Zebra"}}) {
    EXPECT_EQ(function_name(symbol), name);
  }
}

}  // namespace
}  // namespace vmscope::machine
