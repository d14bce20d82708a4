#include "engine/jobs/resuming/resumable_job.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "base/terminal/meter.h"
#include "base/text/format.h"
#include "engine/jobs/formats/tensor_file.h"
#include "engine/jobs/input/protein_set.h"
#include "engine/jobs/resuming/journal.h"
#include "engine/jobs/resuming/provenance.h"
#include "engine/jobs/resuming/shards.h"
#include "engine/module/loader.h"
#include "engine/proteins/protein_model.h"
#include "engine/proteins/windows.h"
#include "engine/runtime/batching.h"
#include "result/result.h"

namespace esmark::internal::jobs {
namespace {

std::filesystem::path WithSuffix(std::filesystem::path path,
                                 std::string_view suffix) {
  return path.concat(suffix);
}

// Returns the hardware settings that must stay the same when a job resumes.
// Different shards of a job may use different settings.
Metadata Hardware(const EngineOptions& options) {
  Metadata hardware = {{"device", KindOfDevice(options.device)}};
  if (!options.device_map.empty()) hardware["device_map"] = options.device_map;
  if (!options.isa.empty()) hardware["isa"] = options.isa;
  if (LoadedLibTorch() != nullptr) {
    const LibTorchInstallation& libtorch = *SelectedLibTorch().value();
    if (!libtorch.is_bundled) hardware["libtorch"] = libtorch.version;
  }
  return hardware;
}

// Returns the files that an output must not overwrite: the FASTA files, and
// those files of a local model or adapter whose names an output could have.
std::vector<std::filesystem::path> InputsOf(const Job& job) {
  std::vector<std::filesystem::path> inputs = job.fastas;
  for (const std::string& folder : {job.model, job.engine.adapter}) {
    std::error_code not_a_folder;
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(folder, not_a_folder)) {
      const std::string name = file.filename();
      if (name.starts_with("model") || name.starts_with("adapter_model"))
        inputs.push_back(file);
    }
  }
  return inputs;
}

// Returns InvalidArgument if `out` already holds a different shard out of the
// same number of shards. It is easy to forget to put the shard's number in the
// output's name.
absl::Status CheckHoldsNoOtherShard(const std::filesystem::path& out,
                                    Shard shard) {
  absl::StatusOr<TensorSet> old = OpenTensorFile(out);
  if (!old.ok()) return absl::OkStatus();
  const absl::StatusOr<Shard> other = Shard::Parse(old->metadata["shard"]);
  if (!other.ok() || other->count != shard.count ||
      other->number == shard.number)
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(out.string(), " holds shard ", other->ToString(),
                   "; give each shard a file of its own"));
}

// Returns whether the whole job fits in one forward pass, whatever the number
// of threads.
bool FitsOneBatch(const ResumableJob& job, const ProteinSet& proteins) {
  int64_t tokens = 0;
  for (const int64_t protein : proteins.UsedProteins())
    tokens += proteins.residues(protein) + 2;
  return tokens <= (job.long_policy == LongPolicy::kWindow
                        ? kWindowTokens
                        : DefaultBatchTokens(/*threads=*/1));
}

// A shard knows which proteins are its own only after reading the whole input,
// so it spools them in a second pass. That is impossible for a pipe, which can
// be read only once.
ProteinSet::Spooling SpoolingOf(const ResumableJob& job) {
  const bool can_read_again =
      std::ranges::all_of(job.fastas, [](const std::filesystem::path& path) {
        std::error_code ignored;
        return path != "-" && path != "/dev/stdin" &&
               std::filesystem::is_regular_file(path, ignored);
      });
  return job.shard && can_read_again ? ProteinSet::Spooling::kLater
                                     : ProteinSet::Spooling::kAtOnce;
}

// One run of a job, after its input has been read and its model loaded. Each
// distinct protein in the job's shard is one entry of the journal.
class Run {
 public:
  Run(const ResumableJob& job, absl::Span<const OutputFile> files,
      const Engine& engine, Task task, ProteinSet proteins, Journal& journal)
      : job_(job),
        files_(files),
        engine_(engine),
        task_(std::move(task)),
        trained_(WindowResidues(engine.description())),
        proteins_(std::move(proteins)),
        journal_(journal) {}

