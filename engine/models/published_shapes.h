// The sizes of the published protein models. They are enough to build such a
// model with random weights.

#ifndef ESMARK_ENGINE_MODELS_PUBLISHED_SHAPES_H_
#define ESMARK_ENGINE_MODELS_PUBLISHED_SHAPES_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace esmark::internal {

struct PublishedShape {
  // Returns the text of the model's config.json.
  std::string Config() const { return write_config(*this); }

  std::string_view name;        // Such as "esm2-3b".
  std::string_view repository;  // On the hub.
  int layers = 0;
  int width = 0;
  int heads = 0;
  int inner_width = 0;
  std::string (*write_config)(const PublishedShape&) = nullptr;
};

absl::Span<const PublishedShape> PublishedShapes();

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_MODELS_PUBLISHED_SHAPES_H_
