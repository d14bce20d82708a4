#ifndef ESMARK_BASE_SHA256_H_
#define ESMARK_BASE_SHA256_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace esmark {

// Returns the SHA-256 of `bytes` in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// Returns the name that Git gives a file of `bytes`.
std::string GitBlobHash(std::string_view bytes);

// The SHA-256 of bytes that come in pieces.
class Sha256Hasher {
 public:
  Sha256Hasher();

  void Add(std::string_view bytes);

  // Returns the 32 bytes.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// The hash of the files' hashes in a row, in the order of their names.
std::string Sha256OfFiles(
    const std::map<std::string_view, std::string_view>& files);

}  // namespace esmark

#endif  // ESMARK_BASE_SHA256_H_
