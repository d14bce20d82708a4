// Plain data about a model: its sizes, its head and tokenizer, and its cost.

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
  int vocabulary = 0;  // The size of the input vocabulary.
};

// The limit on sequence length, since attention's time grows with its square.
// It is about twice the length of titin, the longest human protein.
inline constexpr int kMaxSequenceTokens = 1 << 16;

// The size of a model, and the work of running it.
struct ModelCost {
  // Returns the matmul FLOPs of a forward pass over one sequence, without the
  // head. A decoder is assumed to get as many tokens as the encoder.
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
  // Which of esmark's tokenizers the model uses. With kNone, the caller must
  // supply token ids.
  enum class Tokenizer {
    kNone,
    kEsm,
    // Residues and special tokens have ESM's ids, so proteins can be tokenized.
    // Other text follows rules that esmark does not implement, and the
    // vocabulary may be padded.
    kEsmResidues,
  };

  // The kind of head, which determines what the logits mean.
  enum class Head { kLanguageModel, kSequenceClassifier, kTokenClassifier };

  // Which token a sequence's logits are taken from. With kNone, every token has
  // logits.
  enum class Pooling { kNone, kFirstToken, kLastEos };

  // How to interpret a classifier's logits. This is transformers' problem_type.
  enum class Problem {
    kSingleLabel,  // By softmax.
    kMultiLabel,   // By a sigmoid each.
    kRegression,   // As they are.
  };

  // Returns the label's name from id2label, or a default such as "LABEL_0".
  std::string LabelName(int label) const {
    return label_names.empty() ? "LABEL_" + std::to_string(label)
                               : label_names[label];
  }

  std::string family;        // transformers' model_type, such as "esm".
  std::string architecture;  // Its class, such as "EsmForMaskedLM".
  bool parallelizable = false;

  ModelShape shape;
  int heads = 0;  // Attention heads per layer. Set only for ESM and ESM C.
  int max_tokens = kMaxSequenceTokens;
  // The number of logits in an output row: the vocabulary size, or the number
  // of labels.
  int logits = 0;
  Pooling pooling = Pooling::kNone;
  int32_t eos_id = 0;  // For kLastEos.

  int decoder_vocabulary = 0;  // Zero without a decoder.
  // If set, the decoder's input defaults to this id followed by the encoder's
  // input without its last token.
  std::optional<int32_t> decoder_start_id;

  Tokenizer tokenizer = Tokenizer::kNone;
  Head head = Head::kLanguageModel;
  ModelCost cost;

  Problem problem = Problem::kSingleLabel;
  std::vector<std::string> label_names;  // None, or one for each label.

  // The longest sequence seen in training, counting the cls and eos tokens.
  int trained_tokens = 1024;
  // Whether ESM-2's conformance cases and benchmarks apply to this model. They
  // need a protein encoder that takes any length, and whose first attention
  // block directly follows the embedding lookup.
  bool fits_suites = false;
};

// In the order of ModelDescription::Problem.
inline constexpr std::array<std::string_view, 3> kProblemTypes = {
    "single_label_classification", "multi_label_classification", "regression"};

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_DESCRIPTION_H_
