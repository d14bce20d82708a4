#ifndef ESMARK_ENGINE_MODELS_DESCRIPTION_H_
#define ESMARK_ENGINE_MODELS_DESCRIPTION_H_

#include <cstdint>
#include <optional>
#include <string>

namespace esmark {

// The sizes of a model's outputs. With a decoder, `layers` are the decoder's.
struct ModelShape {
  int layers = 0;
  int width = 0;
  int vocabulary = 0;  // Of its input.
};

// Attention's time grows with the square of the length. This is twice titin.
inline constexpr int kMaxSequenceTokens = 1 << 16;

// What config.json says of a model.
struct ModelDescription {
  // Which of a sequence's tokens have logits.
  enum class Pooling { kNone, kFirstToken, kLastEos };

  std::string family;        // transformers' model_type, such as "esm".
  std::string architecture;  // Its class, such as "EsmForMaskedLM".
  bool parallelizable = false;

  ModelShape shape;
  int heads = 0;  // In each of ESM's layers.
  int max_tokens = kMaxSequenceTokens;
  int logits =
      0;  // In a row: one for each token of the vocabulary, or each label.
  Pooling pooling = Pooling::kNone;
  int32_t eos_id = 0;  // For kLastEos.

  int decoder_vocabulary = 0;  // Zero without a decoder.
  // If set, the decoder's ids default to this, and then the input but its last.
  std::optional<int32_t> decoder_start_id;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_MODELS_DESCRIPTION_H_
