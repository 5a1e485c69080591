#pragma once

#include <functional>

#include "hotspot/vm.h"
#include "model/code_map.h"
#include "os/fingerprint.h"

namespace vmscope::hotspot {

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool contains(uint64_t address) const { return address >= begin && address < end; }
  uint64_t size() const { return end - begin; }
};

/// The part of a blob that only an `nmethod` has: the code of one Java method, or its native wrapper.
struct CompiledMethod {
  enum class State : uint8_t {
    kNotInstalled,
    kInUse,
    kRetired,  ///< No new call enters it, but frames may still be in it.
    kDead,     ///< It only waits to be freed, and its classes may be gone.
  };

  uint64_t method = 0;
  int32_t compile_id = 0;
  int tier = 0;
  State state{};
  int32_t osr_bci = -1;    ///< Negative unless it is entered in a loop.
  uint64_t oop_maps = 0;   ///< The address of a table with one for each safepoint.
  bool is_native = false;  ///< A wrapper, which has no debug information, stubs or handlers.
  uint64_t stubs = 0;      ///< The method's own instructions end here.
  uint64_t exception_handler = 0;
  /// A deoptimised frame returns to one of these, and keeps its real pc at `original_pc_offset` from its sp.
  std::array<uint64_t, 2> deopt_handlers{};
  int32_t original_pc_offset = 0;
  AddressRange pc_descs, scopes, metadata;
  uint64_t objects = 0;  ///< The table of references to the objects that its code and scopes name.
};

/// One piece of generated code.
struct CodeBlob {
  uint64_t header = 0;
  AddressRange code;
  std::string name;
  uint32_t frame_size = 0;      ///< In bytes, with the return address; 0 if it has no fixed frame.
  uint64_t frame_complete = 0;  ///< The frame is built from this address on.
  std::optional<CompiledMethod> compiled;
  os::Fingerprint fingerprint;  ///< Holds until the blob is freed.
};

/// An address that some JDKs store as it is, and others as an offset from the blob.
struct BlobPlace {
  Field field;
  uint64_t in(const RemoteObject& blob) const {
    return field.size == sizeof(uint64_t) ? blob[field] : blob.address() + blob.as_signed(field);
  }
};

/// Finds generated code in the JVM's code heaps.
class CodeCache {
 public:
  explicit CodeCache(const Vm& vm);

  bool contains(uint64_t address) { return heap_of(address) != nullptr; }
  /// The blob that is at `address` now.
  std::optional<CodeBlob> read_blob(uint64_t address);
  /// Whether each of these compiled methods is still there and not dead. Then the methods that it names are
  /// too.
  std::vector<bool> still_live(std::span<const CodeBlob* const> blobs) const;
  /// Calls `visit` for every blob, in the order of each heap, and tells how full the heaps are.
  /// Blobs that come or go meanwhile may be missed, and a new one may not be filled in yet.
  std::vector<model::CodeHeapUse> survey(const std::function<void(CodeBlob)>& visit);

  /// Where Java code that C++ has called returns to; 0 until the VM has generated it.
  uint64_t call_stub_return() const { return call_stub_return_; }

 private:
  struct Heap {
    uint64_t address = 0;
    AddressRange memory;
    uint64_t segment_map = 0;
    uint64_t segment_shift = 0;
  };

  const Heap* heap_of(uint64_t address);
  void read_heaps();
  std::optional<uint64_t> block_of(const Heap& heap, uint64_t address) const;
  std::vector<uint64_t> blocks_of(const Heap& heap) const;
  std::optional<CodeBlob> blob_in(const Heap& heap, const RemoteObject& block);
  CompiledMethod read_compiled(const RemoteObject& blob) const;

  const Vm& vm_;
  std::vector<Heap> heaps_;
  uint64_t call_stub_return_ = 0;
  boost::unordered_flat_map<uint64_t, std::string> nmethod_names_;

  uint64_t block_size_, nmethod_size_;
  Field used_, name_, frame_size_, frame_complete_, method_, compile_id_, tier_, original_pc_, pc_descs_;
  Field length_, state_, entry_bci_, oop_maps_;
  BlobPlace code_begin_, code_end_, stubs_, exception_handler_, deopt_handler_, deopt_mh_handler_, scopes_,
      objects_;
  /// Up to JDK 22, debug information lies within the blob.
  struct Embedded {
    BlobPlace metadata, pc_descs_end;
  };
  struct Separate {
    Field immutable_data, immutable_size, mutable_data, mutable_size, relocation_size;
  };
  std::optional<Embedded> embedded_;
  std::optional<Separate> separate_;
};

}  // namespace vmscope::hotspot
