#include "engine/models/esm_config.h"

#include <string>

namespace esmark::internal {

EsmConfig ReadEsmConfig(ConfigReader& reader) {
  // Fields that are not set get transformers' defaults, which differ from
  // ESM-2's values.
  EsmConfig config = {
      .shape = {reader.Size("num_hidden_layers"), reader.Size("hidden_size"),
                reader.Size("vocab_size")},
      .heads = reader.Size("num_attention_heads"),
      .inner_width = reader.Size("intermediate_size"),
      .epsilon = reader.Number("layer_norm_eps", 1e-12),
      .deviation = reader.Number("initializer_range", 0.02),
      .rotary_base = reader.Number("rope_theta", 1e4),
      .has_embedding_norm = reader.Flag("emb_layer_norm_before", false),
  };
  config.pad_id =
      reader.Integer("pad_token_id", 0, config.shape.vocabulary - 1, 1);
  if (reader.Flag("token_dropout", false))
    config.dropout_mask_id = reader.Size("mask_token_id");

  const std::string positions =
      reader.Text("position_embedding_type", "absolute");
  if (positions == "absolute") {
    config.positions =
        reader.Integer("max_position_embeddings", config.pad_id + 2,
                       ConfigReader::kMaxSize, 1026);
  } else {
    reader.Require(positions == "rotary",
                   "position_embedding_type must be rotary or absolute");
  }
  reader.Require(!reader.Flag("is_decoder", false),
                 "is_decoder is set, but ESM is an encoder");
  reader.Require(config.shape.width % (2 * config.heads) == 0,
                 "hidden_size must be an even multiple of num_attention_heads");
  reader.Require(config.rotary_base > 0, "rope_theta must be positive");
  return config;
}

}  // namespace esmark::internal
