#include "views/page_code.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <map>

#include "analysis/inline_tree.h"
#include "analysis/method_fates.h"
#include "views/assembly/wording.h"
#include "views/code_wording.h"
#include "views/jit_wording.h"
#include "views/page_block.h"
#include "views/page_listing.h"
#include "views/text.h"

namespace vmscope::views {
namespace {

using analysis::JitReport;
using analysis::MethodFates;
using model::CompilationId;
using nlohmann::json;

constexpr int64_t kNone = -1;
constexpr size_t kMostCalls = 20;

std::string fate_text(const MethodFates::Fate& fate) {
  const std::string hosts = fmt::format(
      "inlined into {}{}.", format_count(fate.hosts, fate.compilations == 0 ? "compilation" : "other"),
      fate.unseen_hosts == 0
          ? ""
          : fmt::format(" ({} not listed, being in no sampled stack)", format_count(fate.unseen_hosts)));
  if (fate.compilations != 0)
    return format_count(fate.compilations, "compilation") + (fate.hosts == 0 ? "." : ", and " + hosts);
  if (fate.hosts != 0) return "No code of its own: it is only " + hosts;
  if (fate.ran_compiled) return "It ran compiled, but that code was freed before it could be read.";
  if (fate.ran_as_native_method) return "A native method, entered through the interpreter.";
  if (!fate.ran_interpreted) return "Not a Java method, so the JIT has no part in it.";
  return "Only interpreted. The JIT compiles a method once it has been called, or has looped, some thousand "
         "times.";
}

class CodeWriter {
 public:
  CodeWriter(const analysis::Report& report, const PageOptions& options)
      : options_(options), index_(report.profile), code_(index_.code()), fates_(report.tree, index_) {}

  CodeBlocks write() {
    json map;
    map["nanos"] = index_.total().time.count();
    map["coarseRemark"] = fmt::format("This is {}", kCoarseCode);
    map["skidRemark"] = fmt::format("{} The summary and the source allow for that.", kSkidRemark);
    json& offers = map["offers"] = json::array();
    for (const MethodFates::Fate& fate : fates_.fates) offers.push_back(text(fate_text(fate)));
    map["callLists"] = call_lists();
    json& compilations = map["compilations"] = json::array();
    for (const CompilationId id : index_.by_cost()) {
      if (graph_method(code_[code_[id].method()].function) != kNone) compilations.push_back(compilation(id));
    }
    map["methods"] = std::move(methods_);
    map["texts"] = std::move(texts_);
    return {page_block(map.dump()), listings_.finish()};
  }

 private:
  /// The compiled method, and whether its code is of the top tier.
  using Host = std::pair<model::FunctionId, bool>;

  size_t text(const std::string& value) {
    const auto [known, is_new] = text_numbers_.try_emplace(value, texts_.size());
    if (is_new) texts_.push_back(value);
    return known->second;
  }

  int64_t graph_method(model::FunctionId function) const {
    const std::optional<analysis::MethodId> method = fates_.method_of[function];
    return method ? int64_t{model::index(*method)} : kNone;
  }

  std::string short_name(model::FunctionId function) const {
    return without_packages(index_.profile().frames[function].name);
  }

  json call_row(const JitReport::Call& entry) {
    const analysis::CompiledCall& call = entry.call;
    const size_t others = call.callees.size() - 1;
    json row;
    row["callee"] =
        text(short_name(call.callees[0].function) + (others == 0 ? "" : fmt::format(" and {} more", others)));
    row["graphMethod"] = graph_method(call.callees[0].function);
    row["caller"] = text(short_name(call.caller) + (call.line == 0 ? "" : fmt::format(":{}", call.line)));
    row["self"] = call.self.time.count();
    row["total"] = call.total.time.count();
    row["evidence"] = text(std::string(evidence_name(entry.reason)));
    row["reason"] = text(reason_text(entry));
    return row;
  }

  json call_lists() {
    const JitReport report(index_, std::nullopt);
    std::map<Host, std::vector<const JitReport::Call*>> by_host;
    for (const JitReport::Call& entry : report.calls)
      by_host[{entry.call.host, entry.call.is_top_tier}].push_back(&entry);
    json lists = json::array();
    for (const auto& [host, calls] : by_host) {
      call_list_of_[host] = static_cast<int64_t>(lists.size());
      json& list = lists.emplace_back();
      for (size_t i = 0; i < std::min(calls.size(), kMostCalls); ++i)
        list["calls"].push_back(call_row(*calls[i]));
      // Stacks do not tell which compilation made a call.
      std::string remark =
          fmt::format("From all the method's {} code, as shares of all time", host.second ? "C2" : "C1");
      if (calls.size() > kMostCalls)
        remark += fmt::format(". `vmscope jit --all` lists {} more", format_count(calls.size() - kMostCalls));
      list["remark"] = text(remark);
    }
    return lists;
  }

  json tree(CompilationId id) {
    json columns;
    for (const analysis::InlineNode& node : analysis::inline_tree(index_, id)) {
      columns["method"].push_back(node.method);
      columns["depth"].push_back(node.depth);
      columns["line"].push_back(node.line);
      columns["nanos"].push_back(node.cost.time.count());
      json& method = methods_[model::index(node.method)];
      if (!method.is_null()) continue;
      method["name"] = without_packages(index_.signature(node.method));
      method["graphMethod"] = graph_method(code_[node.method].function);
    }
    return columns;
  }

  std::string absence(CompilationId id) const {
    if (index_[id].machine_code != nullptr) {
      return fmt::format(
          "Its machine code was left out: a page holds that of the hottest compilations only. `vmscope asm "
          "SOURCE --id {}` shows it.",
          code_[id].compile_id);
    }
    if (index_[id].self.samples == 0) return why_not_kept(index_, id);
    return "Its machine code could not be read, so its time is not split among the inlined methods.";
  }

  json compilation(CompilationId id) {
    const model::Compilation& compilation = code_[id];
    const auto calls = call_list_of_.find(
        {code_[compilation.method()].function, compilation.tier == model::Compilation::kTopTier});
    json row;
    row["id"] = compilation.compile_id;
    row["compiler"] = text(compiler_name(compilation));
    row["size"] = text(format_bytes(compilation.size));
    row["state"] = text(state_text(index_[id]));
    row["precise"] = compilation.is_precise;
    row["samples"] = index_[id].self.samples;
    row["tree"] = tree(id);
    row["calls"] = calls != call_list_of_.end() ? calls->second : kNone;
    if (index_[id].machine_code != nullptr && listings_.size() < options_.code_budget) {
      listings_.add(page_listing(index_, id, options_.source));
      row["listing"] = listing_count_++;
    } else {
      row["listing"] = kNone;
      row["absence"] = text(absence(id));
    }
    return row;
  }

  const PageOptions& options_;
  const analysis::CodeIndex index_;
  const model::CodeMap& code_;
  const MethodFates fates_;
  std::vector<std::string> texts_;
  boost::unordered_flat_map<std::string, size_t> text_numbers_;
  json methods_ = json::array();  // By JavaMethodId, and null for one that is in no tree.
  std::map<Host, int64_t> call_list_of_;
  PageBlock listings_;
  size_t listing_count_ = 0;
};

}  // namespace

CodeBlocks page_code(const analysis::Report& report, const PageOptions& options) {
  return report.profile.code.setup ? CodeWriter(report, options).write() : CodeBlocks();
}

}  // namespace vmscope::views
