#include "base/sha256.h"

#include <map>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "openssl/evp.h"
#include "openssl/sha.h"

namespace esmark::internal {

std::string Sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

std::string GitBlobHash(std::string_view bytes) {
  const std::string blob =
      absl::StrCat("blob ", bytes.size(), std::string(1, '\0'), bytes);
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(blob.data()), blob.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return absl::BytesToHexString(digest);
}

Sha256Hasher::Sha256Hasher() : context_(EVP_MD_CTX_new(), &EVP_MD_CTX_free) {
  EVP_DigestInit(context_.get(), EVP_sha256());
}

void Sha256Hasher::Add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Sha256Hasher::Finish() {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal(context_.get(),
                  reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

std::string Sha256OfFiles(
    const std::map<std::string_view, std::string_view>& files) {
  std::string hashes;
  for (const auto& [name, contents] : files) hashes += Sha256(contents);
  return Sha256(hashes);
}

}  // namespace esmark::internal
