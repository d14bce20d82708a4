#ifndef ESMARK_ENGINE_MODELS_DESCRIPTION_H_
#define ESMARK_ENGINE_MODELS_DESCRIPTION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace esmark {

// The sizes of a model's outputs. With a decoder, `layers` are the decoder's.
struct ModelShape {
  int layers = 0;
  int width = 0;
  int vocabulary = 0;  // Of its input.
};

// Attention's time grows with the square of the length. This is twice titin.
inline constexpr int kMaxSequenceTokens = 1 << 16;

// The size of a model, and the work of running it.
struct ModelCost {
  // The multiplications and additions in the matmuls of a forward pass over one
  // sequence, without the head. A decoder is taken to get as many tokens.
  double Flops(size_t tokens) const {
    const auto length = static_cast<double>(tokens);
    return length * (flops_per_token + flops_per_pair_of_tokens * length);
  }

  int64_t parameters = 0;  // Tied tensors count once.
  double flops_per_token = 0;
  double flops_per_pair_of_tokens = 0;
};

// What config.json says of a model.
struct ModelDescription {
  // Which of esmark's tokenizers makes its ids. With none, the caller must.
  enum class Tokenizer {
    kNone,
    kEsm,
    // Residues and special tokens have ESM's ids, so it reads proteins. Other
    // text has rules that esmark lacks, and the vocabulary may be padded.
    kEsmResidues,
  };

  // What its logits stand for.
  enum class Head { kLanguageModel, kSequenceClassifier, kTokenClassifier };

  // Which of a sequence's tokens have logits.
  enum class Pooling { kNone, kFirstToken, kLastEos };

  // How a classifier's logits are read, as transformers' problem_type.
  enum class Problem {
    kSingleLabel,  // By softmax.
    kMultiLabel,   // By a sigmoid each.
    kRegression,   // As they are.
  };

  // As in id2label, or else such as "LABEL_0".
  std::string LabelName(int label) const {
    return label_names.empty() ? "LABEL_" + std::to_string(label)
                               : label_names[label];
  }

  std::string family;        // transformers' model_type, such as "esm".
  std::string architecture;  // Its class, such as "EsmForMaskedLM".
  bool parallelizable = false;

  ModelShape shape;
  int heads = 0;  // In each of ESM's layers.
  int max_tokens = kMaxSequenceTokens;
  // In a row: one for each token of the vocabulary, or for each label.
  int logits = 0;
  Pooling pooling = Pooling::kNone;
  int32_t eos_id = 0;  // For kLastEos.

  int decoder_vocabulary = 0;  // Zero without a decoder.
  // If set, the decoder's ids default to this, and then the input but its last.
  std::optional<int32_t> decoder_start_id;

  Tokenizer tokenizer = Tokenizer::kNone;
  Head head = Head::kLanguageModel;
  ModelCost cost;

  Problem problem = Problem::kSingleLabel;
  std::vector<std::string> label_names;  // None, or one for each label.

  // The longest protein in training, with cls and eos.
  int trained_tokens = 1024;
  // Whether the conformance cases and benchmarks of ESM-2 apply to it: an
  // encoder of proteins of any length, with attention straight after its table.
  bool fits_suites = false;
};

// In the order of ModelDescription::Problem.
inline constexpr std::array<std::string_view, 3> kProblemTypes = {
    "single_label_classification", "multi_label_classification", "regression"};

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_DESCRIPTION_H_
