#include "fuzz/targets.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/base/no_destructor.h"
#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "base/text/csv.h"
#include "conformance/waivers.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/shard_index.h"
#include "engine/checkpoint/torch_file.h"
#include "engine/jobs/formats/file_formats.h"
#include "engine/jobs/formats/tensor_file.h"
#include "engine/jobs/resuming/journal.h"
#include "engine/load/adapter_config.h"
#include "engine/load/device_map.h"
#include "engine/load/memory_limits.h"
#include "engine/models/esmc_layouts.h"
#include "engine/models/model_classes.h"
#include "engine/text/fasta.h"
#include "engine/text/lookalikes.h"
#include "engine/text/notation.h"
#include "engine/text/protein.h"
#include "engine/text/variant.h"
#include "engine/text/variant_table.h"
#include "report/analysis/comparison.h"
#include "report/analysis/fleet.h"
#include "report/analysis/host_list.h"
#include "report/formats.h"
#include "result/result_json.h"
#include "subject/client/replies.h"

namespace esmark::internal {
namespace {

// Returns whether a parser accepted its input. Aborts on any error other than
// InvalidArgument, because bad input must never be reported as an internal
// error.
template <typename T>
bool Accepted(const absl::StatusOr<T>& result) {
  CHECK(result.ok() || absl::IsInvalidArgument(result.status()))
      << result.status();
  return result.ok();
}

// Returns the path of a temporary file that holds `bytes`.
std::filesystem::path FileWith(std::string_view bytes, const char* name) {
  static const TempFolder folder = TempFolder::Create().value();
  std::filesystem::path path = folder.path() / name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void CheckStaysWithin(const TensorView& view, std::string_view file) {
  if (absl::c_linear_search(view.shape, 0)) return;
  CHECK(view.bytes.begin() >= file.begin() && view.bytes.end() <= file.end());
  // The index of the last element. A double cannot overflow here.
  double last = 0;
  double stride = 1;
  for (size_t axis = view.shape.size(); axis-- > 0;) {
    if (!view.strides.empty())
      stride = static_cast<double>(view.strides.at(axis));
    CHECK(view.shape[axis] > 0 && stride >= 0);
    last += static_cast<double>(view.shape[axis] - 1) * stride;
    stride *= static_cast<double>(view.shape[axis]);
  }
  CHECK_LE((last + 1) * BytesPerElement(view.dtype), view.bytes.size());
}

void Checkpoints(std::string_view bytes) {
  for (const auto& views : {ParseSafetensors(bytes), ParseTorchFile(bytes)}) {
    if (!Accepted(views)) continue;
    for (const auto& [name, view] : *views) CheckStaysWithin(view, bytes);
  }
  Accepted(DecodeArrays(bytes));
  if (const absl::StatusOr<ModelPlan> plan = PlanModel(bytes); plan.ok())
    CHECK(!plan->blocks.front().Tensors().empty());
  if (const auto adapter = AdapterConfig::Parse(bytes); Accepted(adapter))
    adapter->Scale("esm.encoder.layer.0.attention.self.query", /*rank=*/8);
  Accepted(ReadShardIndex(FileWith(bytes, "model.safetensors.index.json")));
  TranslateEsmCName(bytes);
}

void JobFiles(std::string_view bytes) {
  jobs::Journal journal =
      jobs::Journal::Open(FileWith(bytes, "journal")).value();
  if (journal.Resume({{"pool", "mean"}}, {3, 5}).ok()) {
    for (int i = 0; i < journal.finished(); ++i) CHECK(journal.Read(i).ok());
  }
  const absl::StatusOr<jobs::TensorSet> set =
      jobs::OpenTensorFile(FileWith(bytes, "set.safetensors"));
  if (!Accepted(set)) return;
  for (size_t i = 0; i < set->size; ++i)
    CHECK_EQ(set->bytes(i).value().size(), jobs::BytesOfShape(set->shape(i)));
  jobs::MetadataWithOrder(*set, &jobs::NameInSafetensors);
}

void Fasta(std::string_view bytes) {
  const std::filesystem::path path = FileWith(bytes, "fasta");
  const absl::Status status = ReadFasta(path, [](FastaRecord& record) {
    if (!Accepted(record.protein)) return absl::OkStatus();
    CHECK(!record.id.empty());
    Lookalike(*record.protein);
    std::string letters;
    for (int token = 1; token <= ResidueCount(*record.protein); ++token)
      letters += kVocabulary.at((*record.protein)[token]);
    CHECK(ReadProtein(letters) == record.protein);
    CHECK(Tokenize(letters) == *record.protein);
    return absl::OkStatus();
  });
  CHECK(status.ok() || absl::IsInvalidArgument(status));
  CHECK_LE(Tokenize(bytes).size(), bytes.size() + 2);
}

void Tables(std::string_view bytes) {
  const absl::StatusOr<VariantTable> table =
      VariantTable::Parse(bytes, {"mutant", "mutated_sequence"});
  if (!Accepted(table)) return;
  Accepted(table->Numbers(table->header().back()));
  const TokenIds wild_type = Tokenize("MKTAYIAKQR");
  table
      ->ForEachRow([&](int64_t /*line*/,
                       const std::vector<std::string>& cells) {
        const std::string& cell = cells.at(table->variant_column());
        const std::string written = "x," + CsvCell(cell);
        std::vector<std::string> again;
        CHECK(CsvReader(written, ',').Next(again).value());
        CHECK(again.size() == 2 && again.back().ends_with(cell));
        if (const auto name = ParseVariantName(cell); Accepted(name)) {
          for (const int offset : FittingOffsets(name->mutations, wild_type))
            Accepted(VariantOfName(*name, wild_type, offset));
        }
        if (const auto mutations = ParseMutations(cell); Accepted(mutations)) {
          for (const int offset : FittingOffsets(*mutations, wild_type))
            CHECK_EQ(VariantOf(*mutations, wild_type, offset)
                         .value()
                         .ApplyTo(wild_type)
                         .size(),
                     wild_type.size());
        }
        return absl::OkStatus();
      })
      .IgnoreError();
}

void DeviceMaps(std::string_view bytes) {
  ParseMemoryLimits(bytes).IgnoreError();
  const absl::StatusOr<DeviceMap> map = DeviceMap::Parse(bytes);
  if (!map.ok()) return;
  for (const std::string& key : map->keys()) {
    const std::string* device = map->Find(key);
    CHECK(device != nullptr && absl::c_linear_search(map->devices(), *device));
  }
}

void Results(std::string_view bytes) {
  Accepted(conformance::ParseWaivers(bytes));
  Accepted(report::ParseHostList(bytes));
  const absl::StatusOr<Result> result = ParseResult(bytes);
  if (!Accepted(result)) return;
  const std::string text = SerializeResult(*result);
  CHECK(SerializeResult(ParseResult(text).value()) == text);

  report::ResultSet set;
  set.results.assign(1 + bytes.size() % 3, *result);
  Accepted(report::CompareResults(set.results, set.results, {}));
  report::SurveyFleet(set.results, {.baseline = {*result}});
  std::vector<std::string> notices;
  for (const std::string_view format : report::kReportFormats)
    Accepted(report::RenderAs(format, set, report::kDefaultThreshold, notices));
}

void Replies(std::string_view bytes) {
  const absl::StatusOr<Json> reply = ParseReply(bytes, /*id=*/1);
  if (!reply.ok() || !CheckAccepted(*reply, /*loading=*/true).ok()) return;
  if (const absl::StatusOr<SubjectInfo> said = ReadSubjectInfo(*reply);
      said.ok())
    CHECK_LE(said->record.name.size(), kMaxReplyTextBytes);
  ReadIds(*reply, /*texts=*/2).IgnoreError();
  ReadInspection(*reply).IgnoreError();
  ReadFallbacks(*reply).IgnoreError();
  ReadStageSeconds(*reply);
  ReadPeakDeviceBytes(*reply);
}

}  // namespace

const std::map<std::string_view, FuzzTarget>& FuzzTargets() {
  static const absl::NoDestructor<std::map<std::string_view, FuzzTarget>>
      targets({{"checkpoints", &Checkpoints},
               {"device_maps", &DeviceMaps},
               {"fasta", &Fasta},
               {"job_files", &JobFiles},
               {"replies", &Replies},
               {"results", &Results},
               {"tables", &Tables}});
  return *targets;
}

}  // namespace esmark::internal
