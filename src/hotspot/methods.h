#pragma once

#include "hotspot/reclamation.h"
#include "hotspot/symbols.h"
#include "model/code_map.h"
#include "model/frames.h"

namespace vmscope::hotspot {

/// What is known of one HotSpot `Method`.
struct Method {
  model::FunctionId function{};
  model::JavaMethodId row{};  ///< Only if methods are being described.
  bool is_native = false;
  uint64_t pool = 0;
  uint64_t bytecodes = 0;  ///< Their address, which the interpreter's bcp points into.
  uint32_t bytecode_size = 0;
  model::LineTable lines;
  Nanos known_since{};        ///< When its class was first read, by os::now().
  bool is_successor = false;  ///< Another had its address a moment before that.
};

/// Reads methods by their address, and remembers them for as long as that is safe.
class Methods {
 public:
  Methods(const Vm& vm, model::Frames& frames);

  /// Has a row appended for each method that is read. Call it first, or never. Rows may be taken out.
  void describe_into(std::vector<model::JavaMethod>& rows) { rows_ = &rows; }
  /// Of the methods that have been read. Some may be gone.
  std::vector<uint64_t> addresses() const;

  /// Null if no method is there. The result is valid until the next call.
  const Method* find(uint64_t address);

  /// Call before each batch of samples. If methods may have been freed, each is checked again on its next
  /// use.
  void begin_batch(Reclamation::News news);

  /// Whether a sample of that time that has the method's address means this method, and not one that was
  /// unloaded before we could look.
  bool was_there_at(const Method& method, Nanos time) const {
    return time >= method.known_since || (time >= stable_since_ && !method.is_successor);
  }

  /// Whether an address at which nothing is found may have been a method's at that time.
  bool some_may_have_gone(Nanos time) const { return era_is_new_ || time < stable_since_; }

 private:
  struct Entry {
    Method method;
    os::Fingerprint fingerprint;
    uint32_t checked_in = 0;
  };

  struct Class {
    std::string name;
    std::string source_file;
    Nanos known_since{};
    os::Fingerprint fingerprint;
    uint32_t checked_in = 0;
  };

  template <typename Known, typename Read>
  const Known* find_in(boost::unordered_flat_map<uint64_t, Known>& known, uint64_t address, Read read_anew);
  template <typename Known>
  void forget_unloaded(boost::unordered_flat_map<uint64_t, Known>& known) const;
  std::optional<Class> read_class(uint64_t pool_address) const;
  std::optional<Entry> read(uint64_t address);
  model::LineTable read_lines(uint64_t begin, uint64_t end) const;

  const Vm& vm_;
  model::Frames& frames_;
  Symbols symbols_;

  Field const_method_, access_flags_;
  Field pool_, size_in_words_, flags_, code_size_, name_index_, signature_index_;
  Field holder_, class_name_;
  std::optional<Field> source_in_pool_, source_in_class_;
  uint64_t method_size_, const_method_size_, pool_size_, has_lines_;

  boost::unordered_flat_map<uint64_t, Entry> methods_;
  boost::unordered_flat_map<uint64_t, Class> classes_;  // By constant pool.
  std::vector<model::JavaMethod>* rows_ = nullptr;
  uint32_t row_count_ = 0;
  size_t size_to_clean_at_ = 0;
  uint32_t era_ = 1;
  bool era_is_new_ = false;
  bool has_replaced_ = false;  // Within one `find`.
  Nanos stable_since_{};
};

}  // namespace vmscope::hotspot