  // Reports up front the errors that would otherwise appear after computing,
  // and finds where to resume.
  absl::Status Prepare() {
    ABSL_RETURN_IF_ERROR(
        ApplyLongPolicy(job_, job_.long_policy, trained_,
                        std::min(task_.max_whole_residues,
                                 engine_.description().max_tokens - 2),
                        proteins_));
    ABSL_RETURN_IF_ERROR(proteins_.CheckAnyIsLeft(job_));
    Describe();
    entries_ = proteins_.UsedProteins();
    if (job_.shard) KeepShard(*job_.shard);
    ABSL_RETURN_IF_ERROR(proteins_.Spool(job_));
    Metadata identity = metadata_;
    identity.merge(Hardware(job_.engine));
    for (size_t file = 0; file < files_.size(); ++file) {
      ABSL_RETURN_IF_ERROR(
          WithContext(files_[file].path.string(),
                      files_[file].format.check(Tensors(file))));
      absl::StrAppend(&identity["content"], file > 0 ? " and " : "",
                      files_[file].content);
    }
    std::vector<int64_t> sizes;
    sizes.reserve(entries_.size());
    for (const int64_t protein : entries_)
      sizes.push_back(BytesBefore(files_.size(), protein));
    if (job_.restart) {
      ABSL_RETURN_IF_ERROR(journal_.Clear());
    }
    ABSL_RETURN_IF_ERROR(journal_.Resume(identity, sizes));
    if (journal_.finished() > 0)
      job_.notify(absl::StrCat("notice: resuming, since ", journal_.finished(),
                               " of ", entries_.size(),
                               " sequences were finished"));
    WarnOfFullDisk();
    TellOfEncodedIds();
    return absl::OkStatus();
  }

  absl::Status Compute() {
    const auto sum_from = [&](int64_t first) {
      return std::transform_reduce(
          entries_.begin() + first, entries_.end(), 0.0, std::plus(),
          [&](int64_t protein) { return static_cast<double>(Work(protein)); });
    };
    const double all_work = sum_from(journal_.finished());
    double work = 0;
    int64_t residues = 0;
    Meter meter("residues", job_.quiet);
    // A resumed job forms the same batches as the first run, because an
    // accelerator's exact results depend on the batching.
    for (int64_t first = 0, end = 0; first < std::ssize(entries_);
         first = end) {
      end = EndOfBatch(first);
      for (int64_t entry = std::max(first, journal_.finished()); entry < end;
           ++entry) {
        work += static_cast<double>(Work(entries_[entry]));
        residues += Kept(entries_[entry]);
      }
      if (end <= journal_.finished()) continue;
      ABSL_RETURN_IF_ERROR(CheckInterrupt());
      ABSL_RETURN_IF_ERROR(ComputeBatch(first, end));
      meter.Update(residues, work / all_work);
    }
    return absl::OkStatus();
  }

  TensorSet Tensors(size_t file) {
    const auto protein_of = [this](size_t i) {
      return proteins_.records()[i].protein;
    };
    TensorSet set = {
        .metadata = metadata_,
        .size = proteins_.records().size(),
        .id = [this](size_t i) -> std::string_view {
          return proteins_.records()[i].id;
        },
        .shape =
            [=, this](size_t i) {
              return task_.shape(file, Kept(protein_of(i)));
            },
        .bytes = [=, this](size_t i) { return Fetch(file, protein_of(i)); },
        .position =
            [this](size_t i) { return proteins_.records()[i].position; },
        .protein = [=,
                    this](size_t i) { return proteins_.Load(protein_of(i)); },
    };
    if (const auto own = task_.file_metadata.find(file);
        own != task_.file_metadata.end())
      set.metadata.insert(own->second.begin(), own->second.end());
    set.metadata["content"] = files_[file].content;
    return set;
  }

  std::string Summary() const {
    return absl::StrFormat(
        "%s: %s of %s (%d distinct), by %s%s", job_.out.string(),
        files_.front().content, Counted(proteins_.records().size(), "record"),
        entries_.size(),
        metadata_.at("model") +
            (metadata_.contains("adapter_sha256") ? " with its adapter" : ""),
        job_.shard ? ", as shard " + job_.shard->ToString() : "");
  }

