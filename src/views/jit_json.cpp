#include "views/jit_json.h"

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

#include "analysis/inline_tree.h"
#include "views/jit_wording.h"
#include "views/json.h"

namespace vmscope::views {
namespace {

using analysis::JitReport;
using Json = nlohmann::ordered_json;
using model::CompilationId;

/// Compilations are by far the most of the output, so they are written as text, and not built as a tree
/// first.
class CompilationWriter {
 public:
  explicit CompilationWriter(const analysis::CodeIndex& index)
      : index_(index), method_keys_(index.code().methods.size()) {}

  void write_list(std::string_view key, const std::vector<CompilationId>& ids, std::string& out) {
    out += fmt::format(",\n  \"{}\": [", key);
    for (const CompilationId& id : ids) {
      out += &id == ids.data() ? "\n    " : ",\n    ";
      write(id, out);
    }
    out += "\n  ]";
  }

 private:
  const std::string& method_keys(model::JavaMethodId id) {
    std::string& keys = method_keys_[id];
    if (keys.empty()) {
      const model::JavaMethod& method = index_.code()[id];
      keys = fmt::format(R"("method":{},"descriptor":{},"bytecode_size":{})", json_string(index_.name(id)),
                         json_string(method.descriptor), method.bytecode_size);
    }
    return keys;
  }

  void write(CompilationId id, std::string& out) {
    const model::Compilation& compilation = index_.code()[id];
    const analysis::CodeIndex::Entry& entry = index_[id];

    fmt::format_to(
        std::back_inserter(out),
        R"({{"id":{},{},"tier":{},"osr_bci":{},"start":{},"size":{},"precise":{},"state":"{}","created_s":{},"retired_s":{},"freed_s":{},"samples":{},"self_s":{},"inlined":[)",
        compilation.compile_id, method_keys(compilation.method()), compilation.tier,
        number_or_null(compilation.osr_bci), compilation.start, compilation.size, compilation.is_precise,
        state_text(entry), seconds_or_null(compilation.created), seconds_or_null(entry.retired),
        seconds_or_null(entry.freed), entry.self.samples, seconds(entry.self.time));
    uint32_t open = 0;
    for (const analysis::InlineNode& node : analysis::inline_tree(index_, id)) {
      if (node.depth == 0) continue;
      const bool follows_sibling = node.depth <= open;
      for (; open >= node.depth; --open) out += "]}";
      fmt::format_to(
          std::back_inserter(out), FMT_COMPILE(R"({}{{{},"bci":{},"line":{},"samples":{},"inlined":[)"),
          follows_sibling ? "," : "", method_keys(node.method), node.bci, node.line, node.cost.samples);
      ++open;
    }
    for (++open; open > 0; --open) out += "]}";
  }

  const analysis::CodeIndex& index_;
  model::Table<model::JavaMethodId, std::string> method_keys_;
};

Json calls(const JitReport& report) {
  const auto name = [&](model::FunctionId id) { return report.index.profile().frames[id].name; };
  Json list = Json::array();
  for (const JitReport::Call& row : report.calls) {
    const analysis::CompiledCall& call = row.call;
    Json targets;
    for (const auto& callee : call.callees) targets.push_back(name(callee.function));
    list.push_back({{"method", targets[0]},
                    {"targets", targets},
                    {"caller", name(call.caller)},
                    {"line", call.line},
                    {"in", name(call.host)},
                    {"compiler", call.is_top_tier ? "C2" : "C1"},
                    {"samples", call.self.samples},
                    {"self_s", seconds(call.self.time)},
                    {"total_s", seconds(call.total.time)},
                    {"reason", reason_text(row)},
                    {"evidence", evidence_name(row.reason)}});
  }
  return list;
}

Json stubs(const model::CodeMap& code) {
  Json list = Json::array();
  for (const model::Stub& stub : code.stubs)
    list.push_back({{"name", stub.name},
                    {"start", stub.start},
                    {"size", stub.size},
                    {"created_s", stub.created ? Json(seconds(*stub.created)) : Json()},
                    {"freed_s", nullptr}});
  for (const model::StubEnding& ending : code.stub_endings)
    list[ending.stub]["freed_s"] = seconds(ending.time);
  return list;
}

Json summary(const JitReport& report) {
  const analysis::CodeIndex& index = report.index;
  const model::CodeMap& code = index.code();
  Json json = {{"duration_s", seconds(index.profile().totals.duration)},
               {"samples", index.total().samples},
               {"coarse_samples", report.places.coarse.samples},
               {"unmapped_samples", report.places.unmapped.samples},
               {"missed_compilations", code.missed_compilations},
               {"notes", index.profile().notes}};
  for (const char* list : {"code_cache", "recompiled", "deoptimizations"}) json[list] = Json::array();
  for (const auto& [name, used, capacity] : code.heaps)
    json["code_cache"].push_back({{"name", name}, {"used", used}, {"capacity", capacity}});
  for (const JitReport::Recompiled& row : report.recompiled)
    json["recompiled"].push_back(
        {{"method", index.name(row.method)}, {"count", row.compilations}, {"recent", row.recent}});
  for (const JitReport::Deoptimization& row : report.deoptimizations) {
    json["deoptimizations"].push_back({{"method", index.name(row.method)},
                                       {"reason", code.setup->trap_reasons[row.reason]},
                                       {"count", row.count},
                                       {"recent", row.recent},
                                       {"includes_exceptions", row.includes_exceptions}});
  }
  json["not_inlined"] = calls(report);
  json["stubs"] = stubs(code);
  if (report.search) {
    json["methods"] = report.search->names;
    json["interpreted_samples"] = report.search->interpreted.samples;
  }
  return json;
}

}  // namespace

std::string jit_json(const JitReport& report) {
  std::string out = json_text(summary(report));
  out.erase(out.rfind("\n}"));
  CompilationWriter writer(report.index);
  writer.write_list("compilations", report.search ? report.search->compilations : report.index.by_cost(),
                    out);
  if (report.search) {
    std::vector<CompilationId> hosts(report.search->hosts.size());
    std::ranges::transform(report.search->hosts, hosts.begin(), &analysis::MethodSearch::Host::compilation);
    writer.write_list("inlined_into", hosts, out);
  }
  return out += "\n}\n";
}

}  // namespace vmscope::views
