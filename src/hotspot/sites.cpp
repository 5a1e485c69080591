#include "hotspot/sites.h"

#include <algorithm>

namespace vmscope::hotspot {

Sites::Sites(const Vm& vm, Methods& methods, model::Frames& frames)
    : vm_(vm),
      methods_(methods),
      code_cache_(vm),
      debug_layout_(vm.structs()),
      modules_(vm.process(), vm.memory()),
      builder_(vm, code_cache_, methods, frames) {}

void Sites::begin_batch(Nanos oldest) {
  ++batch_;
  oldest_ = oldest;

  for (const auto& [number, region] : forgotten_) free_numbers_.push_back(number);
  unconfirmed_.clear();
  forgotten_.clear();
  just_replaced_.clear();
  grown_.clear();
}

void Sites::use_slowly(uint32_t number) {
  Region& region = *regions_[number];
  if (region.listed_in != batch_)
    unconfirmed_.push_back({number, std::exchange(region.listed_in, batch_) + 1 == batch_});
  if (region.known_since <= oldest_) last_used_[number] = batch_;
  if (region.known_since <= sample_time_) return;
  const auto* generated = std::get_if<GeneratedCode>(&region.code);
  if (generated == nullptr || !generated->blob.compiled) return;
  const Method* method = methods_.find(generated->blob.compiled->method);
  is_in_doubt_ = is_in_doubt_ || sample_time_ < region.others_until || method == nullptr ||
                 !methods_.was_there_at(*method, sample_time_);
}

const Site* Sites::find(uint64_t pc, Arrival arrival) {
  if (pc >> kArrivalShift != 0) return nullptr;
  const auto known = sites_.find(key_of(pc, arrival));
  if (known == sites_.end()) return add(pc, arrival);
  use(known->second->region);
  return known->second;
}

const Site* Sites::find_new_caller(const Site& callee, uint64_t pc) {
  const Site* caller = find(pc, Arrival::kReturn);
  callee.last_caller_valid_in = caller != nullptr ? generation_ : 0;
  callee.last_caller_pc = pc;
  callee.last_caller = caller;
  return caller;
}

const CodeBlob* Sites::compiled_code_of(const Site& site) const {
  const auto* generated = std::get_if<GeneratedCode>(&regions_[site.region]->code);
  return generated != nullptr && generated->blob.compiled ? &generated->blob : nullptr;
}

const Site* Sites::add(uint64_t pc, Arrival arrival) {
  const auto number = region_of(pc);
  if (!number) return nullptr;
  Region& region = *regions_[*number];
  auto site = std::visit([&](auto& code) { return builder_.build(code, pc, arrival); }, region.code);
  if (!site) return nullptr;
  site->region = *number;
  if (compiled_code_of(*site) != nullptr) grown_.push_back(*number);
  const auto& [key, stored] =
      region.sites.emplace_back(key_of(pc, arrival), std::make_unique<Site>(std::move(*site)));
  sites_.emplace(key, stored.get());
  return stored.get();
}

std::optional<uint32_t> Sites::region_of(uint64_t pc) {
  if (const auto known = regions_by_end_.upper_bound(pc);
      known != regions_by_end_.end() && regions_[known->second]->range.contains(pc)) {
    use(known->second);
    return known->second;
  }
  if (std::ranges::any_of(just_replaced_, [&](AddressRange range) { return range.contains(pc); }))
    return std::nullopt;
  std::unique_ptr<Region> region = read_region(pc);
  if (!region) return std::nullopt;

  // Whatever it overlaps is gone, so memory is bounded by the size of the code cache.
  const AddressRange range = region->range;
  for (auto old = regions_by_end_.upper_bound(range.begin);
       old != regions_by_end_.end() && regions_[old->second]->range.begin < range.end;) {
    forget((old++)->second);
  }
  if (free_numbers_.empty()) {
    free_numbers_.push_back(regions_.size());
    regions_.emplace_back();
    last_used_.emplace_back();
  }
  const uint32_t number = free_numbers_.back();
  free_numbers_.pop_back();
  regions_[number] = std::move(region);
  regions_by_end_.emplace(range.end, number);
  // It could be freed while it is being read, so it is confirmed like any other.
  regions_[number]->listed_in = batch_ - 1;
  last_used_[number] = 0;
  use(number);
  return number;
}

std::unique_ptr<Sites::Region> Sites::read_region(uint64_t pc) {
  if (code_cache_.contains(pc)) {
    const auto blob = code_cache_.read_blob(pc);
    if (!blob) return nullptr;
    GeneratedCode code{.blob = *blob};
    if (!blob->compiled)
      return std::make_unique<Region>(Region{blob->code, std::move(code), blob->fingerprint});
    code.debug_info.emplace(vm_, debug_layout_, *blob);
    const CodePast past = history_ ? history_(*blob) : CodePast();
    return std::make_unique<Region>(Region{blob->code,
                                           std::move(code),
                                           blob->fingerprint,
                                           {},
                                           past.since.value_or(os::now()),
                                           past.others_until});
  }
  auto module = modules_.load(pc);
  if (!module) return nullptr;
  const AddressRange range{module->mapping.start, module->mapping.end};
  os::Fingerprint fingerprint = module->fingerprint;
  return std::make_unique<Region>(Region{range, std::move(*module), std::move(fingerprint)});
}

void Sites::forget(uint32_t region) {
  ++generation_;
  for (const auto& [key, site] : regions_[region]->sites) sites_.erase(key);
  regions_by_end_.erase(regions_[region]->range.end);
  forgotten_.emplace_back(region, std::move(regions_[region]));
}

bool Sites::has_successor(const Region& region) {
  return !code_cache_.contains(region.range.begin) ||
         std::ranges::any_of(region.sites, [&](const auto& entry) {
           const uint64_t pc = entry.first & ((uint64_t{1} << kArrivalShift) - 1);
           return code_cache_.read_blob(pc).has_value();
         });
}

/// Code stays in the cache for a while after its classes have gone, and others may have taken their
/// addresses. False if new sites were named from such code.
bool Sites::forget_dead_code() {
  std::ranges::sort(grown_);
  grown_.erase(std::unique(grown_.begin(), grown_.end()), grown_.end());
  std::erase_if(grown_, [&](uint32_t region) { return !regions_[region]; });
  std::vector<const CodeBlob*> blobs;
  for (const uint32_t region : grown_) blobs.push_back(&std::get<GeneratedCode>(regions_[region]->code).blob);
  const std::vector<bool> is_live = code_cache_.still_live(blobs);
  for (size_t i = 0; i < grown_.size(); ++i) {
    if (is_live[i]) continue;
    just_replaced_.push_back(blobs[i]->code);
    forget(grown_[i]);
  }
  return std::ranges::count(is_live, false) == 0;
}

bool Sites::confirm(bool classes_were_unloaded) {
  const bool names_hold = !classes_were_unloaded || forget_dead_code();
  grown_.clear();
  // A region that another has replaced within this batch needs no reading.
  bool all_hold =
      std::erase_if(unconfirmed_, [&](Use use) { return !regions_[use.region]; }) == 0 && names_hold;
  std::vector<const os::Fingerprint*> fingerprints(unconfirmed_.size());
  std::ranges::transform(unconfirmed_, fingerprints.begin(),
                         [&](Use use) { return &regions_[use.region]->fingerprint; });
  const std::vector<bool> holds = os::Fingerprint::check(vm_.memory(), fingerprints);
  for (size_t i = 0; i < holds.size(); ++i) {
    if (holds[i]) continue;
    const auto [region, in_last_batch_too] = unconfirmed_[i];
    // If it went while these samples were taken, they are its own unless it has had a successor. With its
    // class, that
    // can have come and gone.
    const bool is_in_doubt = !in_last_batch_too || classes_were_unloaded || has_successor(*regions_[region]);
    if (is_in_doubt && in_last_batch_too) just_replaced_.push_back(regions_[region]->range);
    all_hold = all_hold && !is_in_doubt;

    forget(region);
  }
  unconfirmed_.clear();
  return all_hold;
}

}  // namespace vmscope::hotspot
