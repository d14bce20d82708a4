#include "conformance/golden/family_golden.h"

#include <map>
#include <string>
#include <string_view>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/sha256.h"
#include "base/text/json.h"
#include "data/family_files.h"
#include "engine/checkpoint/safetensors.h"

namespace esmark::internal::conformance {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FamilyGolden, architecture, ids, decoder_ids)

const std::map<std::string, FamilyGolden>& FamilyGoldens() {
  static const absl::NoDestructor goldens([] {
    auto goldens = Json::parse(FamilyFiles().at("goldens.json"))
                       .get<std::map<std::string, FamilyGolden>>();
    const Arrays sketches =
        DecodeArrays(FamilyFiles().at("goldens.safetensors")).value();
    for (auto& [name, golden] : goldens) {
      golden.name = name;
      for (const char* output : {"logits", "hidden"})
        golden.sketches[output] = sketches.at(absl::StrCat(name, "/", output));
      for (const auto& [path, contents] : FamilyFiles()) {
        std::string_view file = path;
        if (absl::ConsumePrefix(&file, name + "/"))
          golden.files[std::string(file)] = contents;
      }
    }
    return goldens;
  }());
  return *goldens;
}

std::string FamilyGoldensDigest() { return Sha256OfFiles(FamilyFiles()); }

}  // namespace esmark::internal::conformance
