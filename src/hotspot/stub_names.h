#pragma once

#include "hotspot/code_cache.h"

namespace vmscope::hotspot {

/// The routines within the large blobs of shared stubs: array copies, intrinsics, the call stub.
/// HotSpot lists them only behind a local symbol, so those of a stripped libjvm are not found.
class StubNames {
 public:
  explicit StubNames(const Vm& vm) : vm_(vm) {}

  /// The routine at `address` in a blob that is no compiled method, or else the blob's own name.
  std::string name_at(const CodeBlob& blob, uint64_t address);
  /// Calls `visit(code, name)` for each routine that no earlier call was given.
  void for_each_new(const std::function<void(AddressRange, std::string)>& visit);

 private:
  struct Stub {
    AddressRange code;
    uint64_t name;
  };

  void read_new_stubs();

  const Vm& vm_;
  std::optional<uint64_t> list_;
  uint64_t newest_ = 0;
  size_t visited_ = 0;
  std::vector<Stub> stubs_;
};

}  // namespace vmscope::hotspot