 private:
  // Returns the number of residues that remain after any truncation.
  int Kept(int64_t protein) const {
    const int residues = proteins_.residues(protein);
    return job_.long_policy == LongPolicy::kTruncate
               ? std::min(residues, trained_)
               : residues;
  }

  // Returns the protein's cost, in proportion to the multiplications in its
  // forward passes.
  int64_t Work(int64_t protein) const {
    const int64_t tokens = Kept(protein) + 2;
    const auto pass = [&](int64_t length) {
      return length * (6 * engine_.shape().width + length);
    };
    if (job_.long_policy != LongPolicy::kWindow || Kept(protein) <= trained_)
      return pass(tokens);
    return pass(trained_ + 2) *
           std::ssize(OverlappingWindows(Kept(protein), trained_));
  }

  // Returns the offset of the tensor for `file` in the protein's journal entry.
  // An entry is the concatenation of its tensors for all output files.
  int64_t BytesBefore(size_t file, int64_t protein) const {
    int64_t bytes = 0;
    for (size_t i = 0; i < file; ++i)
      bytes += BytesOfShape(task_.shape(i, Kept(protein)));
    return bytes;
  }

  void Describe() {
    metadata_ = Provenance(job_, engine_.report());
    metadata_.insert(task_.settings.begin(), task_.settings.end());
    metadata_[kVersionKey] = absl::StrCat(kTensorFileVersion);
    metadata_["input_sha256"] = proteins_.sha256();
    metadata_["records"] = absl::StrCat(proteins_.records().size());
    metadata_["long"] = kLongPolicyNames[static_cast<int>(job_.long_policy)];
  }

  int64_t EntryOf(int64_t protein) const {
    return std::ranges::lower_bound(entries_, protein) - entries_.begin();
  }

  void KeepShard(Shard shard) {
    metadata_["shard"] = shard.ToString();
    std::vector<int64_t> work;
    work.reserve(entries_.size());
    for (const int64_t protein : entries_) work.push_back(Work(protein));
    const std::vector<int> numbers = AssignShards(work, shard.count);
    proteins_.DropRecords([&](const ProteinSet::Record& record) {
      return numbers[EntryOf(record.protein)] != shard.number;
    });
    entries_ = proteins_.UsedProteins();
  }

  void TellOfEncodedIds() const {
    const auto name_of = files_.front().format.name_of;
    if (name_of == nullptr) return;
    for (const ProteinSet::Record& record : proteins_.records()) {
      if (name_of(record.id) == record.id) continue;
      return job_.notify(
          absl::StrCat("notice: this format cannot hold every id as it is, so ",
                       record.id, " is stored as ", name_of(record.id),
                       ". urllib.parse.unquote undoes that"));
    }
  }

  void WarnOfFullDisk() const {
    int64_t needed = journal_.bytes_to_come();
    for (const ProteinSet::Record& record : proteins_.records())
      needed += BytesBefore(files_.size(), record.protein);
    std::error_code error;
    const uintmax_t free =
        std::filesystem::space(WithSuffix(job_.out, kJournalSuffix), error)
            .available;
    if (error || std::cmp_greater_equal(free, needed)) return;
    job_.notify(absl::StrFormat(
        "warning: the journal and the output need %s more, and the disk has %s "
        "free",
        FormatBytes(needed), FormatBytes(static_cast<int64_t>(free))));
  }

  int64_t EndOfBatch(int64_t first) const {
    int64_t end = first;
    for (int64_t tokens = 0; end < std::ssize(entries_); ++end) {
      tokens += Kept(entries_[end]) + 2;
      if (end > first && tokens > engine_.batch_tokens()) break;
    }
    return end;
  }

