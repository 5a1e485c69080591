#pragma once

#include <map>
#include <variant>

#include "hotspot/site_builder.h"

namespace vmscope::hotspot {

/// What notices from the JVM tell of a compiled method's past.
struct CodePast {
  std::optional<Nanos> since;  ///< It was there by this time.
  Nanos others_until{};        ///< Other code may have had its addresses up to this time.
};
using CodeHistory = std::function<CodePast(const CodeBlob&)>;

/// Remembers the Site of each pc, so that a known frame costs one hash lookup, and never lets a stale one
/// stand.
///
/// Sites belong to a region: a blob or a library, which the JVM may free at any time and replace with
/// another. `find` notes the regions that a batch of samples has used, and `confirm` then checks them all in
/// one read. A region that was there both before and after a sample was there when it was taken. One that is
/// first read after the sample was too, unless classes were unloaded or the history knows of other code there
/// meanwhile.
class Sites {
 public:
  Sites(const Vm& vm, Methods& methods, model::Frames& frames);

  void use_history(CodeHistory history) { history_ = std::move(history); }

  /// `oldest` is the time of its first sample.
  void begin_batch(Nanos oldest);
  /// For each sample: call the first, `find` its sites, and ask the second whether they may be those of later
  /// code.
  void begin_sample(Nanos time) {
    sample_time_ = time;
    is_in_doubt_ = false;
  }
  bool is_in_doubt() const { return is_in_doubt_; }

  /// Null if no frame can be there. The result stays valid until the next batch.
  const Site* find(uint64_t pc, Arrival arrival);

  /// `find` for the address that `callee` returns to. That is mostly the same as last time, and then the
  /// processor can go on to the next frame without waiting for the stack or the hash table.
  const Site* find_caller(const Site& callee, uint64_t pc) {
    if (callee.last_caller_pc == pc && callee.last_caller_valid_in == generation_) [[likely]] {
      use(callee.last_caller->region);
      return callee.last_caller;
    }
    return find_new_caller(callee, pc);
  }

  /// The compiled method that a site is in; null for other code.
  const CodeBlob* compiled_code_of(const Site& site) const;

  /// False if something that `find` gave in this batch was out of date. It is then forgotten, and the batch
  /// must be unwound again.
  bool confirm(bool classes_were_unloaded);

 private:
  struct Region {
    AddressRange range;
    std::variant<GeneratedCode, machine::NativeModule> code;
    os::Fingerprint fingerprint;
    std::vector<std::pair<uint64_t, std::unique_ptr<Site>>> sites;
    Nanos known_since{};
    Nanos others_until{};
    uint32_t listed_in = 0;  // A batch.
  };
  struct Use {
    uint32_t region;
    bool in_last_batch_too;
  };

  static constexpr int kArrivalShift = 62;  // No code is at an address that has these bits.
  static uint64_t key_of(uint64_t pc, Arrival arrival) {
    return pc ^ static_cast<uint64_t>(arrival) << kArrivalShift;
  }

  void use(uint32_t region) {
    if (last_used_[region] != batch_) [[unlikely]] {
      use_slowly(region);
    }
  }
  void use_slowly(uint32_t number);

  const Site* find_new_caller(const Site& callee, uint64_t pc);
  const Site* add(uint64_t pc, Arrival arrival);
  std::optional<uint32_t> region_of(uint64_t pc);
  std::unique_ptr<Region> read_region(uint64_t pc);
  bool has_successor(const Region& region);
  bool forget_dead_code();
  void forget(uint32_t region);

  const Vm& vm_;
  Methods& methods_;
  CodeHistory history_;
  CodeCache code_cache_;
  DebugInfo::Layout debug_layout_;
  machine::NativeModules modules_;
  SiteBuilder builder_;

  boost::unordered_flat_map<uint64_t, const Site*> sites_;
  std::vector<std::unique_ptr<Region>> regions_;
  std::vector<uint32_t> last_used_;  // For each region, a batch that need not look at it again. Apart, so
                                     // that it stays in the cache.
  std::map<uint64_t, uint32_t> regions_by_end_;
  std::vector<uint32_t> free_numbers_;
  uint32_t batch_ = 0;
  uint32_t generation_ = 1;  // Changes whenever sites are forgotten.

  // Of the current batch.
  Nanos oldest_{}, sample_time_{};
  bool is_in_doubt_ = false;
  std::vector<Use> unconfirmed_;
  std::vector<std::pair<uint32_t, std::unique_ptr<Region>>> forgotten_;
  std::vector<AddressRange> just_replaced_;
  std::vector<uint32_t> grown_;  // Compiled methods that have got a site since the last `confirm`.
};

}  // namespace vmscope::hotspot
