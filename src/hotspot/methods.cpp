#include "hotspot/methods.h"

#include "hotspot/compressed_stream.h"
#include "model/java_names.h"

namespace vmscope::hotspot {
namespace {

constexpr uint64_t kNativeFlag = 0x100;  // ACC_NATIVE of the class file format.
constexpr uint64_t kLargestLineTable = 1 << 20;

uint64_t noted(const RemoteObject& object, Field field, os::Fingerprint& fingerprint) {
  fingerprint.add(object.address() + field.offset, object[field], field.size);
  return object[field];
}

}  // namespace

Methods::Methods(const Vm& vm, model::Frames& frames) : vm_(vm), frames_(frames), symbols_(vm) {
  const VmStructs& structs = vm.structs();
  const_method_ = structs.field({"Method::_constMethod"});
  access_flags_ = structs.field({"Method::_access_flags"});
  pool_ = structs.field({"ConstMethod::_constants"});
  size_in_words_ = structs.field({"ConstMethod::_constMethod_size"});
  flags_ = structs.field({"ConstMethod::_flags._flags", "ConstMethod::_flags"});
  code_size_ = structs.field({"ConstMethod::_code_size"});
  name_index_ = structs.field({"ConstMethod::_name_index"});
  signature_index_ = structs.field({"ConstMethod::_signature_index"});
  holder_ = structs.field({"ConstantPool::_pool_holder"});
  class_name_ = structs.field({"Klass::_name"});

  source_in_pool_ = structs.find("ConstantPool::_source_file_name_index");
  source_in_class_ = structs.find("InstanceKlass::_source_file_name_index");
  method_size_ = structs.size_of({"Method"});
  const_method_size_ = structs.size_of({"ConstMethod"});
  pool_size_ = structs.size_of({"ConstantPool"});
  has_lines_ = structs.constant(
      {"ConstMethodFlags::_misc_has_linenumber_table", "ConstMethod::_has_linenumber_table"});
}

void Methods::begin_batch(Reclamation::News news) {
  era_is_new_ = news.check_methods;
  stable_since_ = news.stable_since;
  if (era_is_new_) ++era_;
  // The addresses of unloaded methods may never come up again.
  if (era_is_new_ && methods_.size() >= size_to_clean_at_) {
    constexpr size_t kFew = 1000;
    forget_unloaded(methods_);
    forget_unloaded(classes_);
    size_to_clean_at_ = 2 * methods_.size() + kFew;
  }
}

template <typename Known>
void Methods::forget_unloaded(boost::unordered_flat_map<uint64_t, Known>& known) const {
  // One that was in use just now is likely to be there still.
  constexpr uint32_t kRecentEras = 10;
  std::vector<uint64_t> addresses;
  std::vector<const os::Fingerprint*> fingerprints;
  for (const auto& [address, entry] : known) {
    if (era_ - entry.checked_in <= kRecentEras) continue;
    addresses.push_back(address);
    fingerprints.push_back(&entry.fingerprint);
  }
  const std::vector<bool> holds = os::Fingerprint::check(vm_.memory(), fingerprints);
  for (size_t i = 0; i < holds.size(); ++i) {
    if (!holds[i]) known.erase(addresses[i]);
  }
}

std::vector<uint64_t> Methods::addresses() const {
  std::vector<uint64_t> all;
  for (const auto& [address, entry] : methods_) all.push_back(address);
  return all;
}

template <typename Known, typename Read>
const Known* Methods::find_in(boost::unordered_flat_map<uint64_t, Known>& known, uint64_t address,
                              Read read_anew) {
  if (const auto found = known.find(address); found != known.end()) {
    Known& entry = found->second;
    if (std::exchange(entry.checked_in, era_) == era_ || entry.fingerprint.holds(vm_.memory())) return &entry;
    known.erase(found);
    has_replaced_ = era_is_new_;
  }
  std::optional<Known> entry = read_anew();
  return entry ? &known.emplace(address, std::move(*entry)).first->second : nullptr;
}

const Method* Methods::find(uint64_t address) {
  has_replaced_ = false;
  const Entry* entry =
      address % sizeof(uint64_t) == 0 ? find_in(methods_, address, [&] { return read(address); }) : nullptr;
  return entry != nullptr ? &entry->method : nullptr;
}

std::optional<Methods::Class> Methods::read_class(uint64_t pool_address) const {
  Class found{.checked_in = era_};
  const RemoteObject pool(vm_.memory(), pool_address, pool_size_);
  const uint64_t holder = noted(pool, holder_, found.fingerprint);
  const uint64_t name = vm_.read(holder, class_name_);
  found.fingerprint.add(holder + class_name_.offset, name);
  found.name = model::class_display_name(symbols_.text(name, &found.fingerprint));
  if (found.name.empty()) return std::nullopt;
  const uint64_t source = source_in_pool_    ? pool[*source_in_pool_]
                          : source_in_class_ ? vm_.read(holder, *source_in_class_)
                                             : 0;
  if (source != 0) found.source_file = model::from_modified_utf8(symbols_.pool_entry(pool_address, source));
  found.known_since = os::now();
  return found;
}

std::optional<Methods::Entry> Methods::read(uint64_t address) {
  const RemoteObject method(vm_.memory(), address, method_size_);
  const RemoteObject constants(vm_.memory(), method[const_method_], const_method_size_);
  const uint64_t end = constants.address() + constants[size_in_words_] * sizeof(uint64_t);
  const uint64_t bytecodes = constants.address() + const_method_size_;
  if (!constants || bytecodes + constants[code_size_] > end) return std::nullopt;
  const uint64_t pool = constants[pool_];
  const Class* holder = find_in(classes_, pool, [&] { return read_class(pool); });
  if (holder == nullptr) return std::nullopt;

  Entry entry{.fingerprint = holder->fingerprint, .checked_in = era_};
  noted(method, const_method_, entry.fingerprint);
  for (const Field field : {pool_, size_in_words_, code_size_, name_index_, signature_index_})
    noted(constants, field, entry.fingerprint);
  const std::string name = symbols_.pool_entry(pool, constants[name_index_], &entry.fingerprint);
  if (name.empty()) return std::nullopt;
  entry.method = {
      .function = frames_.intern(
          model::Function{holder->name + '.' + model::from_modified_utf8(name), holder->source_file}),
      .is_native = (method[access_flags_] & kNativeFlag) != 0,
      .pool = pool,
      .bytecodes = bytecodes,
      .bytecode_size = static_cast<uint32_t>(constants[code_size_]),
      .known_since = holder->known_since,
      .is_successor = has_replaced_,
  };
  if ((constants[flags_] & has_lines_) != 0)
    entry.method.lines = read_lines(bytecodes + constants[code_size_], end);
  if (rows_ != nullptr) {
    Method& found = entry.method;
    found.row = model::JavaMethodId{row_count_++};
    rows_->push_back({found.function,
                      model::from_modified_utf8(symbols_.pool_entry(pool, constants[signature_index_])),
                      found.bytecode_size, found.is_native, found.lines});
  }
  return entry;
}

model::LineTable Methods::read_lines(uint64_t begin, uint64_t end) const {
  std::vector<std::byte> bytes(std::min(end - begin, kLargestLineTable));
  if (!vm_.memory().read(begin, bytes)) return {};
  CompressedStream table(bytes, 0, CompressedStream::bias_of(vm_.feature_version()));
  model::LineTable lines;
  model::LineTable::Start start{0, 0};
  // A byte holds both differences if they are small; 0xFF says that two numbers follow.
  while (const uint32_t byte = table.byte()) {
    start.bci += byte == 0xFF ? table.signed_number() : byte >> 3;
    start.line += byte == 0xFF ? table.signed_number() : byte & 7;
    lines.starts.push_back(start);
  }
  return lines;
}

}  // namespace vmscope::hotspot