  absl::Status ComputeBatch(int64_t first, int64_t end) {
    std::vector<TokenIds> batch;
    for (int64_t entry = first; entry < end; ++entry) {
      ABSL_ASSIGN_OR_RETURN(const TokenIds ids,
                            proteins_.Load(entries_[entry]));
      batch.push_back(Excerpt(ids, 0, Kept(entries_[entry])));
    }
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::vector<Array>> results,
                          task_.compute(batch));
    for (int64_t entry = journal_.finished(); entry < end; ++entry) {
      std::vector<std::string_view> bytes;
      for (const Array& array : results[entry - first]) {
        if (!std::ranges::all_of(
                array.values, [](float value) { return std::isfinite(value); }))
          return NotFinite(entries_[entry]);
        bytes.push_back(array.bytes());
      }
      ABSL_RETURN_IF_ERROR(journal_.Add(bytes));
    }
    return journal_.Flush();
  }

  absl::Status NotFinite(int64_t protein) const {
    return NotFiniteError("the output for record " +
                          std::ranges::find(proteins_.records(), protein,
                                            &ProteinSet::Record::protein)
                              ->id);
  }

  absl::StatusOr<std::string> Fetch(size_t file, int64_t protein) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    ABSL_ASSIGN_OR_RETURN(std::string bytes, journal_.Read(EntryOf(protein)));
    bytes.resize(BytesBefore(file + 1, protein));
    bytes.erase(0, BytesBefore(file, protein));
    return bytes;
  }

  const ResumableJob& job_;
  const absl::Span<const OutputFile> files_;
  const Engine& engine_;
  const Task task_;
  const int trained_;  // The model's training length, in residues.
  ProteinSet proteins_;
  Journal& journal_;
  Metadata metadata_;
  std::vector<int64_t> entries_;
};

// Writes `set` to `draft`, the output's temporary file. That file is empty
// while the job computes, so a user may have deleted it. If so, it is created
// again.
absl::Status WriteDraft(const OutputFile& file, const TensorSet& set,
                        std::unique_ptr<WorkFile>& draft) {
  if (!draft->IsStillAtPath()) {
    ABSL_ASSIGN_OR_RETURN(WorkFile fresh, WorkFile::DraftOf(file.path));
    draft = std::make_unique<WorkFile>(std::move(fresh));
  }
  ABSL_RETURN_IF_ERROR(file.format.write(set, *draft));
  return draft->Sync();
}

}  // namespace

absl::StatusOr<std::string> RunResumably(
    const ResumableJob& job, absl::Span<const OutputFile> files,
    absl::FunctionRef<absl::StatusOr<Task>(Engine&)> plan) {
  std::vector<std::filesystem::path> taken = InputsOf(job);
  std::vector<std::unique_ptr<WorkFile>> drafts;
  ABSL_ASSIGN_OR_RETURN(Journal journal,
                        Journal::Open(WithSuffix(job.out, kJournalSuffix)));
  for (const OutputFile& file : files) {
    ABSL_RETURN_IF_ERROR(CheckNotOverwritten(file.path, taken));
    if (job.shard) {
      ABSL_RETURN_IF_ERROR(CheckHoldsNoOtherShard(file.path, *job.shard));
    }
    taken.push_back(file.path);
    ABSL_ASSIGN_OR_RETURN(WorkFile draft, WorkFile::DraftOf(file.path));
    drafts.push_back(std::make_unique<WorkFile>(std::move(draft)));
  }
  ABSL_ASSIGN_OR_RETURN(WorkFile spool,
                        WorkFile::Open(WithSuffix(job.out, kSpoolSuffix)));
  ABSL_ASSIGN_OR_RETURN(
      ProteinSet proteins,
      ProteinSet::Read(job, std::move(spool), SpoolingOf(job)));
  Job loading = job;
  loading.engine.stream_weights |= FitsOneBatch(job, proteins);
  loading.engine.hash_weights = true;
  loading.engine.load_head =
      std::ranges::count(files, "logits", &OutputFile::content) > 0;
  ABSL_ASSIGN_OR_RETURN(Engine engine, LoadEngine(loading));
  ABSL_ASSIGN_OR_RETURN(Task task, plan(engine));

  Run run(job, files, engine, std::move(task), std::move(proteins), journal);
  ABSL_RETURN_IF_ERROR(run.Prepare());
  absl::Status status = run.Compute();
  for (size_t i = 0; i < files.size() && status.ok(); ++i) {
    status = WriteDraft(files[i], run.Tensors(i), drafts[i]);
  }
  // Publish the main output last, so that whoever sees it can rely on the other
  // outputs being there too.
  for (size_t i = files.size(); i-- > 0 && status.ok();)
    status = drafts[i]->Publish(files[i].path);
  if (!status.ok()) {
    if (journal.finished() > 0 && journal.IsStillAtPath())
      job.notify("what is finished is kept: the same command will resume");
    return status;
  }
  journal.Discard();
  return run.Summary();
}

}  // namespace esmark::internal::jobs
