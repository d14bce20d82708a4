#ifndef ESMARK_BASE_SHA256_H_
#define ESMARK_BASE_SHA256_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace esmark::internal {

// Returns the SHA-256 of `bytes` in lower-case hexadecimal.
std::string Sha256(std::string_view bytes);

// Returns the object id (a SHA-1) that Git gives a file with these contents.
std::string GitBlobHash(std::string_view bytes);

// Computes a SHA-256 incrementally.
class Sha256Hasher {
 public:
  Sha256Hasher();

  void Add(std::string_view bytes);

  // Returns the digest as 32 raw bytes, not in hexadecimal.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// Returns one SHA-256 for `files`, which maps names to contents. It is the hash
// of the files' hexadecimal hashes, concatenated in order of name.
std::string Sha256OfFiles(
    const std::map<std::string_view, std::string_view>& files);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_SHA256_H_
