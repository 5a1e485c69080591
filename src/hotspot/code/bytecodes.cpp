#include "hotspot/code/bytecodes.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fmt/core.h>

#include "model/java_names.h"

namespace vmscope::hotspot {
namespace {

/// By opcode. Those of the class file end with `jsr_w`. Then comes a breakpoint, and for each of HotSpot's
/// own opcodes the one that it replaces.
constexpr std::string_view kMnemonics =
    "nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 "
    "fconst_0 fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload "
    "aload iload_0 iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 "
    "dload_0 dload_1 dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload "
    "baload caload saload istore lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 "
    "lstore_1 lstore_2 lstore_3 fstore_0 fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 "
    "astore_0 astore_1 astore_2 astore_3 iastore lastore fastore dastore aastore bastore castore sastore "
    "pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap iadd ladd fadd dadd isub lsub fsub dsub imul lmul "
    "fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg fneg dneg ishl lshl ishr lshr iushr lushr "
    "iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s lcmp "
    "fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne if_icmplt if_icmpge "
    "if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn lreturn freturn "
    "dreturn areturn return getstatic putstatic getfield putfield invokevirtual invokespecial invokestatic "
    "invokeinterface invokedynamic new newarray anewarray arraylength athrow checkcast instanceof "
    "monitorenter monitorexit wide multianewarray ifnull ifnonnull goto_w jsr_w breakpoint "
    "getfield getfield getfield getfield getfield getfield getfield getfield "
    "putfield putfield putfield putfield putfield putfield putfield putfield putfield "
    "aload_0 aload_0 aload_0 aload_0 iload iload iload invokevirtual lookupswitch lookupswitch ldc ldc_w "
    "return invokevirtual getfield putfield aload_0 iload";

std::string mnemonic(uint8_t opcode) {
  static const auto mnemonics = [] {
    std::vector<std::string> words;
    return boost::split(words, kMnemonics, boost::is_space());
  }();
  return opcode < mnemonics.size() && mnemonics[opcode] != "breakpoint" ? mnemonics[opcode] : "";
}

}  // namespace

Bytecodes::Bytecodes(const Vm& vm)
    : vm_(vm),
      symbols_(vm),
      cache_(vm.structs().field({"ConstantPool::_cache"})),
      class_name_(vm.structs().field({"Klass::_name"})),
      pool_size_(vm.structs().size_of({"ConstantPool"})),
      classes_are_indexed_(vm.structs().find("ConstantPool::_resolved_klasses")),
      fields_(entries_of("ResolvedFieldEntry", "ConstantPoolCache::_resolved_field_entries")),
      methods_(entries_of("ResolvedMethodEntry", "ConstantPoolCache::_resolved_method_entries")) {}

Bytecodes::Entries Bytecodes::entries_of(std::string_view type, std::string_view array) const {
  const VmStructs& structs = vm_.structs();
  if (!structs.find(array)) {
    return {.first = structs.size_of({"ConstantPoolCache"}),
            .size = structs.size_of({"ConstantPoolCacheEntry"}),
            .pool_index = structs.offset_of({"ConstantPoolCacheEntry::_indices"})};
  }
  return {.array = structs.field({array}),
          .first = structs.offset_of({fmt::format("Array<{}>::_data[0]", type)}),
          .size = structs.size_of({type}),
          .pool_index = structs.offset_of({fmt::format("{}::_cpool_index", type)})};
}

const std::string& Bytecodes::text_at(const Method& method, int32_t bci) {
  constexpr size_t kMostTexts = 20'000;
  if (texts_.size() > kMostTexts) texts_.clear();
  const auto [text, is_new] = texts_.try_emplace({method.row, bci});
  if (is_new) text->second = read_text(method, bci);
  return text->second;
}

std::string Bytecodes::read_text(const Method& method, int32_t bci) const {
  if (static_cast<uint32_t>(bci) >= method.bytecode_size) return {};
  const auto bytes = vm_.memory().read<std::array<uint8_t, 3>>(method.bytecodes + bci);
  if (!bytes) return {};
  const auto [opcode, first, second] = *bytes;
  const std::string name = mnemonic(opcode);
  if (name == "wide") return mnemonic(first);
  const uint64_t entry = second << 8 | first;  // The rewriter stores its indexes in the machine's byte order.
  std::string operand;
  if (name.starts_with("get") || name.starts_with("put")) {
    operand = member_at(method.pool, fields_, entry);
  } else if (name.starts_with("invoke") && name != "invokedynamic") {
    operand = member_at(method.pool, methods_, entry);
  } else if (name == "new" || name.ends_with("anewarray") || name == "checkcast" || name == "instanceof") {
    operand = class_at(method.pool, first << 8 | second);
  }
  return operand.empty() ? name : name + ' ' + operand;
}

uint64_t Bytecodes::slot(uint64_t pool, uint64_t index) const {
  return vm_.memory().read(pool + pool_size_ + (index & UINT16_MAX) * sizeof(uint64_t)).value_or(0);
}

std::string Bytecodes::class_at(uint64_t pool, uint64_t index) const {
  const uint64_t value = slot(pool, index);
  if (classes_are_indexed_)
    return model::class_display_name(symbols_.pool_entry(pool, value >> 16 & UINT16_MAX));
  // JDK 8 has the class itself, or until that is resolved its name, tagged in the lowest bit.
  return model::class_display_name(
      symbols_.text((value & 1) != 0 ? value - 1 : vm_.read(value, class_name_)));
}

std::string Bytecodes::member_at(uint64_t pool, const Entries& entries, uint64_t entry) const {
  const uint64_t cache = vm_.read(pool, cache_);
  const uint64_t table = entries.array ? vm_.read(cache, *entries.array) : cache;
  const auto index =
      vm_.memory().read<uint16_t>(table + entries.first + entry * entries.size + entries.pool_index);
  if (!index) return {};
  // A member has the indexes of its class and of its name and type, and the latter those of both its symbols.
  const uint64_t member = slot(pool, *index);
  const std::string holder = class_at(pool, member);
  const std::string name = symbols_.pool_entry(pool, slot(pool, member >> 16) & UINT16_MAX);
  return holder.empty() || name.empty() ? "" : holder + '.' + model::from_modified_utf8(name);
}

}  // namespace vmscope::hotspot
